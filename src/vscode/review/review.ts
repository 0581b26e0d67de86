import * as vscode from 'vscode';
import type { Finding } from '../../protocol/events/verdicts.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { Disposables } from '../disposables.js';
import type { InputBox } from '../input/input-box.js';
import { ensureNotBlocked } from '../page/blockers.js';
import { plainText } from '../plain-text.js';
import { decide, type Choice, type DecideOptions } from './decide.js';
import { DiffTabs, type OpenOptions } from './diff-tabs.js';
import { DraftEditing } from './draft-editing.js';
import { HunkLenses, type LensClick } from './hunk-lenses.js';
import { distance, isOnScreen, lineOf, nearest, toEditorLines } from './hunk-lines.js';
import { InlineColours } from './inline-colours.js';
import { NotebookEditing } from './notebook-editing.js';
import { RepeatGuard } from './repeat-guard.js';
import { ReviewDocuments, textsOf, type Shown, type ShownHunk } from './review-documents.js';
import type { ReviewFileSystem } from './review-file-system.js';
import { idsOf, isSameFile, type ReviewFile, type ReviewFileKey } from './review-file.js';
import { placeOf } from './review-uris.js';
import { SaveWatcher } from './save-watcher.js';
import { undo } from './whole-draft.js';

/** The user's way through the diffs: open, move, decide. */
export class Review extends Disposables {
  readonly documents: ReviewDocuments;
  /** Shared with the tree, since a held key follows the focus between the tree and the diff. */
  readonly repeats = new RepeatGuard();
  private readonly tabs: DiffTabs;

  constructor(
    private readonly chats: Chats,
    private readonly input: InputBox,
    files: ReviewFileSystem,
  ) {
    super();
    const editing = this.own(new DraftEditing(chats));
    const notebooks = this.own(new NotebookEditing(chats));
    this.documents = this.own(new ReviewDocuments(chats, editing, notebooks, files));
    this.own(new SaveWatcher(chats));
    this.own(new InlineColours(this.documents));
    this.tabs = this.own(new DiffTabs(chats, editing, notebooks));
    this.own(new HunkLenses(chats, this.documents));
    const setInReview = (editor: vscode.TextEditor | undefined): void =>
      void vscode.commands.executeCommand('setContext', 'tiller.inReview', placeOf(editor?.document.uri) !== undefined);
    this.own(vscode.window.onDidChangeActiveTextEditor(setInReview));
    setInReview(vscode.window.activeTextEditor);
  }

  /** Opens a file's diff at one of its hunks, by default the first. A negative index counts from the end. */
  async open(chat: Chat, change: ReviewFileKey, index = 0, options: OpenOptions = {}): Promise<void> {
    const file = await chat.files.open(change);
    const range = file?.hunks.at(index)?.draft;
    if (!file || !range) return;
    const [, text] = await textsOf(chat, file);
    const editors = await this.tabs.open(chat, change, toEditorLines(text)(range).start, options);
    // A document that was open already may have had to catch up with the draft.
    const hunk = editors[0] && (await this.documents.settledIn(editors[0].document))?.hunks.at(index);
    if (hunk) for (const editor of editors) moveTo(editor, hunk);
  }

  /** Whether the tab in front is this file's own diff, with this hunk on the screen if one is named. */
  async shows(change: ReviewFileKey, id: string | undefined): Promise<boolean> {
    const { active } = this.tabs;
    if (!active || !isSameFile(active, change)) return false;
    if (!active.hasCursor) {
      // A notebook's diff cannot be scrolled to a hunk, so nothing tells which of several the user sees.
      const isWhole = id === undefined || this.chats.current?.files.find(change)?.hunks.length === 1;
      if (!isWhole)
        void vscode.window.showInformationMessage(
          vscode.l10n.t("In a notebook, decide one hunk with its row's buttons."),
        );
      return isWhole;
    }
    const { editor, shown } = (await this.inView()) ?? {};
    const hunk = shown?.hunks.find(({ ids }) => id === undefined || ids.includes(id));
    return editor !== undefined && hunk !== undefined && (id === undefined || isOnScreen(editor, hunk));
  }

