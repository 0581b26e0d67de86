import type { Events } from '../protocol/events/events.js';

/** Tells the user something about an agent that does not end its work. */
export function warnAbout(agent: string, message: string, events: Events): void {
  events.record({ type: 'warning', warning: { kind: 'agent', agent, message } });
}
