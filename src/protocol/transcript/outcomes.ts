// The rows that say how a goal or a run ended.
import type { EventOf } from '../events/events.js';
import type { Item } from './items.js';

/** A goal that was cut short has no row here, since its run's end has one. The verdict reports on a task's own check. */
export function outcomeOfGoal(
  { status, message, attempts, impasse }: EventOf<'goal-end'>,
  goal: EventOf<'goal-start'> | undefined,
): Item | undefined {
  if (impasse !== undefined) return { kind: 'outcome', outcome: 'impasse', detail: message };
  if (status === 'qualified' || status === 'blocked') return { kind: 'outcome', outcome: status, detail: message };
  if (status !== 'achieved' || goal?.origin === 'plan') return undefined;
  const isMetAlready = attempts === 0 && !goal?.resumed && !goal?.origin;
  return { kind: 'outcome', outcome: isMetAlready ? 'met-already' : status, detail: message };
}

export function outcomeOfRun(
  { status, cause = 'internal', reason = '', isInterrupted }: EventOf<'run-end'>,
  hasAnswer: boolean,
  isTask: boolean,
): Item | undefined {
  if (status === 'done') return hasAnswer ? undefined : { kind: 'outcome', outcome: 'silent', detail: '' };
  if (cause === 'blocked' || cause === 'qualified') return undefined;
  if (cause === 'set-up' && isTask) return { kind: 'outcome', outcome: 'not-run', detail: reason };
  if (status !== 'aborted') return { kind: 'outcome', outcome: cause, detail: reason };
  return { kind: 'outcome', outcome: 'stopped', detail: reason, ...(isInterrupted && { isInterrupted }) };
}
