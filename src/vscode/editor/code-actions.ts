import * as vscode from 'vscode';
import { Disposables } from '../disposables.js';

/** Puts a message into the input box, for the user to send. */
export const PROPOSE = 'tiller.propose';

/** What the lightbulb offers: a fix for a problem, and Tiller's actions on a selection. */
export class CodeActions extends Disposables implements vscode.CodeActionProvider {
  constructor() {
    super();
    const metadata = {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix, vscode.CodeActionKind.RefactorRewrite],
    };
    this.own(vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, this, metadata));
  }

  provideCodeActions(
    { uri }: vscode.TextDocument,
    range: vscode.Range,
    context: vscode.CodeActionContext,
  ): vscode.CodeAction[] {
    if (!vscode.workspace.getWorkspaceFolder(uri)) return [];
    const diagnostics = context.diagnostics.filter(isProblem);
    const { QuickFix, RefactorRewrite } = vscode.CodeActionKind;
    const fix = (): vscode.CodeAction =>
      Object.assign(action(vscode.l10n.t('Fix with Tiller'), QuickFix, PROPOSE, requestToFix(uri, diagnostics), uri), {
        diagnostics,
      });
    const onSelection = [
      action(vscode.l10n.t('Edit with Tiller…'), RefactorRewrite, 'tiller.editSelection'),
      action(vscode.l10n.t('Explain with Tiller'), RefactorRewrite, 'tiller.explain'),
      action(vscode.l10n.t("Add to Tiller's Chat"), RefactorRewrite, 'tiller.addToChat'),
    ];
    const isSelected = range instanceof vscode.Selection && !range.isEmpty;
    return [...(diagnostics.length > 0 ? [fix()] : []), ...(isSelected ? onSelection : [])];
  }
}

export function isProblem({ severity }: vscode.Diagnostic): boolean {
  return severity <= vscode.DiagnosticSeverity.Warning;
}

export function problemLine(path: string, { range, message, source }: vscode.Diagnostic): string {
  return `${path}:${range.start.line + 1}: ${message}${source ? ` (${source})` : ''}`;
}

export function requestToFix(uri: vscode.Uri, problems: vscode.Diagnostic[]): string {
  const lines = problems.map((problem) => problemLine(vscode.workspace.asRelativePath(uri, false), problem));
  const request = lines.length === 1 ? vscode.l10n.t('Fix this problem:') : vscode.l10n.t('Fix these problems:');
  return [request, ...lines].join('\n');
}

function action(title: string, kind: vscode.CodeActionKind, command: string, ...args: unknown[]): vscode.CodeAction {
  return Object.assign(new vscode.CodeAction(title, kind), { command: { title, command, arguments: args } });
}
