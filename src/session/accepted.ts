// What a session has written to the workspace, and what it was asked for.
import type { ChangeSerializer } from '../draft/changes/change-serializer.js';
import { gitPatch } from '../draft/changes/patch.js';
import { isSameStored, type StoredDecision } from '../protocol/events/changes.js';
import type { LoggedEvent } from '../protocol/events/events.js';

export async function acceptedIn(
  events: LoggedEvent[],
  { cwd, forms }: { cwd: string; forms: ChangeSerializer },
): Promise<{ patch: Buffer; files: string[] }> {
  const rounds = roundsOfWrites(events);
  const patches = rounds.map((round) => {
    const entries = round.map((entry) => forms.loadDecision(entry));
    const changes = entries.map(({ path, write }) => ({ path, base: write?.from, draft: write?.to }));
    return gitPatch(cwd, changes);
  });
  return {
    patch: Buffer.concat(await Promise.all(patches)),
    files: [...new Set(rounds.flat().map(({ path }) => path))].sort(),
  };
}

export function taskIn(event: LoggedEvent): string[] {
  if (event.type === 'task' || (event.type === 'follow-up' && event.mode)) return [event.message];
  return event.type === 'goal-start' && !event.origin && !event.resumed ? [event.text] : [];
}

/**
 * What was written to the workspace, with each file's writes joined, so that one that was undone leaves no trace. If the
 * user changed a file in between, its later writes go to a further round, and their own edit is in neither.
 */
function roundsOfWrites(events: LoggedEvent[]): StoredDecision[][] {
  const byPath = new Map<string, StoredDecision[]>();
  for (const event of events) {
    if (event.type !== 'decision' || !event.write) continue;
    const writes = byPath.get(event.path) ?? [];
    const earlier = isSameStored(writes.at(-1)?.write?.to, event.write.from) ? writes.pop() : undefined;
    const write = { from: (earlier ?? event).write?.from, to: event.write.to };
    byPath.set(event.path, isSameStored(write.from, write.to) ? writes : [...writes, { ...event, steps: [], write }]);
  }
  const count = Math.max(0, ...[...byPath.values()].map(({ length }) => length));
  return Array.from({ length: count }, (_, round) => [...byPath.values()].flatMap((writes) => writes[round] ?? []));
}
