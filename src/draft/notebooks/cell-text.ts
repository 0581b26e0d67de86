// A notebook as text to read: each cell's source under a `# %%` line, and all else that it holds as comments.
import { stripVTControlCharacters } from 'node:util';
import { sha256 } from '../../base/hash.js';
import { withLineFeeds } from '../../text/line-ends.js';
import type { Cell, Notebook } from './notebook.js';

const MAX_COMMENT_LINES = 12;
const MAX_COMMENT_WIDTH = 160;

/** Two cells have the same text only if they differ in nothing but their ids and the layout of their JSON. */
export function cellText({ value }: Cell): string {
  const { cell_type: type, source, execution_count: count, outputs, ...fields } = value;
  const heading = ['# %%', type !== 'code' && `[${type}]`, typeof count === 'number' && `In [${count}]`];
  return [
    heading.filter(Boolean).join(' '),
    withLineFeeds(source),
    ...commentsOn({ ...fields, id: undefined }),
    ...[outputs ?? []].flat().flatMap((output: unknown) => comment('output', outputText(output))),
    '\n',
  ].join('\n');
}

/** What a notebook holds besides its cells. */
export function fieldsText({ fields }: Notebook): string {
  return ['# %% [notebook]', ...commentsOn(fields), ''].join('\n');
}

function commentsOn(fields: Record<string, unknown>): string[] {
  return Object.entries(fields).flatMap(([name, value]) => {
    const json = value === undefined ? '{}' : JSON.stringify(value, undefined, 1);
    return json === '{}' ? [] : comment(name, json.length < MAX_COMMENT_WIDTH ? json.replace(/\n\s*/g, ' ') : json);
  });
}

/** Printed text and a result's plain text as they stand. Any other part of an output is named, with its hash. */
function outputText(output: unknown): string {
  const { text, data, traceback, ...rest } = { ...(output as Record<string, unknown> | null) };
  const { 'text/plain': plain, ...rich } = { ...(data as Record<string, unknown> | null) };
  const joined = (value: unknown, separator = ''): string =>
    [value ?? []]
      .flat()
      .map((part: unknown) => (typeof part === 'string' ? part : JSON.stringify(part)))
      .join(separator);
  return [
    joined(text ?? plain).trimEnd(),
    joined(traceback, '\n'),
    rest.name === 'stderr' && '(stderr)',
    ...Object.entries(rich).map(([type, content]) => `(${type} ${hashOf(joined(content).replace(/\s/g, ''))})`),
  ]
    .filter(Boolean)
    .join('\n');
}

function comment(name: string, text: string): string[] {
  const lines = stripVTControlCharacters(text).split(/\r\n?|\n/);
  const shown = lines.slice(0, MAX_COMMENT_LINES).map((line) => line.slice(0, MAX_COMMENT_WIDTH));
  const isCut = shown.join('').length < lines.join('').length;
  return [...shown, ...(isCut ? [`… (${hashOf(text)})`] : [])].map((line) => `# ${name}: ${line}`.trimEnd());
}

function hashOf(text: string): string {
  return sha256(text).slice(0, 8);
}
