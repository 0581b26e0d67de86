import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import type { ChangeManager } from '../../draft/review/change-manager.js';
import { Disposables } from '../disposables.js';
import type { EditorWorkspace } from '../editor/editor-workspace.js';
import { reportError } from '../report-error.js';
import {
  isSameFile,
  listReviewFiles,
  openReviewFile,
  type OpenReviewFile,
  type ReviewFile,
  type ReviewFileKey,
} from '../review/review-file.js';

/** A command can change hundreds of files, and a user types in bursts. */
const SETTLE_MS = 100;

/** A session's changed files, kept up to date with what the agent and the user do to them. */
export class PendingFiles extends Disposables {
  list: ReviewFile[] = [];
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;
  private readonly touched = this.own(new vscode.EventEmitter<string>());
  /** Any path of the workspace that may have changed, on disk or in an editor. */
  readonly onDidTouch = this.touched.event;
  private readonly lock = new Mutex();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly changes: ChangeManager,
    workspace: EditorWorkspace,
  ) {
    super();
    const onTouched = (uri: vscode.Uri): void => {
      const touched = workspace.pathOf(uri);
      if (!touched) return;
      this.touched.fire(touched);
      const isAffected = (path?: string): boolean => path === touched || (path?.startsWith(`${touched}/`) ?? false);
      if (!this.timer && this.list.some(({ path, from }) => isAffected(path) || isAffected(from))) this.refreshSoon();
    };
    const watcher = this.own(
      vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(workspace.folder, '**')),
    );
    for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) this.own(event(onTouched));
    this.own(vscode.workspace.onDidChangeTextDocument(({ document }) => onTouched(document.uri)));
    this.own(vscode.workspace.onDidCloseTextDocument(({ uri }) => onTouched(uri)));
    this.own({ dispose: () => clearTimeout(this.timer) });
  }

  find(key: ReviewFileKey | undefined): ReviewFile | undefined {
    return this.list.find((entry) => isSameFile(key, entry));
  }

  open(key: ReviewFileKey): Promise<OpenReviewFile | undefined> {
    return openReviewFile(this.changes, this.find(key) ?? key);
  }

  /** However many changes come, as in a long accept, one refresh runs and at most one waits. */
  refreshSoon(): void {
    this.timer ??= setTimeout(() => void this.refresh().catch(reportError), SETTLE_MS);
  }

  refresh(): Promise<void> {
    return this.lock.runExclusive(async () => {
      clearTimeout(this.timer);
      this.timer = undefined;
      this.list = await listReviewFiles(this.changes);
      this.changed.fire();
    });
  }
}