  /** Opens an inline diff at the hunk nearest to a line. A change that is not a plain edit opens as a normal diff. */
  async openInline(chat: Chat, change: ReviewFile, line: number): Promise<void> {
    if (change.layer !== 'draft' || change.hunks.some(({ scope }) => scope !== 'lines')) return this.open(chat, change);
    const editor = await this.tabs.openInline(chat, change);
    const hunks = (await this.documents.settledIn(editor.document))?.hunks ?? [];
    const hunk = hunks.find(({ base }) => base.end >= line) ?? hunks[0];
    if (hunk) moveTo(editor, hunk);
  }

  async openFirst(): Promise<void> {
    const chat = await this.chats.withChanges();
    if (chat?.files.list[0]) await this.open(chat, chat.files.list[0]);
  }

  async openAll(): Promise<void> {
    const chat = await this.chats.withChanges();
    if (chat) await this.tabs.openAll(chat);
  }

  async openHunk(id: string, options?: OpenOptions): Promise<void> {
    const chat = await this.chats.find();
    for (const change of chat?.files.list ?? []) {
      const index = change.hunks.findIndex(({ ids }) => ids.includes(id));
      if (chat && index >= 0) await this.open(chat, change, index, options);
    }
  }

  /** Opens a finding at its hunk if that is pending, else at its line in the draft or in the user's own file. */
  async openFinding(chat: Chat, finding: Finding | undefined): Promise<void> {
    const { path, line, hunks = [] } = finding ?? {};
    const hunk = hunks.find((id) => chat.pendingHunks.includes(id));
    if (hunk !== undefined) return this.openHunk(hunk);
    if (path !== undefined) await this.openPlace(chat, path, line);
  }

  /** The model speaks of the draft, so a file with pending changes opens as its diff. */
  async openPlace(chat: Chat, path: string, line: number | undefined): Promise<void> {
    const change = chat.files.find({ layer: 'draft', path });
    if (change && line === undefined) return this.open(chat, change);
    const uri = vscode.Uri.joinPath(chat.workspace.folder, path);
    if (line === undefined) return vscode.commands.executeCommand('vscode.open', uri);
    const start = Math.max(0, line - 1);
    const editors = change ? await this.tabs.open(chat, change, start) : [await vscode.window.showTextDocument(uri)];
    for (const editor of editors) moveTo(editor, { lines: { start, end: line } });
  }

  async decideClicked(click: LensClick): Promise<void> {
    const { runId, choice, ids } = click;
    const chat = await this.chats.find(runId);
    if (!chat) return;
    if (choice === 'comment' || choice === 'redo') await this.rejectAndSay(chat, click);
    else await this.repeats.unlessRepeated(() => this.decideInFile(chat, click, choice, ids, { isVisible: true }));
  }

  /** Decides the file of the active diff. In Review All Files, it only opens the file that has the cursor. */
  async decideFile(choice: Choice, uri?: vscode.Uri): Promise<void> {
    await this.repeats.unlessRepeatedOrBusy(async () => {
      const { active } = this.tabs;
      if (active && !active.hasCursor && isSameFile(active, placeOf(uri) ?? active)) {
        const chat = await this.chats.find(active.runId);
        const change = chat?.files.find(active);
        return chat && change && this.decideInFile(chat, change, choice, idsOf([change]));
      }
      const { shown } = (await this.inView(uri)) ?? {};
      if (!shown) return;
      if (isSameFile(active, shown.file)) await this.decideInFile(shown.chat, shown.file, choice, idsOf([shown]));
      else await this.open(shown.chat, shown.file);
    });
  }

  /** Decides the hunk at the cursor and moves to the next. A hunk that may be off the screen is only shown. */
  async decideAtCursor(choice: Choice | 'comment', uri?: vscode.Uri): Promise<void> {
    const decideOrShow = async (): Promise<void> => {
      const { editor, shown } = (await this.inView(uri)) ?? {};
      const hunk = editor && shown && nearest(shown.hunks, editor.selection.active.line);
      if (!editor || !shown || !hunk) return;
      const { chat, file } = shown;
      const index = shown.hunks.indexOf(hunk);
      // In Review All Files, an editor calls its lines visible even when the page has scrolled them away.
      if (!isSameFile(this.tabs.active, file)) return this.open(chat, file, index);
      if (!isOnScreen(editor, hunk)) return moveTo(editor, hunk);

      if (choice === 'comment')
        await this.rejectAndSay(chat, { ...file, choice, ids: hunk.ids, line: hunk.base.start + 1 });
      else await this.decideInFile(chat, file, choice, hunk.ids, { isVisible: true });
      const rest = (await this.documents.settledIn(editor.document))?.hunks;
      const next = rest?.[index] ?? rest?.[0];
      if (next) moveTo(editor, next);
    };
    // A comment decides nothing before the user has answered a box that names the hunk.
    await (choice === 'comment' ? decideOrShow() : this.repeats.unlessRepeatedOrBusy(decideOrShow));
  }

