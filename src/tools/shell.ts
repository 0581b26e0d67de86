import * as z from 'zod';
import description from '../../prompts/tools/shell.md';
import { describeEnd } from '../exec/run-process.js';
import { defineTool } from './tool.js';

const DEFAULT_SECONDS = 120;
const MAX_PATHS_NAMED = 20;

export const shellTool = defineTool({
  name: 'shell',
  description,
  schema: z.object({
    command: z.string().min(1),
    timeout: z.number().positive().optional(),
    network: z.boolean().optional(),
  }),
  subject: ({ command }) => command,
  action: ({ command }) => ({ kind: 'command', command }),

  async execute({ command, timeout = DEFAULT_SECONDS }, { commands, signal }) {
    const { end, output, staged, leftOut } = await commands.run(command, { timeoutMs: timeout * 1000, signal });
    const lines = [
      output.trimEnd(),
      `[${describeEnd(end)}]`,
      staged.length > 0 && `[Changed in the draft: ${name(staged)}]`,
      leftOut.length > 0 && `[Too large for the draft, so the user will not get these changes: ${name(leftOut)}]`,
    ];
    return { content: lines.filter(Boolean).join('\n'), display: { kind: 'exit', end, output } };
  },
});

function name(paths: string[]): string {
  const more = paths.length - MAX_PATHS_NAMED;
  return paths.slice(0, MAX_PATHS_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
