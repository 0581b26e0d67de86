import * as l10n from '@vscode/l10n';
import type { AttemptResult } from '../../protocol/events/attempts.js';

export function lookOfRole(role: string): { icon: string; name: string } {
  const looks = new Map([
    ['execute', { icon: 'tools', name: l10n.t('Execute') }],
    ['explore', { icon: 'telescope', name: l10n.t('Explore') }],
    ['plan', { icon: 'checklist', name: l10n.t('Plan') }],
    ['verify', { icon: 'verified', name: l10n.t('Verify') }],
    ['compare', { icon: 'law', name: l10n.t('Compare') }],
    ['monitor', { icon: 'eye', name: l10n.t('Monitor') }],
  ]);
  return looks.get(role) ?? { icon: 'person', name: role };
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
