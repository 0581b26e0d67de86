// All watches of a thread share one queue in the kernel. Node empties it in each turn of the event loop, and drops the
// event that says it has overflowed. So a turn with enough events to have filled the queue counts as an overflow.
import type fs from 'node:fs';
import { nextTurn } from '../../base/next-turn.js';
import { inotifySetting } from './watch-budget.js';

/** The rest of the queue allows for the events that Node drops because their watch has just been closed. */
const SUSPICIOUS_SHARE = 1 / 2;
/** Closing a watch queues an event. */
const CLOSING_SHARE = 1 / 32;

export const overflowListeners = new Set<() => void>();

let capacity: number | undefined;
let eventsInTurn = 0;
const closing: fs.FSWatcher[] = [];

export function queueCapacity(): number {
  return (capacity ??= inotifySetting('max_queued_events'));
}

export function countEvent(): void {
  if (eventsInTurn++ === 0) setImmediate(() => (eventsInTurn = 0));
  if (eventsInTurn === Math.ceil(queueCapacity() * SUSPICIOUS_SHARE))
    for (const listener of overflowListeners) listener();
}

/** Closes a watch when the queue has just been read, so that none of its events goes uncounted. */
export function closeSoon(watch: fs.FSWatcher): void {
  watch.removeAllListeners('change').on('change', countEvent);
  if (closing.push(watch) === 1) void closeAll();
}

async function closeAll(): Promise<void> {
  do {
    await nextTurn();
    for (const watch of closing.splice(0, Math.ceil(queueCapacity() * CLOSING_SHARE))) watch.close();
  } while (closing.length > 0);
}
