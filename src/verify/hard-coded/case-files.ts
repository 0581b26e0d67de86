// Reads files that hold only data.
import { rowsOf, rowsOfCells, type Cell, type Example, type Row } from './examples.js';
import { flatten } from './code/syntax.js';
import { tokenize } from './code/tokens.js';
import { isLiteral, valuesIn } from './code/values.js';

export function isCasePath(path: string): boolean {
  return /\.(jsonl?|ya?ml|toml|[ct]sv|txt)$/.test(path);
}

export function examplesInData(text: string, path: string): Example[] {
  return rowsIn(text, path).map((row) => ({ ...row, isRow: true, names: undefined, called: undefined }));
}

/** A data file of the product as a table in code, line for line. */
export function dataAsCode(text: string, path: string): string {
  if (/\.jsonl?$/.test(path)) return text;
  const literal = (cell: string): string => (/^-?\d+(\.\d+)?$/.test(cell) ? cell : JSON.stringify(cell));
  const rows = text
    .split('\n')
    .map((line) => line.match(/(?<=")[^"]+(?="\s*(?:[,;|:=]|$))|[^\s",;|:=>][^\t",;|:=>]*/g) ?? []);
  return `[${rows.map((cells) => `[${cells.map((cell) => literal(cell.trim())).join()}]`).join(',\n')}]`;
}

function rowsIn(text: string, path: string): Row[] {
  if (/\.jsonl?$/.test(path)) return flatten(tokenize(text, path)).flatMap((group) => rowsOf(group));
  if (/\.(ya?ml|toml)$/.test(path)) return text.split(/^ *(?:- |\[.*\]$)/m).flatMap(rowsOfRecord);
  const lines = text.split('\n').map((line) => line.split(/\t|[,;|]|[-=]>/));
  return lines.flatMap((cells) => (cells.length < 2 ? [] : rowsOfCells(cells.map((cell) => cellOf('', cell)))));
}

function rowsOfRecord(record: string): Row[] {
  const fields = [...record.matchAll(/^ *(\w+) *[:=] *(\S.*)/gm)];
  return fields.length < 2 ? [] : rowsOfCells(fields.map(([, label = '', text = '']) => cellOf(label, text)));
}

/** In these formats a string needs no quotes. */
function cellOf(label: string, text: string): Cell {
  const tokens = tokenize(text, '');
  const isOneLiteral = tokens.length === 1 && isLiteral(tokens);
  return { label, values: isOneLiteral ? valuesIn(tokens) : [{ kind: 'string', text: text.trim() }] };
}
