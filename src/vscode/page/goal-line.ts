import * as vscode from 'vscode';
import type { GoalLine } from '../../protocol/page/status.js';
import type { GoalState } from '../../protocol/state/goal.js';

/** Where a goal stands, in words, for the chat and the progress notification. */
export function goalLine({ goal, status, step, attempts, failure }: GoalState): GoalLine | undefined {
  if (!goal?.command || status === 'closed') return undefined;
  const { command, maxAttempts } = goal;
  const inAttempt = (what: string): string =>
    attempts > 0 ? vscode.l10n.t('attempt {0} of {1}: {2}', attempts, maxAttempts, what) : what;
  switch (step) {
    case 'checking':
      return { command, state: 'running', progress: inAttempt(vscode.l10n.t('checking')) };
    case 'repairing':
      return { command, state: 'running', progress: inAttempt(failure ? describe(failure) : vscode.l10n.t('working')) };
    case 'decided':
      return undefined;
    case 'interrupted':
      return { command, state: 'open', progress: vscode.l10n.t('not finished') };
  }
}

function describe({ end, failing }: NonNullable<GoalState['failure']>): string {
  if (end.kind === 'timed-out') return vscode.l10n.t('timed out after {0} s', end.seconds);
  if (end.kind === 'stopped') return vscode.l10n.t('stopped');
  if (failing === undefined) return vscode.l10n.t('exit code {0}', end.code);
  return failing === 1 ? vscode.l10n.t('1 test failing') : vscode.l10n.t('{0} tests failing', failing);
}