  /** In a diff, the cursor goes to the hunk that came back, since the user's next key is meant for that one. */
  async undo(): Promise<void> {
    const chat = await this.chats.find();
    const keysOf = (files: ReviewFile[]): [key: string, id: string][] =>
      files.flatMap((change) => idsOf([change]).map((id): [string, string] => [`${change.layer} ${id}`, id]));
    const before = new Map(keysOf(chat?.files.list ?? []));
    const wasInDiff = this.tabs.active !== undefined;
    await undo(this.chats);
    const [, id] = keysOf(chat?.files.list ?? []).find(([key]) => !before.has(key)) ?? [];
    if (wasInDiff && id !== undefined) await this.openHunk(id, { preserveFocus: true });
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

    const { list } = shown.chat.files;
    const change = list.at((list.findIndex((other) => isSameFile(other, shown.file)) + direction) % list.length);
    if (change) await this.open(shown.chat, change, direction === 1 ? 0 : -1);
  }

  /** Rejects a hunk and sends a message, which steers the run or starts one. The rejection carries the lines. */
  private async rejectAndSay(chat: Chat, click: Omit<LensClick, 'runId'>): Promise<void> {
    const { path, line, ids } = click;
    if (!ensureNotBlocked()) return;
    const asksForComment = click.choice === 'comment';
    const comment = asksForComment ? await askForComment(path, line) : undefined;
    if (asksForComment && !comment) return;
    const message = comment
      ? vscode.l10n.t('I rejected your change at {0}:{1}. {2}', path, line, comment)
      : vscode.l10n.t('I have edited {0} near line {1}. Redo your change there on top of my edit.', path, line);
    await this.decideInFile(chat, click, 'reject', ids, { comment }).catch((error: unknown) => {
      this.input.giveBack(message, chat.session.runId);
      throw error;
    });
    void this.input.outbox.send(chat, message, () => chat.send(message));
  }

  /** If the decision finishes the file in front of the user, the next file opens. */
  private async decideInFile(
    chat: Chat,
    change: ReviewFileKey,
    choice: Choice,
    ids: string[],
    options: DecideOptions = {},
  ): Promise<void> {
    const wasInFront = isSameFile(this.tabs.active, change);
    await decide(chat, change.layer, choice, ids, options);
    const rest = chat.files.list.filter(({ layer }) => layer === change.layer);
    const next = rest.find(({ path }) => path >= change.path) ?? rest[0];
    if (wasInFront && next && next.path !== change.path) await this.open(chat, next);
  }

  /** The editor with the cursor, on either side of a diff. A title button's `uri` must belong to the same diff. */
  private async inView(uri?: vscode.Uri): Promise<{ editor: vscode.TextEditor; shown: Shown } | undefined> {
    const editor = vscode.window.activeTextEditor;
    const place = placeOf(editor?.document.uri);
    if (!editor || !isSameFile(place, uri ? placeOf(uri) : place)) return undefined;
    const shown = await this.documents.shownIn(editor.document);
    return shown && { editor, shown };
  }
}

async function askForComment(path: string, line: number): Promise<string | undefined> {
  const title = vscode.l10n.t('Reject the hunk at {0}:{1}', plainText(path), line);
  const placeHolder = vscode.l10n.t('What should Tiller do instead?');
  return (await vscode.window.showInputBox({ title, placeHolder, ignoreFocusOut: true }))?.trim();
}

function moveTo(editor: vscode.TextEditor, hunk: Pick<ShownHunk, 'lines'>): void {
  const position = new vscode.Position(lineOf(editor, hunk), 0);
  editor.selection = new vscode.Selection(position, position);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
