/** A Markdown table with a row for each named set of records. A column is a function of a row's records. */
export function table(heading, sets, columns) {
  const head = [heading, ...Object.keys(columns)];
  const body = sets.map(([name, records]) => [name, ...Object.values(columns).map((cell) => String(cell(records)))]);
  const widths = head.map((title, at) => Math.max(title.length, ...body.map((row) => row[at].length)));
  const rule = widths.map((width) => '-'.repeat(width));
  return [head, rule, ...body]
    .map((row) => `| ${row.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`)
    .join('\n');
}

/** The records by each value of a field, as [value, records]. */
export function splitBy(records, field) {
  const values = new Set(records.map((record) => record[field]));
  return [...values].map((value) => [value, records.filter((record) => record[field] === value)]);
}

/** A column that counts. */
export function countOf(matches) {
  return (records) => records.filter(matches).length;
}

export function kindsOf({ findings }) {
  return [...new Set(findings.map(({ kind }) => kind))].join(', ') || 'no findings';
}
