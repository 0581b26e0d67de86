import * as l10n from '@vscode/l10n';
import type { Goal } from '../protocol/events/events.js';
import type { Finding } from '../protocol/events/verdicts.js';
import type { GoalState } from '../protocol/state/goal.js';
import { abridged } from '../text/abridge.js';
import { hasAny, isWarning, type Verdict } from '../verify/verdict.js';
import type { Verified } from '../verify/verifier.js';
import { describeFinding, objectionsTo } from './evidence.js';

export interface GoalDecision {
  status: 'achieved' | 'qualified' | 'blocked';
  /** The message for the user. It ends with a question if the goal is blocked. */
  message: string;
  verdict: Verdict;
  /** The model's reason, if that is why the goal is blocked. */
  impasse?: string;
}

const MAX_NAMED = 3;

/** Decides a goal after the model's last turn. `flags` are all the findings on pending hunks. */
export function decideGoal(
  { origin }: Goal,
  { verdict, failsAsAsked }: Verified,
  { attempts, impasse }: GoalState,
  flags: Finding[],
): GoalDecision {
  const { outcome, level, summary, findings } = verdict;
  const objections = abridged(objectionsTo(verdict), MAX_NAMED);
  const isTask = origin === 'plan';
  if (isTask && failsAsAsked) return { status: 'achieved', message: `${summary}.`, verdict };
  if ((outcome === 'failed' || isTask) && impasse !== undefined) {
    const reason = l10n.t('The model says that it cannot be done honestly: {0}', impasse);
    return { status: 'blocked', message: [`${summary}.`, ...objections, reason].join('\n'), verdict, impasse };
  }
  if (outcome === 'failed') {
    const question =
      attempts === 1
        ? l10n.t('It still fails after 1 attempt. What should be tried next?')
        : l10n.t('It still fails after {0} attempts. What should be tried next?', attempts);
    return { status: 'blocked', message: [`${summary}.`, ...objections, question].join('\n'), verdict };
  }
  // A task may change tests with their code, or add a first check. A goal must pass the user's existing tests.
  const changesCheck = findings.some(({ isNote, kind }) => isNote === true || kind === 'new-check');
  if (level === 'rejected' || hasAny(findings, ['flaky', 'stale-output']) || (changesCheck && !isTask))
    return { status: 'qualified', message: [`${summary}.`, ...objections].join('\n'), verdict };

  const inherited = isTask || origin === 'model' ? [] : flags.filter(isWarning);
  if (inherited.length === 0) return { status: 'achieved', message: `${summary}.`, verdict };
  const lines = abridged(inherited.map(describeFinding), MAX_NAMED);
  const message = [`${summary}.`, l10n.t('Earlier work in the draft still has warnings.'), ...lines].join('\n');
  return { status: 'qualified', message, verdict };
}
