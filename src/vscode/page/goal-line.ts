import * as vscode from 'vscode';
import type { GoalLine } from '../../protocol/page.js';
import type { GoalStanding } from '../../protocol/state/goal-progress.js';

/** A goal's standing in words, for the chat and the progress notification. */
export function goalLine({ command, phase, attempt, maxAttempts, failure }: GoalStanding): GoalLine | undefined {
  if (command === '') return undefined;
  const inAttempt = (what: string): string =>
    attempt > 0 ? vscode.l10n.t('attempt {0} of {1}: {2}', attempt, maxAttempts, what) : what;
  switch (phase) {
    case 'checking':
      return { command, state: 'running', progress: inAttempt(vscode.l10n.t('checking')) };
    case 'repairing':
      return {
        command,
        state: 'running',
        progress: inAttempt(failure ? describe(failure) : vscode.l10n.t('working')),
      };
    case 'decided':
      return undefined;
    case 'passed':
      return { command, state: 'open', progress: vscode.l10n.t('passed earlier') };
    case 'interrupted':
      return { command, state: 'open', progress: vscode.l10n.t('not finished') };
  }
}

function describe({ end, failing }: NonNullable<GoalStanding['failure']>): string {
  if (end.kind === 'timed-out') return vscode.l10n.t('timed out after {0} s', end.seconds);
  if (end.kind === 'stopped') return vscode.l10n.t('stopped');
  if (failing === undefined) return vscode.l10n.t('exit code {0}', end.code);
  return failing === 1 ? vscode.l10n.t('1 test failing') : vscode.l10n.t('{0} tests failing', failing);
}
