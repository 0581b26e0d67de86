import * as vscode from 'vscode';
import type { Effort } from '../../protocol/effort.js';
import { configuredEffort } from './model-settings.js';

/** Sets how much the main model reasons. The effort is kept with the model, and applies from the next request. */
export async function pickEffort(): Promise<void> {
  const rows: [Effort | undefined, string, string][] = [
    [undefined, vscode.l10n.t('Default'), vscode.l10n.t('The usual effort for this model')],
    ['off', vscode.l10n.t('Off'), vscode.l10n.t('Fastest. A model that always reasons gets its lowest effort.')],
    ['low', vscode.l10n.t('Low'), vscode.l10n.t('For small, clear changes')],
    ['medium', vscode.l10n.t('Medium'), vscode.l10n.t('For most work')],
    ['high', vscode.l10n.t('High'), vscode.l10n.t('For hard problems. Slower, and uses more tokens.')],
  ];
  const items = rows.map(([effort, label, description]) => ({
    effort,
    label,
    description,
    iconPath: new vscode.ThemeIcon(effort === configuredEffort() ? 'check' : 'blank'),
  }));
  const picked = await vscode.window.showQuickPick(items, { title: vscode.l10n.t('Pick Reasoning Effort') });
  if (!picked) return;
  await vscode.workspace
    .getConfiguration('tiller.model')
    .update('effort', picked.effort, vscode.ConfigurationTarget.Global);
}
