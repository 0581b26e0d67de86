import * as vscode from 'vscode';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import type { InputBox } from '../input/input-box.js';
import { ensureNotBlocked } from '../page/blockers.js';
import { plainText } from '../plain-text.js';
import { alikeGroupOf } from './alike.js';
import { decide, type Choice, type DecideOptions } from './decide.js';
import type { LensClick } from './hunk-lenses.js';
import { nearest } from './hunk-lines.js';
import { RepeatGuard } from './repeat-guard.js';
import { idsOf, isSameFile, type ReviewFile, type ReviewFileKey } from './review-file.js';
import { placeOf } from './documents/review-uris.js';
import type { Review } from './review.js';
import { selectedLines } from './selected-lines.js';

/** What a key or a command decides: the hunk at the cursor or the selected lines, all hunks like it, or its file. */
export type Extent = 'hunk' | 'alike' | 'file';

/** The user's decisions in a diff, each followed by a move to the next hunk. */
export class ReviewActions {
  /** Shared with the tree, since a held key follows the focus between the tree and the diff. */
  readonly repeats = new RepeatGuard();

  constructor(
    private readonly chats: Chats,
    private readonly input: InputBox,
    private readonly review: Review,
  ) {}

  /** A click leaves the cursor alone, unless it finishes the file in front. */
  async decideClicked(click: LensClick): Promise<void> {
    const { runId, choice, ids, lines, isVisible } = click;
    const chat = await this.chats.find(runId);
    if (!chat) return;
    if (choice === 'redo') {
      const message = chat.files.find(click)?.isCells
        ? vscode.l10n.t('I have edited a cell of {0}. Redo your change there on top of my edit.', click.path)
        : vscode.l10n.t(
            'I have edited {0} near line {1}. Redo your change there on top of my edit.',
            click.path,
            click.line,
          );
      if (ensureNotBlocked()) await this.rejectAndSay(chat, click, ids, message);
    } else await this.repeats.click(() => this.decideIn(chat, click, choice, ids, { isVisible, lines }));
  }

  /** A title button passes its diff's `uri`. A hunk that may be off the screen is only shown. */
  async decideAtCursor(choice: Choice, extent: Extent, uri?: vscode.Uri): Promise<void> {
    const decideOrShow = async (isEarly = false): Promise<void> => {
      const { active } = this.review.tabs;
      if (active && !active.hasCursor) return this.decideWithoutCursor(active.runId, active, choice, extent);
      const view = await this.review.inView(uri);
      if (!view) return this.review.isInFront ? this.review.showNext() : undefined;
      const { editor, chat, file, hunks } = view;
      const selected = extent === 'hunk' ? selectedLines(view, editor.selection) : undefined;
      const hunk = selected?.hunks[0] ?? nearest(hunks, editor.selection.active.line);
      if (!hunk) return;
      const index = hunks.indexOf(hunk);
      const isInSight = this.review.isInSight(view, hunk);
      if (!isInSight && !selected && (extent !== 'file' || !this.review.tabs.active))
        return this.review.show(chat, file, index);
      if (isEarly && (extent !== 'hunk' || hunk.conflict || chat.verdicts.warningsOn([hunk.id]).length > 0)) return;

      const alike = extent === 'alike' ? alikeGroupOf(chat, hunk.id)?.members.map((member) => member.hunk) : undefined;
      const ids = idsOf([{ hunks: extent === 'file' ? hunks : (alike ?? selected?.hunks ?? [hunk]) }]);
      const options = { isVisible: isInSight && ids.length === 1, lines: selected?.lines };
      const above = hunks.slice(0, index).filter(({ id }) => !ids.includes(id));
      await this.decideIn(chat, file, choice, ids, options, above.length);
    };
    await (uri ? this.repeats.click(() => decideOrShow()) : this.repeats.press(`${choice} ${extent}`, decideOrShow));
  }

