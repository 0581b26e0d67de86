import * as vscode from 'vscode';
import type { ChangedFile, ChangeManager } from '../../draft/change-manager.js';
import { Disposables } from '../disposables.js';
import type { EditorWorkspace } from '../editor-workspace.js';
import { report } from '../report.js';

/** A command can change hundreds of files, and a user types in bursts. */
const SETTLE_MS = 100;

/** A session's changed files, kept up to date with what the agent and the user do to them. */
export class PendingFiles extends Disposables {
  list: ChangedFile[] = [];
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly changes: ChangeManager,
    workspace: EditorWorkspace,
  ) {
    super();
    const onTouched = (uri: vscode.Uri): void => {
      const touched = this.list.length > 0 ? workspace.pathOf(uri) : undefined;
      if (this.list.some(({ path }) => `${path}/`.startsWith(`${touched ?? ''}/`))) this.refreshSoon();
    };
    const watcher = this.own(
      vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(workspace.folder, '**')),
    );
    for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) this.own(event(onTouched));
    this.own(vscode.workspace.onDidChangeTextDocument(({ document }) => onTouched(document.uri)));
    this.own(vscode.workspace.onDidCloseTextDocument(({ uri }) => onTouched(uri)));
    this.own({ dispose: () => clearTimeout(this.timer) });
  }

  refreshSoon(): void {
    this.timer ??= setTimeout(() => void this.refresh().catch(report), SETTLE_MS);
  }

  async refresh(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.list = await this.changes.list();
    this.changed.fire();
  }
}
