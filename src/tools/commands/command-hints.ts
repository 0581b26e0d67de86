import type { ConfinedResult } from '../../draft/commands/confined-run.js';
import type { CommandEnd } from '../../protocol/events/events.js';

const NOT_FOUND = 127;
const NOT_EXECUTABLE = 126;

/** What the sandbox kept from a command, and how the model can ask for it. */
export function sandboxHints({ refusals, denial }: Pick<ConfinedResult, 'refusals' | 'denial'>): string[] {
  const { destinations = [], hasUnknownPort, isInOutput } = refusals ?? {};
  const hints = [
    destinations.length > 0 &&
      `[The sandbox kept it from ${destinations.join(', ')}. If it needs that, set hosts to ${JSON.stringify(destinations)}, and the user is asked.]`,
    hasUnknownPort &&
      isInOutput &&
      "[Commands reach only the servers that you started. For one of the user's set port, for another machine set hosts, and the user is asked.]",
    denial === 'write' && '[Commands cannot write there. Use the project or $TMPDIR.]',
    denial === 'socket' && "[Commands cannot use the user's Unix sockets. Connect to localhost, and set port.]",
  ];
  return hints.filter((hint) => typeof hint === 'string');
}

/** What to try next, for the ways of failing that a command's own output does not explain. */
export function hintFor(end: CommandEnd): string | undefined {
  if (end.kind === 'timed-out')
    return '[If it is only slow, raise timeout. If it never ends, as a server or a watcher does, set background.]';
  if (end.kind !== 'exited') return undefined;
  if (end.code === NOT_FOUND) return "[A program was not found. See how the project's own scripts run it.]";
  return end.code === NOT_EXECUTABLE ? '[A file is not executable. Run it through its interpreter.]' : undefined;
}
