import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import { keepNewest } from '../../base/maps.js';
import type { ChangeManager } from '../../draft/review/change-manager.js';
import { Disposables } from '../disposables.js';
import type { EditorWorkspace } from '../editor/editor-workspace.js';
import { reportError } from '../report-error.js';
import { ReviewProgress } from '../review/progress.js';
import {
  isSameFile,
  listReviewFiles,
  openReviewFile,
  type ReviewFile,
  type ReviewFileKey,
} from '../review/review-file.js';

/** A command can change hundreds of files, and a user types in bursts. */
const SETTLE_MS = 100;
/** The two halves of a move are reported within this time. */
const MOVE_MS = 3000;
const MAX_CREATED = 1000;

/** A session's changed files, kept up to date with what the agent and the user do to them. */
export class PendingFiles extends Disposables {
  list: ReviewFile[] = [];
  readonly progress = new ReviewProgress();
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;
  private readonly touched = this.own(new vscode.EventEmitter<string>());
  /** Any path of the workspace that may have changed, on disk or in an editor. */
  readonly onDidTouch = this.touched.event;
  private readonly lock = new Mutex();
  /** By path, when a file or folder appeared. It may be where the user has moved a changed file. */
  private readonly created = new Map<string, number>();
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
    const onCreated = (uri: vscode.Uri): void => {
      const path = this.list.length > 0 ? workspace.pathOf(uri) : undefined;
      if (path === undefined) return;
      this.created.set(path, performance.now());
      if (this.created.size > 2 * MAX_CREATED) keepNewest(this.created, MAX_CREATED);
      // A file that has vanished shows as a conflict, or as an addition if the draft moved it too.
      const mayHaveMoved = ({ kind, hunks }: ReviewFile): boolean => kind === 'added' || hunks[0]?.conflict === true;
      if (!this.timer && this.list.some(mayHaveMoved)) this.refreshSoon();
    };
    this.own(watcher.onDidCreate(onCreated));
    this.own(vscode.workspace.onDidRenameFiles(({ files }) => files.forEach(({ newUri }) => onCreated(newUri))));
    for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) this.own(event(onTouched));
    this.own(vscode.workspace.onDidChangeTextDocument(({ document }) => onTouched(document.uri)));
    this.own(vscode.workspace.onDidChangeNotebookDocument(({ notebook }) => onTouched(notebook.uri)));
    for (const event of [vscode.workspace.onDidCloseTextDocument, vscode.workspace.onDidCloseNotebookDocument])
      this.own(event(({ uri }) => onTouched(uri)));
    this.own({ dispose: () => clearTimeout(this.timer) });
  }

  find(key: ReviewFileKey | undefined): ReviewFile | undefined {
    return this.list.find((entry) => isSameFile(key, entry));
  }

  open(key: ReviewFileKey): Promise<ReviewFile | undefined> {
    return openReviewFile(this.changes, key);
  }

  /** However many changes come, as in a long accept, one refresh runs and at most one waits. */
  refreshSoon(): void {
    this.timer ??= setTimeout(() => void this.refresh().catch(reportError), SETTLE_MS);
  }

  refresh(): Promise<void> {
    return this.lock.runExclusive(async () => {
      clearTimeout(this.timer);
      this.timer = undefined;
      const created = this.recentlyCreated();
      if (created.length > 0) await this.changes.followMoves(created);
      this.list = await listReviewFiles(this.changes);
      this.progress.update(this.list);
      this.changed.fire();
    });
  }

  private recentlyCreated(): string[] {
    for (const [path, at] of this.created) if (performance.now() - at > MOVE_MS) this.created.delete(path);
    return [...this.created.keys()];
  }
}
