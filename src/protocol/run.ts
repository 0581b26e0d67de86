import * as l10n from '@vscode/l10n';
import type { Cause, Charge } from './events/events.js';
import { NOTHING_SPENT, plus, type Spending } from './spending.js';

/** One call of `run` or `goal`: its signal, and what it has used so far. */
export interface Run {
  readonly signal: AbortSignal;
  /** The run that this one is a part of, and on whose budget it is. */
  readonly within: Run | undefined;
  turns: number;
  toolCalls: number;
  spending: Spending;
  /** The text of the latest whole reply. */
  answer: string;
}

export type RunOutcome =
  | { status: 'done' }
  | { status: 'aborted' }
  | { status: 'paused' | 'failed'; cause: Cause; reason: string };

export function newRun(signal: AbortSignal, within?: Run): Run {
  return { signal, within, turns: 0, toolCalls: 0, spending: NOTHING_SPENT, answer: '' };
}

export function spend(run: Run, charge: Charge): void {
  run.spending = plus(run.spending, charge);
  if (run.within) spend(run.within, charge);
}

export function costOfWhole({ within, spending }: Run): number {
  return within ? costOfWhole(within) : spending.costUsd;
}

/** The most that a run may cost, or Infinity. A budget of 0 means none. */
export function costLimitUsd(budgetUsd: number, capUsd: number): number {
  return Math.min(budgetUsd || Infinity, capUsd);
}

/** The pause for a run that has used all it may. A budget of 0 means none. */
export function limitReached(run: Run, maxTurns: number, budgetUsd: number, capUsd: number): RunOutcome | undefined {
  if (run.turns >= maxTurns)
    return { status: 'paused', cause: 'turns', reason: l10n.t('The run reached its limit of {0} turns.', maxTurns) };
  if (costOfWhole(run) >= capUsd)
    return {
      status: 'paused',
      cause: 'cap',
      reason: l10n.t('The run reached the ${0} that the policy lets one cost.', capUsd),
    };
  if (budgetUsd === 0 || costOfWhole(run) < budgetUsd) return undefined;
  return { status: 'paused', cause: 'budget', reason: l10n.t('The run reached its budget of ${0}.', budgetUsd) };
}
