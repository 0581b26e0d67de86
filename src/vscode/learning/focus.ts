import * as vscode from 'vscode';
import { partsOfId } from '../../protocol/events/changes.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { Disposables } from '../disposables.js';
import { reportError } from '../report-error.js';
import { distance, isOnScreen } from '../review/hunk-lines.js';
import type { ReviewDocuments } from '../review/documents/review-documents.js';
import { tracksFocus } from './unseen-hunks.js';

interface VisibleHunk {
  chat: Chat;
  path: string;
  since: number;
}

/** A hunk that is scrolled past in less time has not been seen. */
const DWELL_MS = 300;

/** If the user has opted in, notes which hunks come into view or are clicked, and for how long they stay. */
export class FocusTracker extends Disposables {
  /** By the ids of the hunks that are in view. */
  private visible = new Map<string, VisibleHunk>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly chats: Chats,
    private readonly documents: ReviewDocuments,
  ) {
    super();
    const { window } = vscode;
    for (const event of [
      window.onDidChangeVisibleTextEditors,
      window.onDidChangeTextEditorVisibleRanges,
      window.onDidChangeWindowState,
      chats.onDidChangeFiles,
    ])
      this.own(event(() => this.updateSoon()));
    this.own(window.onDidChangeTextEditorSelection((change) => this.noteClick(change).catch(reportError)));
    this.own({ dispose: () => clearTimeout(this.timer) });
  }

  private updateSoon(): void {
    clearTimeout(this.timer);
    if (tracksFocus()) this.timer = setTimeout(() => void this.look().catch(reportError), DWELL_MS);
    else this.visible.clear();
  }

  /** A hunk is noted as soon as it is seen, so that Accept All knows, and again with its time when it leaves. */
  private async look(): Promise<void> {
    const inView = new Map<string, VisibleHunk>();
    for (const editor of vscode.window.state.focused ? vscode.window.visibleTextEditors : []) {
      const { chat, file, hunks = [] } = (await this.documents.settledIn(editor.document)) ?? {};
      const ids = hunks.filter((hunk) => isOnScreen(editor, hunk)).flatMap((hunk) => partsOfId(hunk.id));
      if (chat && file)
        for (const id of ids) inView.set(id, this.visible.get(id) ?? { chat, path: file.path, since: Date.now() });
    }
    for (const [id, look] of this.visible) if (!inView.has(id)) this.note(id, look, Date.now() - look.since);
    for (const [id, look] of inView) if (!this.visible.has(id)) this.note(id, look, 0);
    this.visible = inView;
  }

  private async noteClick({ textEditor, kind }: vscode.TextEditorSelectionChangeEvent): Promise<void> {
    if (kind !== vscode.TextEditorSelectionChangeKind.Mouse || !tracksFocus() || !textEditor.selection.isEmpty) return;
    const shown = await this.documents.shownIn(textEditor.document);
    const hunk = shown?.hunks.find(({ lines }) => distance(lines, textEditor.selection.active.line) === 0);
    if (shown)
      for (const id of hunk ? partsOfId(hunk.id) : [])
        this.note(id, { chat: shown.chat, path: shown.file.path }, 0, true);
  }

  private note(hunk: string, { chat, path }: Omit<VisibleHunk, 'since'>, ms: number, isClicked = false): void {
    if (this.chats.open.has(chat.session.runId)) chat.session.memory.noteFocus({ hunk, path, ms, isClicked });
  }
}
