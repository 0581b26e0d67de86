import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import { changeBetween } from '../../draft/changes/file-change.js';
import { conflictsOf, rebase } from '../../draft/changes/rebase.js';
import { isSameVersion, type FileVersion } from '../../draft/changes/version.js';
import { readVersion } from '../../draft/files/disk.js';
import { writeSafely } from '../../draft/review/safe-write.js';
import { withLineFeeds } from '../../text/line-ends.js';
import { Disposables } from '../disposables.js';
import { plainText } from '../plain-text.js';
import { reportError } from '../report-error.js';
import { hasCellsOf } from '../review/documents/notebook-text.js';
import { textEdits, textOf } from './editor-text.js';

interface Content {
  version: FileVersion;
  text: string;
}

/** A notebook is marked as unsaved a moment after its change, and with no event. */
const DIRTY_MARK_MS = 100;
/** The editor turns down an edit that a keystroke has overtaken. */
const MAX_MERGE_TRIES = 20;

/**
 * The editor's copy of a saved file, from a write to that file until the editor has loaded it. A keystroke in between
 * would keep the old text for good, and saving that would remove what was written. So the write then moves into the
 * unsaved text, as if the keystroke had come first, or is withdrawn if the two cannot be merged.
 */
export class LaggingCopy extends Disposables {
  state: 'behind' | 'loaded' | 'merged' | 'withdrawn' = 'behind';
  /** What the editor last loaded, and then each write since. */
  private contents: Content[] = [];
  private readonly lock = new Mutex();

  constructor(
    private readonly root: string,
    private readonly file: string,
    private readonly open: vscode.TextDocument | vscode.NotebookDocument,
  ) {
    super();
    const { workspace } = vscode;
    this.own(workspace.onDidChangeTextDocument(({ document }) => document === open && this.checkEditor()));
    this.own(
      workspace.onDidChangeNotebookDocument(({ notebook }) => {
        if (notebook !== open) return;
        this.checkEditor();
        setTimeout(() => this.checkEditor(), DIRTY_MARK_MS);
      }),
    );
    for (const event of [workspace.onDidCloseTextDocument, workspace.onDidCloseNotebookDocument])
      this.own(event((closed: unknown) => closed === open && this.end('loaded')));
  }

  /** Resolves when no write is being moved or withdrawn. */
  whenIdle(): Promise<void> {
    return this.lock.waitForUnlock();
  }

  async write(version: FileVersion, replaced: FileVersion): Promise<void> {
    try {
      await this.lock.runExclusive(async () => {
        if (this.contents.length === 0) this.contents.push(await this.contentOf(replaced));
        const content = await this.contentOf(version);
        this.contents.push(content);
        await writeSafely(this.root, this.file, version).catch((error: unknown) => {
          this.contents = this.contents.filter((other) => other !== content);
          throw error;
        });
      });
    } finally {
      this.checkEditor();
    }
  }

  private async contentOf(version: FileVersion): Promise<Content> {
    const encoding = 'encoding' in this.open ? this.open.encoding : 'utf8';
    return { version, text: withLineFeeds(await textOf(version, { encoding })) };
  }

  private checkEditor(): void {
    const { open } = this;
    const shown = 'getText' in open ? withLineFeeds(open.getText()) : open.getCells();
    const index = this.contents.findLastIndex(({ text }) =>
      typeof shown === 'string' ? text === shown : hasCellsOf(text, shown),
    );
    if (index > 0) this.contents = this.contents.slice(index);
    this.lock.runExclusive(() => this.settle()).catch(reportError);
  }

  private async settle(): Promise<void> {
    const loaded = this.contents[0];
    const written = this.contents.at(-1);
    if (this.state !== 'behind') return;
    if (!loaded || !written || loaded === written) return this.end('loaded');
    // Something else has written the file since, so the editor's own conflict warning applies.
    if (!isSameVersion(await readVersion(this.root, this.file), written.version)) return this.end('loaded');
    if (!this.open.isDirty) return;

    const isMerged = 'getText' in this.open && (await mergeInto(this.open, loaded.text, written.text));
    this.end(isMerged ? 'merged' : 'withdrawn');
    // The editor saves without a question only over the file that it loaded.
    await writeSafely(this.root, this.file, { ...loaded.version, type: (isMerged ? written : loaded).version.type });
    if (isMerged) return;
    void vscode.window.showWarningMessage(
      vscode.l10n.t(
        'You typed in {0} before the editor had loaded what Tiller wrote there. Your text is kept, and the change waits for your decision again.',
        plainText(this.file),
      ),
    );
  }

  private end(state: LaggingCopy['state']): void {
    this.state = state;
    this.dispose();
  }
}

/** Makes the change from one text to another in a document, unless it overlaps what was typed there. */
async function mergeInto(document: vscode.TextDocument, from: string, to: string): Promise<boolean> {
  const versionOf = (text: string): FileVersion => ({ type: 'file', bytes: Buffer.from(withLineFeeds(text)) });
  for (let tries = 0; tries < MAX_MERGE_TRIES; tries++) {
    const typed = document.getText();
    const merged = rebase(changeBetween('', versionOf(from), versionOf(to)), versionOf(typed));
    if (!merged.draft || conflictsOf(merged).size > 0) return false;
    const edit = new vscode.WorkspaceEdit();
    edit.set(document.uri, textEdits(typed, merged.draft.bytes.toString()));
    if (await vscode.workspace.applyEdit(edit)) return true;
  }
  return false;
}
