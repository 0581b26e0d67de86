import * as vscode from 'vscode';
import { groupBy } from '../base/group-by.js';
import type { PromptPart } from '../loop/prompt/layers.js';
import { Disposables } from './disposables.js';

/** Plain text, since a prompt holds whatever files and commands have said. */
const URI = vscode.Uri.from({ scheme: 'tiller-prompt', path: "/Tiller's prompt.txt" });

/** Shows what the next request holds, word for word, and the tokens of each layer. */
export class PromptView extends Disposables implements vscode.TextDocumentContentProvider {
  private readonly changed = this.own(new vscode.EventEmitter<vscode.Uri>());
  readonly onDidChange = this.changed.event;
  private text = '';

  constructor() {
    super();
    this.own(vscode.workspace.registerTextDocumentContentProvider(URI.scheme, this));
  }

  provideTextDocumentContent(): string {
    return this.text;
  }

  async show(parts: PromptPart[]): Promise<void> {
    this.text = render(parts);
    this.changed.fire(URI);
    await vscode.window.showTextDocument(URI);
  }
}

function render(parts: PromptPart[]): string {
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
