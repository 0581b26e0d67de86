import type { Events, Warning } from '../protocol/events/events.js';

/** Returns a function that logs each of its messages as a warning, unless it has done so before. */
export function warner(
  kind: Exclude<Extract<Warning, { message: string }>['kind'], 'mcp-start' | 'agent'>,
  events: Events,
): (messages: string[]) => void {
  const told = new Set<string>();
  return (messages) => {
    for (const message of messages.filter((text) => !told.has(text))) {
      told.add(message);
      events.record({ type: 'warning', warning: { kind, message } });
    }
  };
}
