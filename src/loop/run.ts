import type { Cause } from '../store/events.js';
import { NOTHING_SPENT, type Spending } from './spending.js';

/** One call of `run` or `goal`: its signal, and what it has used so far. */
export interface Run {
  readonly signal: AbortSignal;
  turns: number;
  toolCalls: number;
  spending: Spending;
  /** The text of the latest whole reply. */
  answer: string;
}

export type Ending =
  { status: 'done' } | { status: 'aborted' } | { status: 'paused' | 'failed'; cause: Cause; reason: string };

export function newRun(signal: AbortSignal): Run {
  return { signal, turns: 0, toolCalls: 0, spending: NOTHING_SPENT, answer: '' };
}

/** The pause for a run that has used all it may. A budget of 0 means none. */
export function limitReached(run: Run, maxTurns: number, budgetUsd: number): Ending | undefined {
  if (run.turns >= maxTurns)
    return { status: 'paused', cause: 'turns', reason: `The run reached its limit of ${maxTurns} turns.` };
  if (budgetUsd === 0 || run.spending.costUsd < budgetUsd) return undefined;
  return { status: 'paused', cause: 'budget', reason: `The run reached its budget of $${budgetUsd}.` };
}
