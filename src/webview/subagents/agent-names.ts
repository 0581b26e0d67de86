import * as l10n from '@vscode/l10n';
import type { Asker } from '../../protocol/questions.js';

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

/** Agents of one role that work side by side are numbered. */
export function nameOfAgent({ role, model, ordinal }: Asker): string {
  return [lookOfRole(role).name, ordinal?.place, model].filter(Boolean).join(' ');
}
