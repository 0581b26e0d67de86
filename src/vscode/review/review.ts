import * as vscode from 'vscode';
import type { Chat } from '../chat/chat.js';
import type { Chats } from '../chat/chats.js';
import { Disposables } from '../disposables.js';
import { report } from '../report.js';
import { DiffTabs } from './diff-tabs.js';
import { HunkLenses, type LensClick } from './hunk-lenses.js';
import { distance, nearest } from './hunk-lines.js';
import { ReviewDocuments, type Shown, type ShownHunk } from './review-documents.js';
import { placeOf } from './review-uris.js';

/** 'overwrite' accepts a hunk in place of the user's own edit of the same lines. */
export type Decision = 'accept' | 'reject' | 'overwrite';

/** The user's way through the pending hunks: open, move, decide. */
export class Review extends Disposables {
  private readonly documents: ReviewDocuments;
  private readonly tabs: DiffTabs;

  constructor(private readonly chats: Chats) {
    super();
    this.documents = this.own(new ReviewDocuments(chats));
    this.tabs = this.own(new DiffTabs(chats));
    this.own(new HunkLenses(chats, this.documents));
    const tellKeys = (editor: vscode.TextEditor | undefined): void =>
      void vscode.commands.executeCommand('setContext', 'tiller.inReview', placeOf(editor?.document.uri) !== undefined);
    this.own(vscode.window.onDidChangeActiveTextEditor(tellKeys));
    tellKeys(vscode.window.activeTextEditor);
  }

  /** Opens a file's diff at one of its hunks, by default the first. A negative index counts from the end. */
  async open(chat: Chat, path: string, index = 0): Promise<void> {
    const editor = await this.tabs.open(chat, path);
    const hunk = editor && (await this.documents.settledIn(editor.document))?.hunks.at(index);
    if (editor && hunk) moveTo(editor, hunk);
  }

  async openFirst(): Promise<void> {
    const chat = await this.chatWithChanges();
    if (chat?.files.list[0]) await this.open(chat, chat.files.list[0].path);
  }

  async openAll(): Promise<void> {
    const chat = await this.chatWithChanges();
    if (chat) await this.tabs.openAll(chat);
  }

  async decide(chat: Chat, decision: Decision, hunks: string[]): Promise<void> {
    const { changes } = chat.session;
    try {
      if (decision === 'reject') return await changes.reject(hunks);
      const { conflicts } = await changes.accept(hunks, { overwrite: decision === 'overwrite' });
      if (conflicts[0]) this.tellOfConflicts(chat, conflicts[0]).catch(report);
    } finally {
      await chat.files.refresh();
    }
  }

  async decideAll(decision: Decision): Promise<void> {
    const chat = await this.chatWithChanges();
    if (chat)
      await this.decide(
        chat,
        decision,
        chat.files.list.flatMap(({ hunks }) => hunks.map(({ id }) => id)),
      );
  }

  async decideClicked({ runId, path, decision, hunk }: LensClick): Promise<void> {
    const chat = await this.chats.find(runId);
    if (chat) await this.decideInFile(chat, path, decision, [hunk]);
  }

  async decideFile(decision: Decision, uri?: vscode.Uri): Promise<void> {
    const { shown } = (await this.inView(uri)) ?? {};
    if (shown)
      await this.decideInFile(
        shown.chat,
        shown.file.path,
        decision,
        shown.hunks.map(({ id }) => id),
      );
  }

  /** Decides the hunk at the cursor and moves to the next. One that is off the screen is only brought into view. */
  async decideAtCursor(decision: Decision, uri?: vscode.Uri): Promise<void> {
    const { editor, shown } = (await this.inView(uri)) ?? {};
    const hunk = editor && shown && nearest(shown.hunks, editor.selection.active.line);
    if (!editor || !shown || !hunk) return;
    if (!isOnScreen(editor, hunk)) return moveTo(editor, hunk);

    await this.decideInFile(shown.chat, shown.file.path, decision, [hunk.id]);
    const rest = (await this.documents.settledIn(editor.document))?.hunks;
    const next = rest?.[shown.hunks.indexOf(hunk)] ?? rest?.[0];
    if (next) moveTo(editor, next);
  }

  /** Moves to the next or previous hunk, in this file or another, and from the last around to the first. */
  async step(direction: 1 | -1, uri?: vscode.Uri): Promise<void> {
    const { editor, shown } = (await this.inView(uri)) ?? {};
    if (!editor || !shown) return this.openFirst();
    const { line } = editor.selection.active;
    const hunk =
      direction === 1
        ? shown.hunks.find((candidate) => lineOf(editor, candidate) > line)
        : shown.hunks.findLast((candidate) => lineOf(editor, candidate) < line && distance(candidate.lines, line) > 0);
    if (hunk) return moveTo(editor, hunk);

    const paths = shown.chat.files.list.map(({ path }) => path);
    const path = paths.at((paths.indexOf(shown.file.path) + direction) % paths.length);
    if (path) await this.open(shown.chat, path, direction === 1 ? 0 : -1);
  }

  /** When that finishes the file in front of the user, the next one opens. */
  private async decideInFile(chat: Chat, path: string, decision: Decision, hunks: string[]): Promise<void> {
    const wasInFront = this.tabs.isActive(path);
    await this.decide(chat, decision, hunks);
    const { list } = chat.files;
    const next = list.find((file) => file.path >= path) ?? list[0];
    if (wasInFront && next && next.path !== path) await this.open(chat, next.path);
  }

  /** A title button names its diff. A key means the one with the cursor, on whichever side that is. */
  private async inView(uri: vscode.Uri | undefined): Promise<{ editor: vscode.TextEditor; shown: Shown } | undefined> {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    const path = placeOf(uri ?? activeTextEditor?.document.uri)?.path;
    const editor = [activeTextEditor, ...visibleTextEditors].find(
      (other) => path && placeOf(other?.document.uri)?.path === path,
    );
    const shown = editor && (await this.documents.shownIn(editor.document));
    return editor && shown && { editor, shown };
  }

  private async chatWithChanges(): Promise<Chat | undefined> {
    const chat = await this.chats.find();
    await chat?.files.refresh();
    if (chat?.files.list.length) return chat;
    void vscode.window.showInformationMessage(vscode.l10n.t('Tiller has no pending changes.'));
    return undefined;
  }

  private async tellOfConflicts(chat: Chat, first: string): Promise<void> {
    const message = vscode.l10n.t('Hunks that overlap your own edits were not accepted. Choose whose lines to keep.');
    if (!(await vscode.window.showWarningMessage(message, vscode.l10n.t('Show Conflict')))) return;
    for (const { path, hunks } of chat.files.list) {
      const index = hunks.findIndex(({ id }) => id === first);
      if (index >= 0) await this.open(chat, path, index);
    }
  }
}

function lineOf({ document }: vscode.TextEditor, { lines }: ShownHunk): number {
  return Math.min(lines.start, document.lineCount - 1);
}

function isOnScreen(editor: vscode.TextEditor, hunk: ShownHunk): boolean {
  const first = lineOf(editor, hunk);
  return editor.visibleRanges.some(
    ({ start, end }) => first <= end.line && Math.max(first, hunk.lines.end - 1) >= start.line,
  );
}

function moveTo(editor: vscode.TextEditor, hunk: ShownHunk): void {
  const position = new vscode.Position(lineOf(editor, hunk), 0);
  editor.selection = new vscode.Selection(position, position);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
