import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/process.md';
import { isByproduct } from '../../draft/files/byproducts.js';
import { isAlwaysSecret } from '../../draft/files/secret-paths.js';
import { droppedIn, type Harvest } from '../../draft/replica/harvest.js';
import { describeEnd } from '../../exec/run-process.js';
import type { CommandEnd, ToolDisplay } from '../../protocol/events/events.js';
import { abridged } from '../../text/abridge.js';
import { defineTool, type ToolContext, type ToolOutput } from '../tool.js';

const LOSS_NOTES = {
  taken:
    '[Another chat needed the disk, so what your earlier commands installed, built or put in /tmp is gone. The draft is whole.]',
  replaced:
    "[The copy in which your commands ran has been deleted. What they installed, built, stashed, committed or put in /tmp is gone, and so is any change that no command's result has named.]",
  'git-reset':
    "[The user's repository has changed, so HEAD, the index and their branches are as they have them again. Your stashes are kept, as are your branches under names that they do not use. The draft is whole.]",
  reopened:
    '[This chat was closed and opened again. If your earlier commands installed, built, stashed or committed anything, or put it in /tmp, that is gone.]',
};
const MAX_WAIT_SECONDS = 60;
const MAX_PATHS_NAMED = 20;
/** Other agents' tools that only stop a process. */
const STOPPING = ['killshell', 'killbash', 'taskstop'];

export const processTool = defineTool({
  name: 'process',
  aliases: ['bashoutput', 'taskoutput', ...STOPPING],
  label: () => ({ icon: 'server-process', verb: l10n.t('Process'), followsOutput: true }),
  description,
  schema: z.object({ id: z.number().min(1), stop: z.boolean().optional(), wait: z.number().min(0).optional() }),
  // Claude Code gives the wait in milliseconds, and only if `block` is not false.
  translate: ({ timeout, block, ...rest }, calledAs) => ({
    ...(STOPPING.includes(calledAs) && { stop: true }),
    ...(timeout !== undefined && block !== false && { wait: secondsIn(Number(timeout)) }),
    ...rest,
  }),
  subject: ({ id, stop }) => (stop ? `${id} (stop)` : String(id)),
  // The process's start was approved. Reading its output or stopping it needs no new approval.
  action: () => ({ kind: 'read' }),
  runsAlone: true,

  async execute({ id, stop, wait = 0 }, context) {
    if (stop) await context.commands.background.stop(id);
    return reportOn(id, Math.min(wait, MAX_WAIT_SECONDS), context);
  },
});

function secondsIn(timeout: number): number {
  return timeout >= 1000 ? timeout / 1000 : timeout;
}

export async function reportOn(id: number, waitSeconds: number, context: ToolContext): Promise<ToolOutput> {
  const { commands, signal } = context;
  const { output, end } = await commands.background.read(id, waitSeconds * 1000, signal);
  const state = end ? `has ended: ${describeEnd(end)}` : 'is running';
  const harvest = await commands.collect();
  const loss = lossNote(context);
  const lines = [output.trimEnd(), `[Process ${id} ${state}]`, ...harvestNotes(harvest), loss];
  const content = lines.filter(Boolean).join('\n');
  return {
    content,
    display: end && displayOf(end, output, content, harvest, loss),
    isWait: !end && waitSeconds > 0 ? true : undefined,
  };
}

/** The note is given once, so it is kept for the agent whose draft this is. */
export function lossNote({ commands, ownsDraft }: Pick<ToolContext, 'commands' | 'ownsDraft'>): string | undefined {
  const cause = ownsDraft ? commands.replicas.work.takeLoss() : undefined;
  return cause && LOSS_NOTES[cause];
}

/** The user sees a command's output. If changes were dropped or work was removed or lost, they see the model's notes too. */
export function displayOf(
  end: CommandEnd,
  output: string,
  withNotes: string,
  harvest: Harvest,
  loss: string | undefined,
): ToolDisplay {
  const hasLostWork = loss === LOSS_NOTES.taken || loss === LOSS_NOTES.replaced;
  const hasWarning =
    Object.values(droppedIn(harvest)).flat().length > 0 || harvest.warning !== undefined || hasLostWork;
  return hasWarning ? { kind: 'exit', end, output: withNotes, hasWarning } : { kind: 'exit', end, output };
}

export function harvestNotes(harvest: Harvest): string[] {
  const { staged, tooLarge, discarded, misnamed, misplaced, closed, outside, nested, garbled, ignored } = harvest;
  const note = (paths: string[], words: string): string[] =>
    paths.length > 0 ? [`[${words}: ${abridged(paths, MAX_PATHS_NAMED).join(', ')}]`] : [];
  return [
    ...note(staged, 'Changed in the draft'),
    ...(harvest.warning ? [harvest.warning] : []),
    ...note(tooLarge, 'Too large or too many for the draft, so these changes are dropped'),
    ...note(discarded, 'No plan is approved yet, so these changes are thrown away'),
    ...note(misnamed, 'A name must be valid UTF-8, so these new paths and removals are undone'),
    ...note(
      misplaced,
      "A path starts with the name of a folder of the user's window, which is no subfolder here. Another folder needs a chat of its own, so tell the user. These new paths and removals are undone",
    ),
    ...note(
      outside,
      'The draft holds nothing outside the workspace. If a change is needed there, tell the user. These changes are dropped',
    ),
    ...note(
      nested,
      'A command cannot change a repository that git ignores here. Use edit or write. These changes are dropped',
    ),
    ...note(
      garbled,
      'Commands see the workspace at another path, and this one altered that path in a file. Use edit or write. These changes are dropped',
    ),
    ...note(
      closed,
      'Files of secrets hold made-up values here, and the paths in .tillerignore are missing. So the user will not get these changes, which touch or copy them, and they are undone',
    ),
    ...note(
      ignored.filter((path) => !isByproduct(path) && !isAlwaysSecret(path)),
      'Ignored by git, so the user will not get these changes unless you make them with edit or write',
    ),
    ...note(
      ignored.filter(isAlwaysSecret),
      'Your later commands keep these files of secrets, but neither checks nor the user get them. If they are needed, tell the user how to make them',
    ),
  ];
}
