import * as vscode from 'vscode';
import { groupBy } from '../base/group-by.js';
import type { PromptPart } from '../loop/prompt/layers.js';

/** What the next request holds, word for word, and the tokens of each layer. */
export function promptText(parts: PromptPart[]): string {
  const names: Record<PromptPart['layer'], string> = {
    system: vscode.l10n.t('1. System rules and tools'),
    configuration: vscode.l10n.t('2. Configuration'),
    context: vscode.l10n.t('3. Context'),
    input: vscode.l10n.t('4. Your input'),
    lessons: vscode.l10n.t('5. Lessons'),
    work: vscode.l10n.t('Replies and results'),
  };
  const byLayer = groupBy<PromptPart, string>(parts, ({ layer }) => layer);
  const row = (name: string, some: PromptPart[]): string =>
    `${String(some.reduce((sum, { tokens }) => sum + tokens, 0)).padStart(8)}  ${name}`;
  return [
    vscode.l10n.t(
      'The next request, before your next message. Tokens are estimates, since each model counts its own way.',
    ),
    '',
    ...Object.entries(names).map(([layer, name]) => row(name, byLayer.get(layer) ?? [])),
    row(vscode.l10n.t('In all'), parts),
    ...parts.map(({ layer, place, text, tokens }) => `\n━━━ ${names[layer]} · ${place} · ${tokens} ━━━\n${text}`),
    '',
  ].join('\n');
}
