import * as vscode from 'vscode';
import { groupBy } from '../../../base/group-by.js';
import type { CodeError } from '../../../protocol/events/code-errors.js';
import type { Chats } from '../../chat/chats.js';
import { Disposables } from '../../disposables.js';
import { reviewUri } from '../documents/review-uris.js';

/** Underlines the new errors on the draft's side of each diff. The user's own files do not have them, and get none. */
export class DraftDiagnostics extends Disposables {
  private readonly collection = this.own(vscode.languages.createDiagnosticCollection('Tiller'));
  private shown: unknown[] = [];

  constructor(private readonly chats: Chats) {
    super();
    this.own(chats.onDidChange(() => this.update()));
  }

  private update(): void {
    const chat = this.chats.current;
    const inputs = [chat?.state.pendingWork.errors, chat?.files.list];
    if (inputs.every((input, index) => input === this.shown[index])) return;
    this.shown = inputs;
    this.collection.clear();
    if (!chat) return;
    // An unconfirmed error may be on another line by now.
    const confirmed = chat.state.pendingWork.errors.filter(({ isUnconfirmed }) => !isUnconfirmed);
    for (const [path, errors] of groupBy(confirmed, (error) => error.path)) {
      const key = { layer: 'draft', path } as const;
      if (chat.files.find(key))
        this.collection.set(reviewUri({ ...key, side: 'draft', runId: chat.session.runId }), errors.map(diagnosticOf));
    }
  }
}

function diagnosticOf({ line, column, endLine, endColumn, message, source, code }: CodeError): vscode.Diagnostic {
  const range = new vscode.Range(line - 1, column - 1, endLine - 1, endColumn - 1);
  return Object.assign(new vscode.Diagnostic(range, message), {
    source: vscode.l10n.t('{0}, in the draft', source),
    code,
  });
}
