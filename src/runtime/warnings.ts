import type { Events, Warning } from '../protocol/events/events.js';

/** Returns a function that logs a warning, unless it has logged the same before. */
export function withoutRepeats(events: Events): (warning: Warning) => void {
  const told = new Set<string>();
  return (warning) => {
    const key = JSON.stringify(warning);
    if (told.has(key)) return;
    told.add(key);
    events.record({ type: 'warning', warning });
  };
}

/** Returns a function that logs each of its messages as a warning, unless it has done so before. */
export function warner(
  kind: Exclude<Extract<Warning, { message: string }>['kind'], 'mcp-start' | 'agent'>,
  events: Events,
): (messages: string[]) => void {
  const warnOnce = withoutRepeats(events);
  return (messages) => {
    for (const message of messages) warnOnce({ kind, message });
  };
}
