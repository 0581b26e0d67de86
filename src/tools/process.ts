import * as z from 'zod';
import description from '../../prompts/tools/process.md';
import type { Harvest } from '../draft/replica/harvest.js';
import { describeEnd } from '../exec/run-process.js';
import { defineTool, type ToolContext, type ToolOutput } from './tool.js';

const MAX_WAIT_SECONDS = 60;
const MAX_PATHS_NAMED = 20;

export const processTool = defineTool({
  name: 'process',
  description,
  schema: z.object({ id: z.number().min(1), stop: z.boolean().optional(), wait: z.number().min(0).optional() }),
  subject: ({ id, stop }) => (stop ? `${id} (stop)` : String(id)),
  // Starting it was approved, and looking at it or ending it does nothing new.
  action: () => ({ kind: 'read' }),
  runsAlone: true,

  async execute({ id, stop, wait = 0 }, context) {
    if (stop) await context.commands.background.stop(id);
    return reportOn(id, Math.min(wait, MAX_WAIT_SECONDS), context);
  },
});

export async function reportOn(
  id: number,
  waitSeconds: number,
  { commands, signal }: ToolContext,
): Promise<ToolOutput> {
  const { output, end } = await commands.background.read(id, waitSeconds * 1000, signal);
  const state = end ? `has ended: ${end.kind === 'stopped' ? 'stopped' : describeEnd(end)}` : 'is running';
  const lines = [output.trimEnd(), `[Process ${id} ${state}]`, ...harvestNotes(await commands.collect())];
  return {
    content: lines.filter(Boolean).join('\n'),
    display: end && { kind: 'exit', end, output },
    isWait: !end && waitSeconds > 0 ? true : undefined,
  };
}

export function harvestNotes({ staged, tooLarge, ignored }: Harvest): string[] {
  const note = (paths: string[], words: string): string[] => (paths.length > 0 ? [`[${words}: ${name(paths)}]`] : []);
  return [
    ...note(staged, 'Changed in the draft'),
    ...note(tooLarge, 'Too large or too many for the draft, so these changes are dropped'),
    ...note(ignored, 'Ignored by git, so the user will not get these changes unless you make them with edit or write'),
  ];
}

function name(paths: string[]): string {
  const more = paths.length - MAX_PATHS_NAMED;
  return paths.slice(0, MAX_PATHS_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
