// A Jupyter notebook's JSON, cut into cells. Its texts are raw, one character for each byte, so that none is altered.
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import * as z from 'zod';
import { orUndefined } from '../../base/errors.js';
import { applyEdits, type Edit } from '../changes/lines.js';
import { MAX_TEXT_BYTES, type FileVersion } from '../changes/version.js';

const text = z.union([z.string(), z.array(z.string())]).transform((parts) => [parts].flat().join(''));
const cellSchema = z.looseObject({ cell_type: z.string(), source: text });
const notebookSchema = z.looseObject({ cells: z.array(cellSchema) });

export interface Cell {
  value: z.infer<typeof cellSchema>;
  raw: string;
  offset: number;
  /** The comma and white space up to the next cell. Absent on the last. */
  gap: string | undefined;
}

export interface Notebook {
  cells: Cell[];
  /** All but the cells. */
  fields: Record<string, unknown>;
  /** The text before and after the list of cells. */
  head: string;
  tail: string;
  /** The white space in that list. Absent if it is empty. */
  spacing?: { before: string; between: string; after: string };
}

export function isNotebookPath(path: string): boolean {
  return /\.ipynb$/i.test(path);
}

/** Undefined for what is no notebook, or too large to take apart. */
export function parseNotebook({ type, bytes }: FileVersion): Notebook | undefined {
  const parsed = type === 'link' || bytes.length > MAX_TEXT_BYTES ? undefined : notebookSchema.safeParse(jsonIn(bytes));
  if (!parsed?.success) return undefined;
  const whole = bytes.toString('latin1');
  const tree = parseTree(whole.replace(/^\xef\xbb\xbf/, '   '));
  const list = tree && findNodeAtLocation(tree, ['cells']);
  const { cells: values, ...fields } = parsed.data;
  if (list?.children?.length !== values.length) return undefined;

  const cells = list.children.flatMap(({ offset, length }, index, nodes): Cell[] => {
    const [value, next] = [values[index], nodes[index + 1]];
    const gap = next && whole.slice(offset + length, next.offset);
    return value ? [{ value, offset, raw: whole.slice(offset, offset + length), gap }] : [];
  });
  const end = list.offset + list.length;
  const notebook = { cells, fields, head: whole.slice(0, list.offset), tail: whole.slice(end) };
  const [first] = cells;
  const last = cells.at(-1);
  if (!first || !last) return notebook;
  const before = whole.slice(list.offset + 1, first.offset);
  const between = first.gap ?? `,${before}`;
  return { ...notebook, spacing: { before, between, after: whole.slice(last.offset + last.raw.length, end - 1) } };
}

/** The notebook with some of its cells replaced. An edit's `lines` are the raw texts of cells. No other byte changes. */
export function withCells({ cells, head, tail, spacing }: Notebook, edits: Edit[]): Buffer {
  const { before = '', between = ',', after = '' } = spacing ?? {};
  const withGap = (raw: string, replaced: Cell | undefined): string => raw + (replaced?.gap ?? between);
  const list = applyEdits(
    cells.map((cell) => withGap(cell.raw, cell)),
    edits.map((edit) => ({
      ...edit,
      lines: edit.lines.map((raw, index) => withGap(raw, cells.slice(edit.start, edit.end)[index])),
    })),
  ).join('');
  const inner = list && before + list.slice(0, list.lastIndexOf('}') + 1) + after;
  return Buffer.from(`${head}[${inner}]${tail}`, 'latin1');
}

function jsonIn(bytes: Buffer): unknown {
  return orUndefined((): unknown => JSON.parse(new TextDecoder().decode(bytes)));
}
