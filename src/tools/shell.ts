import * as z from 'zod';
import description from '../../prompts/tools/shell.md';
import { describeEnd } from '../exec/run-process.js';
import type { LeftOut } from '../store/events.js';
import { hintFor } from './command-hints.js';
import { harvestNotes, reportOn } from './process.js';
import { defineTool } from './tool.js';

const DEFAULT_SECONDS = 120;
/** Long enough for a server to say where it listens, or why it cannot. */
const START_UP_SECONDS = 2;
const WAITS = /^\s*(Start-)?sleep\s+[0.]*[1-9]/i;

export const shellTool = defineTool({
  name: 'shell',
  description,
  schema: z.object({
    command: z.string().min(1),
    timeout: z.number().positive().optional(),
    network: z.boolean().optional(),
    background: z.boolean().optional(),
  }),
  subject: ({ command }) => command,
  action: ({ command }) => ({ kind: 'command', command }),

  async execute({ command, timeout = DEFAULT_SECONDS, background }, context) {
    const { commands, signal } = context;
    if (background) return reportOn(await commands.start(command, signal), START_UP_SECONDS, context);

    const { end, output, hasMovedRefs, leftOut, ...harvest } = await commands.run(command, {
      timeoutMs: timeout * 1000,
      signal,
    });
    const lines = [
      output.trimEnd(),
      `[${describeEnd(end)}]`,
      hintFor(end),
      ...harvestNotes(harvest),
      hasMovedRefs &&
        "[That commit or ref exists only in the draft's copy of the repository. Use handoff for the user's.]",
      ...leftOut.map(explain),
    ];
    const content = lines.filter(Boolean).join('\n');
    // The user must see that changes were dropped.
    return {
      content,
      display: { kind: 'exit', end, output: harvest.tooLarge.length > 0 ? content : output },
      isWait: WAITS.test(command) || undefined,
    };
  },
});

function explain({ path, kind }: LeftOut): string {
  return `[${path} is too large to copy, so for commands it ${kind === 'build' ? 'started empty' : 'is read-only or missing'}.]`;
}
