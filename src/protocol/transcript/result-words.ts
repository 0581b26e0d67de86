// What the chat and the export say of how a call, a check, an agent or an experiment ended.
import * as l10n from '@vscode/l10n';
import type { AttemptResult } from '../events/attempts.js';
import type { CommandEnd } from '../events/events.js';
import type { Experiment } from '../events/learning.js';
import { describeWait } from './describe-wait.js';
import type { CheckItem, ToolItem } from './items.js';

/** A row of the chat is narrow, and shows a failure by its colour. The export has to say it. */
type Length = 'short' | 'full';

/** Undefined for a call that still runs, or that simply did what it says. */
export function resultOfCall({ state, summary }: ToolItem, length: Length): string | undefined {
  if (state === 'error') return l10n.t('failed');
  if (state === 'denied') return l10n.t('denied');
  if (state === 'held') return l10n.t('held');
  if (state === 'gated') return l10n.t('not run yet');
  if (!summary) return state === 'skipped' ? l10n.t('not run') : undefined;
  if (summary.kind === 'diff') return length === 'full' ? describeLines(summary) : undefined;
  return summary.kind === 'count' ? undefined : describeEnd(summary, length);
}

export function nameOfCheck({ scope }: CheckItem): string {
  const verbs = {
    baseline: l10n.t('Without the changes'),
    originals: l10n.t('With your tests'),
    'new-tests': l10n.t('New tests, old code'),
    failing: l10n.t('Failing tests'),
    'stand-ins': l10n.t('With made-up secrets'),
    again: l10n.t('Once more'),
  };
  return scope ? verbs[scope] : l10n.t('Check');
}

/** Undefined for a check that still runs. */
export function resultOfCheck({ scope, end, failing }: CheckItem, length: Length): string | undefined {
  if (end?.kind !== 'exited') return end && describeEnd(end, length);
  if (scope === 'new-tests' && end.code !== 0) return l10n.t('fail, as expected');
  if (failing !== undefined) return l10n.t('{0} failing', failing);
  return end.code === 0 ? l10n.t('passed') : describeEnd(end, length);
}

/** For an agent's state or outcome. */
export function nameOfState(state: string): string {
  const names = new Map([
    ['working', l10n.t('working')],
    ['done', l10n.t('done')],
    ['paused', l10n.t('paused')],
    ['failed', l10n.t('failed')],
    ['stopped', l10n.t('stopped')],
    ['timed-out', l10n.t('timed out')],
  ]);
  return names.get(state) ?? state;
}

export function nameOfResult(result: AttemptResult): string {
  return {
    passes: l10n.t('passes'),
    improves: l10n.t('more tests pass'),
    unchecked: l10n.t('not checked'),
    'as-before': l10n.t('still fails'),
    'not-run': l10n.t('not checked'),
    warnings: l10n.t('has warnings'),
    fails: l10n.t('fails'),
  }[result];
}

export function describeExperiment({ outcome, with: tested, without }: Experiment): string {
  const outcomes = {
    helpful: l10n.t('The test shows that it helps.'),
    harmful: l10n.t('The test shows that it does harm.'),
    inconclusive: l10n.t('The test shows no clear difference.'),
    'too-few': l10n.t('The test had too few runs to tell.'),
  };
  const counts = l10n.t(
    '{0} of {1} runs passed with it, and {2} of {3} without.',
    tested.passed,
    tested.runs,
    without.passed,
    without.runs,
  );
  return `${outcomes[outcome]} ${counts}`;
}

export function describeLines({ added, removed }: { added: number; removed: number }): string {
  return added === 1
    ? l10n.t('1 line added, {0} removed', removed)
    : l10n.t('{0} lines added, {1} removed', added, removed);
}

function describeEnd(end: CommandEnd, length: Length): string {
  if (end.kind === 'stopped') return l10n.t('stopped');
  if (length === 'short') return end.kind === 'exited' ? l10n.t('exit {0}', end.code) : l10n.t('timed out');
  if (end.kind === 'timed-out') return l10n.t('timed out after {0}', describeWait(end.seconds * 1000));
  return end.code === 0 ? l10n.t('succeeded') : l10n.t('failed with exit code {0}', end.code);
}
