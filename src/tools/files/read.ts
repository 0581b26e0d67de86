import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/read.md';
import { Refusal } from '../../base/errors.js';
import { defineTool } from '../tool.js';
import { filePath } from './file-path.js';

const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 2000;

export const readTool = defineTool({
  name: 'read',
  label: () => ({ icon: 'file', verb: l10n.t('Read'), counts: 'lines', opensFile: true }),
  description,
  schema: z.object({ path: filePath, offset: z.number().min(0).optional(), limit: z.number().min(1).optional() }),
  argumentAdvice: 'For part of a file, offset is the first line and limit is the number of lines.',
  subject: ({ path }) => path,
  action: () => ({ kind: 'read' }),
  paths: ({ path }) => [path],
  isReadOnly: true,

  async execute({ path, offset = 1, limit = MAX_LINES }, { files, signal, maxCharacters }) {
    const first = Math.max(1, Math.floor(offset));
    const pieces = await files.stream(path, signal);
    const { lines, total } = await pageOf(pieces, first, Math.min(limit, MAX_LINES), maxCharacters);
    if (total === 0) return { content: '[The file is empty.]', display: { kind: 'count', count: 0 } };
    if (lines.length === 0) throw new Refusal(`${path} has only ${total} lines.`);

    const last = first + lines.length - 1;
    const rest = last < total ? `\n[Lines ${first}-${last} of ${total}. Read on with offset ${last + 1}.]` : '';
    return { content: lines.join('') + rest, display: { kind: 'count', count: lines.length } };
  },
});

/** Some lines of a text, and how many it has. Only those lines are held, however large the text or its lines are. */
async function pageOf(
  pieces: AsyncIterable<string>,
  first: number,
  limit: number,
  maxCharacters: number,
): Promise<{ lines: string[]; total: number }> {
  const lines: string[] = [];
  let total = 0;
  let characters = 0;
  let length = 0;
  let kept = '';
  const isWanted = (): boolean => total + 1 >= first && lines.length < limit && characters <= maxCharacters;
  const endLine = (lineEnd: string): void => {
    if (isWanted()) {
      const cut = length - kept.length;
      lines.push(
        cut > 0
          ? `${kept}[${cut} more characters of this line are left out]\n`
          : (lineEnd ? kept.replace(/\r$/, '') : kept) + lineEnd,
      );
      characters += kept.length;
    }
    total++;
    length = 0;
    kept = '';
  };

  for await (const piece of pieces) {
    for (let start = 0; start < piece.length;) {
      const feed = piece.indexOf('\n', start);
      const end = feed < 0 ? piece.length : feed;
      if (isWanted()) kept += piece.slice(start, Math.min(end, start + MAX_LINE_LENGTH - kept.length));
      length += end - start;
      if (feed >= 0) endLine('\n');
      start = end + 1;
    }
  }
  if (length > 0) endLine('');
  return { lines, total };
}
