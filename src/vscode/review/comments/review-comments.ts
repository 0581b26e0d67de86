import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Chats } from '../../chat/chats.js';
import { Disposables } from '../../disposables.js';
import type { InputBox } from '../../input/input-box.js';
import { ensureNotBlocked } from '../../page/blockers.js';
import { lineOf, nearest } from '../hunk-lines.js';
import { placeOf } from '../documents/review-uris.js';
import type { Review } from '../review.js';
import { linesIn } from '../selected-lines.js';
import { CommentRanges } from './comment-ranges.js';
import { commentsMessage, type ReviewComment } from './comments-message.js';
import { quoteLines } from './quote-lines.js';

/** The editor passes this object to the commands on a comment. */
export interface ShownComment extends vscode.Comment {
  id: string;
}

/** The user's comments on the diffs of the chat in front. They wait, also through a reload, and go as one message. */
export class ReviewComments extends Disposables {
  private readonly controller = this.own(vscode.comments.createCommentController('tiller', 'Tiller'));
  private readonly ranges = this.own(new CommentRanges(this.controller));
  private readonly button = this.own(
    vscode.window.createStatusBarItem('tiller.comments', vscode.StatusBarAlignment.Left, -3),
  );
  /** By comment id. */
  private readonly threads = new Map<string, vscode.CommentThread>();

  constructor(
    private readonly chats: Chats,
    private readonly input: InputBox,
    private readonly review: Review,
    private readonly state: vscode.Memento,
  ) {
    super();
    this.controller.options = { placeHolder: vscode.l10n.t('What should Tiller do here?') };
    Object.assign(this.button, { name: vscode.l10n.t('Tiller: Send Comments'), command: 'tiller.sendComments' });
    this.button.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
    this.own(chats.onDidChangeFiles(() => this.show()));
    this.show();
  }

  /** Opens a comment box on the selection, or else on a hunk: the one with this id, or the one at the cursor. */
  async begin(uri?: vscode.Uri, id?: string): Promise<void> {
    const view = await this.review.inView(uri);
    if (!view) return;
    const { editor, hunks } = view;
    const hunk = hunks.find((other) => other.id === id) ?? nearest(hunks, editor.selection.active.line);
    const selected = linesIn(editor.selection);
    const isElsewhere =
      id !== undefined && hunk && (selected.end <= hunk.lines.start || selected.start >= hunk.lines.end);
    const lines = hunk && (editor.selection.isEmpty || isElsewhere) ? hunk.lines : selected;
    const first = lineOf(editor, { lines });
    const last = Math.min(Math.max(first, lines.end - 1), editor.document.lineCount - 1);
    // The editor's own commands count from 1.
    const range = { startLineNumber: first + 1, startColumn: 1, endLineNumber: last + 1, endColumn: 1 };
    await this.ranges.beforeBox(editor.document.uri);
    await vscode.commands.executeCommand('workbench.action.addComment', { range });
  }

  async add({ thread, text }: vscode.CommentReply): Promise<void> {
    const place = placeOf(thread.uri);
    if (place && text.trim()) {
      const lines = thread.range
        ? { start: thread.range.start.line, end: thread.range.end.line + 1 }
        : { start: 0, end: 0 };
      const { runId, path } = place;
      const comment = { id: randomUUID(), uri: thread.uri.toString(), path, lines, text: text.trim() };
      const quoted = { ...comment, ...(await quoteLines(this.review.documents, thread.uri, lines)) };
      await this.store([...this.stored(runId), quoted], runId);
    }
    thread.dispose();
    this.ranges.afterBox();
    await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
  }

  edit({ id }: ShownComment): void {
    const thread = this.threads.get(id);
    if (thread) thread.comments = thread.comments.map((one) => ({ ...one, mode: vscode.CommentMode.Editing }));
  }

  /** A comment that is left empty is deleted. */
  async save({ id, body }: ShownComment): Promise<void> {
    const text = (typeof body === 'string' ? body : body.value).trim();
    await this.store(this.stored().flatMap((one) => (one.id !== id ? one : text ? { ...one, text } : [])));
  }

  async delete({ id }: ShownComment): Promise<void> {
    await this.store(this.stored().filter((comment) => comment.id !== id));
  }

  /** The message steers the run, or starts one. If it cannot be sent, it goes to the input box. */
  async send(last?: vscode.CommentReply): Promise<void> {
    if (last) await this.add(last);
    const chat = await this.chats.find();
    const comments = this.stored();
    if (!chat || comments.length === 0)
      return void vscode.window.showInformationMessage(vscode.l10n.t('There are no comments to send.'));
    if (!ensureNotBlocked()) return;
    const message = commentsMessage(comments);
    const isSent = this.input.outbox.send(chat, message, () => chat.send(message));
    await this.store([]);
    // The diff has shrunk by the comments' boxes.
    const editor = vscode.window.activeTextEditor;
    if (editor && placeOf(editor.document.uri))
      editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    await isSent;
  }

  private stored(runId = this.chats.current?.session.runId): ReviewComment[] {
    return this.state.get(`comments ${runId}`, []);
  }

  private async store(comments: ReviewComment[], runId = this.chats.current?.session.runId): Promise<void> {
    const isStored = this.state.update(`comments ${runId}`, comments.length > 0 ? comments : undefined);
    this.show();
    await isStored;
  }

  private show(): void {
    const comments = this.stored();
    for (const [id, thread] of this.threads) {
      if (comments.some((comment) => comment.id === id && comment.text === thread.comments[0]?.body)) continue;
      thread.dispose();
      this.threads.delete(id);
    }
    for (const comment of comments)
      if (!this.threads.has(comment.id)) this.threads.set(comment.id, this.threadFor(comment));

    const { length } = comments;
    void vscode.commands.executeCommand('setContext', 'tiller.hasComments', length > 0);
    const title = length === 1 ? vscode.l10n.t('Send 1 Comment') : vscode.l10n.t('Send {0} Comments', length);
    this.button.text = `$(send) ${title}`;
    if (length > 0) this.button.show();
    else this.button.hide();
  }

  private threadFor({ id, uri, lines, text }: ReviewComment): vscode.CommentThread {
    const comment: ShownComment = {
      id,
      body: text,
      mode: vscode.CommentMode.Preview,
      author: { name: vscode.l10n.t('You') },
    };
    const range = new vscode.Range(lines.start, 0, Math.max(lines.start, lines.end - 1), 0);
    return Object.assign(this.controller.createCommentThread(vscode.Uri.parse(uri), range, [comment]), {
      label: vscode.l10n.t('Not sent yet'),
      canReply: false,
      collapsibleState: vscode.CommentThreadCollapsibleState.Expanded,
    });
  }
}