  /** Rejects the hunk at the cursor, once the user has said why in a box that names it. */
  async rejectWithComment(uri?: vscode.Uri): Promise<void> {
    const view = await this.review.inView(uri);
    const hunk = view && nearest(view.hunks, view.editor.selection.active.line);
    if (!view || !hunk || !ensureNotBlocked()) return;
    const { chat, file } = view;
    if (!this.review.isInSight(view, hunk)) await this.review.show(chat, file, view.hunks.indexOf(hunk));
    const line = hunk.base.start + 1;
    const title = vscode.l10n.t('Reject the hunk at {0}:{1}', plainText(file.path), line);
    const placeHolder = vscode.l10n.t('What should Tiller do instead?');
    const comment = (await vscode.window.showInputBox({ title, placeHolder, ignoreFocusOut: true }))?.trim();
    if (!comment) return;
    const message = vscode.l10n.t('I rejected your change at {0}:{1}. {2}', file.path, line, comment);
    await this.rejectAndSay(chat, file, [hunk.id], message, comment);
  }

  /** Shows what came back, since the user's next key is meant for that hunk. */
  async undo(): Promise<void> {
    const chat = await this.chats.find();
    if (!chat) return void vscode.window.showInformationMessage(vscode.l10n.t('There is no decision to undo.'));
    await this.repeats.press('undo', async () => {
      const before = new Set(chat.files.list.flatMap((file) => idsOf([file]).map((id) => `${file.layer} ${id}`)));
      const indexIn = ({ layer, hunks }: ReviewFile): number =>
        hunks.findIndex(({ id }) => !before.has(`${layer} ${id}`));
      await chat.session.changes.undo().finally(() => chat.files.refresh());
      const file = chat.files.list.find((one) => indexIn(one) >= 0);
      if (file) await this.review.show(chat, file, indexIn(file));
    });
  }

  /** The editor's own diff of a notebook or an image is decided whole. A key for one hunk opens the cells. */
  private async decideWithoutCursor(runId: string, key: ReviewFileKey, choice: Choice, extent: Extent): Promise<void> {
    const chat = await this.chats.find(runId);
    const file = chat?.files.find(key);
    if (!chat || !file) return;
    if (extent === 'file' || file.hunks.length === 1) await this.decideIn(chat, file, choice, idsOf([file]));
    else await this.review.open(chat, file);
  }

  /** The message steers the run or starts one. The rejection carries the lines. */
  private async rejectAndSay(
    chat: Chat,
    file: ReviewFileKey,
    ids: string[],
    message: string,
    comment?: string,
  ): Promise<void> {
    await this.decideIn(chat, file, 'reject', ids, { comment }).catch((error: unknown) => {
      this.input.giveBack(message, chat.session.runId);
      throw error;
    });
    void this.input.outbox.send(chat, message, () => chat.send(message));
  }

  /** `passed` counts the hunks that stay above the cursor. With it, the cursor goes on to the next. */
  private decideIn(
    chat: Chat,
    key: ReviewFileKey,
    choice: Choice,
    ids: string[],
    options: DecideOptions = {},
    passed?: number,
  ): Promise<void> {
    const { review } = this;
    const isInFront =
      review.isInFront && isSameFile(review.tabs.active ?? placeOf(vscode.window.activeTextEditor?.document.uri), key);
    const before = chat.files.find(key);
    return review.tabs.whileMovingOn(async () => {
      if (!(await decide(chat, key.layer, choice, ids, options)) || !isInFront) return;
      // A file whose move is rejected keeps its other hunks at its old path.
      const file = chat.files.find(key) ?? chat.files.find({ layer: key.layer, path: before?.from ?? key.path });
      if (!file) return review.showNext(key);
      if (passed === undefined) return isSameFile(file, key) ? undefined : review.show(chat, file, 0);
      await (passed < file.hunks.length ? review.show(chat, file, passed) : review.showNext(key));
    });
  }
}
