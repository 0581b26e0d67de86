import type { Events } from '../protocol/events/events.js';

const INTERVAL_MS = 1000;

/** Returns a function to call for each piece of a reply. It tells the host, once a second, that the reply still comes. */
export function replyPulse(events: Pick<Events, 'show'>): (part: 'words' | 'call') => void {
  let last: { part: string; heardAt: number } | undefined;
  return (part) => {
    const heardAt = Date.now();
    if (last?.part === part && heardAt - last.heardAt < INTERVAL_MS) return;
    last = { part, heardAt };
    events.show({ type: 'replying', part, heardAt });
  };
}
