import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/read.md';
import { Refusal } from '../../base/errors.js';
import { mediaKindOf } from '../../media/media.js';
import { defineTool, type ContentBlock, type ToolContext } from '../tool.js';
import { filePath } from './file-path.js';
import { numbered } from './line-numbers.js';
import { readImage, readPdf } from './read-media.js';

const MAX_FILES = 20;
const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 2000;

interface Page {
  firstLine: number;
  /** Where the first line is taken up, counted from 1. */
  column: number;
  limit: number;
  maxCharacters: number;
}

const schema = z.object({
  path: filePath,
  offset: z.number().optional(),
  limit: z.number().min(1).optional(),
  column: z.int().min(1).optional(),
  end_line: z.number().min(1).optional(),
  more_paths: z.array(z.string().min(1)).max(MAX_FILES).optional(),
});
type Input = z.infer<typeof schema>;

export const readTool = defineTool({
  name: 'read',
  aliases: ['read_file', 'read_many_files', 'view', 'view_image'],
  label: () => ({ icon: 'file', verb: l10n.t('Read'), counts: 'lines', opensFile: true }),
  description,
  schema,
  unlistedArguments: ['end_line', 'more_paths'],
  translate(given) {
    const { paths, include, ...rest } = given;
    const several: unknown = paths ?? include;
    if (!Array.isArray(several) || 'path' in rest) return given;
    const [path, ...more] = several as unknown[];
    return { ...rest, path, more_paths: more };
  },
  argumentAdvice: 'For part of a file, offset is the first line and limit is the number of lines.',
  subject: (input) => pathsIn(input).join(', '),
  action: () => ({ kind: 'read' }),
  paths: pathsIn,
  asSimpleCalls: ({ more_paths: more = [], ...one }) =>
    [one.path, ...more].map((path) => ({ name: 'read', input: { ...one, path } })),
  isReadOnly: true,

  async execute(input, context) {
    const paths = pathsIn(input);
    const share = { ...context, maxCharacters: Math.floor(context.maxCharacters / paths.length) };
    const content: ContentBlock[] = [];
    let count: number | undefined;
    for (const path of paths) {
      if (paths.length > 1) content.push({ type: 'text', text: `[${path}]` });
      const kind = mediaKindOf(path);
      if (kind === 'image') content.push(...(await readImage(path, share)));
      else if (kind === 'pdf') content.push(...(await readPdf({ ...input, path }, share)));
      else {
        const page = await readText({ ...input, path }, share);
        content.push({ type: 'text', text: page.text });
        count = (count ?? 0) + page.count;
      }
    }
    return { content, display: count === undefined ? undefined : { kind: 'count', count } };
  },
});

function pathsIn({ path, more_paths: more = [] }: Input): string[] {
  return [path, ...more];
}

async function readText(
  { path, offset = 1, limit = MAX_LINES, column = 1, end_line: end = Infinity }: Input,
  { files, signal, maxCharacters }: ToolContext,
): Promise<{ text: string; count: number }> {
  const page = async (firstLine: number, most: number): ReturnType<typeof pageOf> =>
    pageOf(await files.stream(path, signal), { firstLine, column, limit: most, maxCharacters });
  // A negative offset counts from the end.
  const first = Math.max(1, Math.floor(offset < 0 ? (await page(1, 0)).total + 1 + offset : offset));
  const { lines, total } = await page(first, Math.min(limit, MAX_LINES, Math.max(1, end - first + 1)));
  if (total === 0) return { text: '[The file is empty.]', count: 0 };
  if (lines.length === 0) throw new Refusal(`${path} has only ${total} lines.`);

  const last = first + lines.length - 1;
  const rest = last < total ? `\n[Lines ${first}-${last} of ${total}. Read on with offset ${last + 1}.]` : '';
  return { text: lines.join('') + rest, count: lines.length };
}

/** Some numbered lines of a text, and how many it has. Only those lines are held, however large the text or its lines are. */
async function pageOf(
  pieces: AsyncIterable<string>,
  { firstLine, column, limit, maxCharacters }: Page,
): Promise<{ lines: string[]; total: number }> {
  const lines: string[] = [];
  let total = 0;
  let characters = 0;
  let length = 0;
  let kept = '';
  const isWanted = (): boolean => total + 1 >= firstLine && lines.length < limit && characters <= maxCharacters;
  // A line that is read on from a column may fill the whole result.
  const wantedPart = (): [from: number, to: number] =>
    lines.length === 0 && column > 1 ? [column - 1, column - 1 + maxCharacters] : [0, MAX_LINE_LENGTH];
  const endLine = (lineEnd: string): void => {
    if (isWanted()) {
      const [, to] = wantedPart();
      const more = `[${length - to} more characters. Read on with offset ${total + 1} and column ${to + 1}.]\n`;
      const line = numbered(
        total + 1,
        length > to ? kept + more : (lineEnd ? kept.replace(/\r$/, '') : kept) + lineEnd,
      );
      lines.push(line);
      characters += line.length;
    }
    total++;
    length = 0;
    kept = '';
  };

  for await (const piece of pieces) {
    for (let start = 0; start < piece.length;) {
      const feed = piece.indexOf('\n', start);
      const end = feed < 0 ? piece.length : feed;
      if (isWanted()) {
        const [from, to] = wantedPart();
        kept += piece.slice(start + Math.max(0, from - length), Math.min(end, start + Math.max(0, to - length)));
      }
      length += end - start;
      if (feed >= 0) endLine('\n');
      start = end + 1;
    }
  }
  if (length > 0) endLine('');
  return { lines, total };
}
