// How a call, a check, an agent or an experiment ended, in words for a reader who has no icons and no colours.
import * as l10n from '@vscode/l10n';
import type { CommandEnd } from '../../../protocol/events/events.js';
import type { Experiment } from '../../../protocol/events/learning.js';
import type { AgentLine, AttemptRow } from '../../../protocol/transcript/agents.js';
import type { CheckItem, ToolItem } from '../../../protocol/transcript/items.js';
import { describeWait } from '../../../protocol/transcript/remark-words.js';

/** Undefined for a call that simply did what it says. */
export function resultOfCall({ state, summary }: ToolItem): string | undefined {
  if (state === 'running') return l10n.t('not finished');
  if (state === 'error') return l10n.t('failed');
  if (state === 'denied') return l10n.t('not allowed');
  if (state === 'held') return l10n.t('held back by a steer');
  if (state === 'gated') return l10n.t('not run yet');
  if (!summary) return state === 'skipped' ? l10n.t('not run') : undefined;
  if (summary.kind === 'diff') return describeLines(summary);
  return summary.kind === 'count' ? undefined : describeEnd(summary);
}

export function nameOfCheck({ scope }: CheckItem): string {
  const names = {
    baseline: l10n.t('Check without the changes'),
    originals: l10n.t('Check with your tests'),
    'new-tests': l10n.t('Check of the new tests on the old code'),
    failing: l10n.t('Check of the failing tests'),
    'stand-ins': l10n.t('Check with made-up secrets'),
    again: l10n.t('Repeated check'),
  };
  return scope ? names[scope] : l10n.t('Check');
}

export function resultOfCheck({ end, failing }: CheckItem): string {
  if (!end) return l10n.t('not finished');
  if (end.kind !== 'exited') return describeEnd(end);
  if (failing) return failing === 1 ? l10n.t('1 test failed') : l10n.t('{0} tests failed', failing);
  return end.code === 0 ? l10n.t('passed') : describeEnd(end);
}

export function describeAgentState(state: AgentLine['state']): string {
  return {
    working: l10n.t('not finished'),
    idle: l10n.t('not finished'),
    done: l10n.t('done'),
    paused: l10n.t('paused'),
    failed: l10n.t('failed'),
    stopped: l10n.t('stopped'),
    'timed-out': l10n.t('timed out'),
  }[state];
}

export function describeAttempt(attempt: AttemptRow): string[] {
  const { result, outcome } = attempt;
  const results = {
    passes: l10n.t('passes the check'),
    improves: l10n.t('more tests pass'),
    unchecked: l10n.t('not checked'),
    'as-before': l10n.t('still fails'),
    'not-run': l10n.t('not checked'),
    warnings: l10n.t('has warnings'),
    fails: l10n.t('fails the check'),
  };
  const ending = outcome === 'done' ? [] : [describeAgentState(outcome)];
  return [...(result ? [results[result]] : []), ...ending, describeLines(attempt)];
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

function describeLines({ added, removed }: { added: number; removed: number }): string {
  return added === 1
    ? l10n.t('1 line added, {0} removed', removed)
    : l10n.t('{0} lines added, {1} removed', added, removed);
}

function describeEnd(end: CommandEnd): string {
  if (end.kind === 'stopped') return l10n.t('stopped');
  if (end.kind === 'timed-out') return l10n.t('timed out after {0}', describeWait(end.seconds * 1000));
  return end.code === 0 ? l10n.t('succeeded') : l10n.t('failed with exit code {0}', end.code);
}
