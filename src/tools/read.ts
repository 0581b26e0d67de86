import * as z from 'zod';
import description from '../../prompts/tools/read.md';
import { splitLines } from '../draft/lines.js';
import { Refusal } from '../store/errors.js';
import { defineTool } from './tool.js';

const MAX_LINES = 2000;
const MAX_CHARACTERS = 40_000;
const MAX_LINE_LENGTH = 2000;

export const readTool = defineTool({
  name: 'read',
  description,
  schema: z.object({ path: z.string(), offset: z.number().min(0).optional(), limit: z.number().min(1).optional() }),
  subject: ({ path }) => path,
  action: () => ({ kind: 'read' }),

  async execute({ path, offset = 1, limit = MAX_LINES }, { files }) {
    const file = await files.open(path);
    if (!file.exists) throw new Refusal(`There is no file ${file.path}. Use list to find it.`);
    const lines = splitLines(file.text);
    if (lines.length === 0) return { content: '[The file is empty.]', display: { kind: 'count', count: 0 } };
    const start = Math.max(1, Math.floor(offset)) - 1;
    if (start >= lines.length) throw new Refusal(`${file.path} has only ${lines.length} lines.`);

    let content = '';
    let end = start;
    for (const line of lines.slice(start, start + Math.min(limit, MAX_LINES))) {
      if (content.length > MAX_CHARACTERS) break;
      content += clip(line);
      end++;
    }
    if (end < lines.length)
      content += `\n[Lines ${start + 1}-${end} of ${lines.length}. Read on with offset ${end + 1}.]`;
    return { content, display: { kind: 'count', count: end - start } };
  },
});

function clip(line: string): string {
  if (line.length <= MAX_LINE_LENGTH) return line;
  return `${line.slice(0, MAX_LINE_LENGTH)}[${line.length - MAX_LINE_LENGTH} more characters of this line are left out]\n`;
}
