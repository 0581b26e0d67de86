import type { ComponentChildren, JSX } from 'preact';
import { percent } from '../format.js';

export interface Column<Row> {
  name: string;
  text: (row: Row) => ComponentChildren;
  /** Drawn as a bar, against `full` or else the largest in the column. */
  value?: (row: Row) => number | undefined;
  full?: number;
}

/** A table that is also a bar chart. Each bar has its figure beside it, so nothing is told by the picture alone. */
export function BarTable<Row>({ columns, rows }: { columns: Column<Row>[]; rows: Row[] }): JSX.Element {
  const scales = columns.map(({ value, full }) => full ?? Math.max(...rows.map((row) => value?.(row) ?? 0)));
  return (
    <table class="bars">
      <thead>
        <tr>
          {columns.map(({ name }) => (
            <th scope="col">{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {columns.map(({ text, value }, index) => {
              const amount = value?.(row);
              if (index === 0) return <th scope="row">{text(row)}</th>;
              return (
                <td>
                  {text(row)}
                  {amount !== undefined && (
                    <svg aria-hidden="true">
                      <rect class="track" width="100%" height="6" rx="2" />
                      <rect width={percent(amount / (scales[index] || 1))} height="6" rx="2" />
                    </svg>
                  )}
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
