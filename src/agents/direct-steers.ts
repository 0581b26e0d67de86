import type { LoggedEvent, QueuedMessage } from '../protocol/events/events.js';
import { originOf } from './shared-steers.js';

/** What the user has said to one sub-agent alone. */
export interface DirectSteer {
  /** The number of the event that records it. */
  seq: number;
  agent: string;
  message: string;
}

/**
 * Each is an 'agent-steered' event. Earlier releases logged no such event, so for an agent without one they are the
 * steers in its own queue that did not come from the main agent's.
 */
export function directSteersIn(events: readonly LoggedEvent[]): DirectSteer[] {
  const steered = new Set(events.flatMap((event) => (event.type === 'agent-steered' ? event.id : [])));
  const ofMain = events.filter((event) => event.type === 'queued');
  // Those releases gave the copy of a shared steer a new id, so only its text tells it.
  const isShared = ({ id, message }: QueuedMessage, at: number): boolean =>
    ofMain.some(({ seq, queued }) => seq < at && (queued.id === originOf(id) || queued.message === message));
  return events.flatMap((event) => {
    if (event.type === 'agent-steered') return { seq: event.seq, agent: event.id, message: event.message };
    if (event.type !== 'agent-step' || event.event.type !== 'queued' || steered.has(event.id)) return [];
    const { queued } = event.event;
    return isShared(queued, event.seq) ? [] : { seq: event.seq, agent: event.id, message: queued.message };
  });
}
