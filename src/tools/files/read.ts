import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/read.md';
import { Refusal } from '../../base/errors.js';
import { defineTool } from '../tool.js';
import { filePath } from './file-path.js';
import { numbered } from './line-numbers.js';

const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 2000;

interface Page {
  firstLine: number;
  /** Where the first line is taken up, counted from 1. */
  column: number;
  limit: number;
  maxCharacters: number;
}

export const readTool = defineTool({
  name: 'read',
  aliases: ['read_file', 'view'],
  label: () => ({ icon: 'file', verb: l10n.t('Read'), counts: 'lines', opensFile: true }),
  description,
  schema: z.object({
    path: filePath,
    offset: z.number().optional(),
    limit: z.number().min(1).optional(),
    column: z.int().min(1).optional(),
    end_line: z.number().min(1).optional(),
  }),
  unlistedArguments: ['end_line'],
  argumentAdvice: 'For part of a file, offset is the first line and limit is the number of lines.',
  subject: ({ path }) => path,
  action: () => ({ kind: 'read' }),
  paths: ({ path }) => [path],
  isReadOnly: true,

  async execute({ path, offset = 1, limit = MAX_LINES, column = 1, end_line: end = Infinity }, context) {
    const { files, signal, maxCharacters } = context;
    const page = async (firstLine: number, most: number): ReturnType<typeof pageOf> =>
      pageOf(await files.stream(path, signal), { firstLine, column, limit: most, maxCharacters });
    // A negative offset counts from the end.
    const first = Math.max(1, Math.floor(offset < 0 ? (await page(1, 0)).total + 1 + offset : offset));
    const count = Math.min(limit, MAX_LINES, Math.max(1, end - first + 1));
    const { lines, total } = await page(first, count);
    if (total === 0) return { content: '[The file is empty.]', display: { kind: 'count', count: 0 } };
    if (lines.length === 0) throw new Refusal(`${path} has only ${total} lines.`);

    const last = first + lines.length - 1;
    const rest = last < total ? `\n[Lines ${first}-${last} of ${total}. Read on with offset ${last + 1}.]` : '';
    return { content: lines.join('') + rest, display: { kind: 'count', count: lines.length } };
  },
});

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
