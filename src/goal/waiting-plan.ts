import type { Plan, RecordedEvent } from '../protocol/events/events.js';

const MOVES_ON = new Set<RecordedEvent['type']>(['plan', 'request', 'task', 'goal-start']);

/**
 * The plan that has been put to the user and has no answer. It waits until its run ends, unless that run only ended
 * because the session was closed or killed.
 */
export function waitingPlan(events: RecordedEvent[]): Plan | undefined {
  const last = events.findLast(
    (event) =>
      event.type === 'plan-proposed' || MOVES_ON.has(event.type) || (event.type === 'run-end' && !event.isInterrupted),
  );
  return last?.type === 'plan-proposed' ? { steps: last.steps, check: last.check } : undefined;
}
