import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import type { Chats } from '../../chat/chats.js';
import { Disposables } from '../../disposables.js';
import { decide } from '../decide.js';
import type { OpenOptions } from '../diff-tabs.js';
import { hunksToReview } from '../hunk-count.js';
import type { RepeatGuard } from '../repeat-guard.js';
import { idsOf } from '../review-file.js';
import type { Review } from '../review.js';
import { hunkShownBy, idOf, idsIn, itemFor, rowsBelow, topRows, type ChangeRow } from './rows.js';

/** The files and hunks of the chat in front, with what its verdict says of each. */
export class ChangesTree extends Disposables implements vscode.TreeDataProvider<ChangeRow> {
  private readonly changed = this.own(new vscode.EventEmitter<undefined>());
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = this.own(vscode.window.createTreeView('tiller.changes', { treeDataProvider: this }));
  /** Rows are shown and decided by key one at a time, in the order of the user's keys. */
  private readonly lock = new Mutex();
  private lastAsked: ChangeRow | undefined;

  constructor(
    private readonly chats: Chats,
    private readonly review: Review,
    private readonly repeats: RepeatGuard,
  ) {
    super();
    for (const event of [chats.onDidChangeFiles, chats.onDidChangeVerdict]) this.own(event(() => this.refresh()));
    this.own(this.view.onDidChangeVisibility(() => this.layOut()));
  }

  async getChildren(parent?: ChangeRow): Promise<ChangeRow[]> {
    const chat = await this.chats.find(parent?.runId);
    if (!chat) return [];
    return parent ? rowsBelow(chat, parent) : topRows(chat);
  }

  getParent({ hunk, ...parent }: ChangeRow): ChangeRow | undefined {
    return hunk && parent;
  }

  getTreeItem(row: ChangeRow): vscode.TreeItem {
    return itemFor(row, this.chats.open.get(row.runId));
  }

  /** Opens the group that has this hunk. */
  async showAlike(id: string): Promise<void> {
    if (!this.view.visible) {
      // A hidden tree keeps its old rows. `reveal` waits for new ones only if they are asked for while the tree is shown.
      await vscode.commands.executeCommand('tiller.changes.focus', { preserveFocus: true });
      this.layOut();
      this.changed.fire(undefined);
    }
    const row = (await this.getChildren()).find((one) => one.group && idsIn(one).includes(id));
    if (row) await this.view.reveal(row, { expand: true, focus: true });
  }

  /** Shows a row's diff, and leaves the keys to the tree. With no row, it selects the focused one, which shows it. */
  async show(row?: ChangeRow): Promise<void> {
    if (!row) {
      await this.selectFocused();
      return;
    }
    this.lastAsked = row;
    // An arrow key that is held passes rows faster than their diffs open.
    await this.lock.runExclusive(async () => {
      if (this.lastAsked === row) await this.open(row, { preserveFocus: true });
    });
  }

  /** Takes the cursor into the diff of the focused row. */
  async enter(): Promise<void> {
    const row = await this.selectFocused();
    if (row) await this.lock.runExclusive(() => this.open(row));
  }

  /** A button passes its row. A key decides the focused row if that is selected and shown, and else shows it. */
  async decide(choice: 'accept' | 'reject', clicked?: ChangeRow): Promise<void> {
    if (clicked) return this.repeats.click(() => this.decideRow(choice, clicked));
    await this.repeats.press(`${choice} hunk`, () =>
      this.lock.runExclusive(async () => {
        const [selected] = this.view.selection;
        const isShown = selected && (await this.review.shows(selected.change, hunkShownBy(selected)?.id));
        const focused = await this.selectFocused();
        if (!isShown || !focused || idOf(focused) !== idOf(selected)) return;
        const next = await this.rowAfter(selected);
        await this.decideRow(choice, selected);
        await this.moveOn(selected, next);
      }),
    );
  }

  /** The stable API tells only the selection, which some keys leave behind when they move the focus. */
  private async selectFocused(): Promise<ChangeRow | undefined> {
    await vscode.commands.executeCommand('list.selectAndPreserveFocus');
    return this.view.selection[0];
  }

  /** The next hunk of the same file, else its previous one, else a neighbouring file. */
  private async rowAfter(row: ChangeRow): Promise<ChangeRow | undefined> {
    const parent = this.getParent(row);
    const siblings = await this.getChildren(parent);
    const index = siblings.findIndex((other) => idOf(other) === idOf(row));
    return siblings[index + 1] ?? siblings[index - 1] ?? (parent && this.rowAfter(parent));
  }

  /** The tree loses its focus with the row that was decided, and the next key would start from the top. */
  private async moveOn(decided: ChangeRow, next: ChangeRow | undefined): Promise<void> {
    const chat = await this.chats.find(decided.runId);
    const pending = idsOf(chat?.files.list ?? []);
    const isPending = (row: ChangeRow): boolean => idsIn(row).some((id) => pending.includes(id));
    if (!next || isPending(decided) || !isPending(next)) return;
    await this.view.reveal(next, { select: true, focus: true });
    await this.open(next, { preserveFocus: true });
  }

  private async open(row: ChangeRow, options?: OpenOptions): Promise<void> {
    const { runId, change } = row;
    const hunk = hunkShownBy(row);
    const chat = await this.chats.find(runId);
    const index = chat?.files.find(change)?.hunks.findIndex(({ id }) => !hunk || id === hunk.id) ?? -1;
    if (chat && index >= 0) await this.review.open(chat, change, index, options);
  }

  private async decideRow(choice: 'accept' | 'reject', row: ChangeRow): Promise<void> {
    const chat = await this.chats.find(row.runId);
    if (chat) await decide(chat, row.change.layer, choice, idsIn(row));
  }

  /** The editor gives a tree no height in its first two seconds on the screen, unless its message is set. */
  private layOut(): void {
    this.view.message = '';
  }

  private refresh(): void {
    const chat = this.chats.current;
    const hunks = chat?.hunkCount ?? 0;
    const verdict = hunks > 0 ? chat?.verdicts.latest : undefined;
    const result = verdict && (verdict.stale ? vscode.l10n.t('Stale') : verdict.summary);
    this.view.description = [result, chat?.title].filter(Boolean).join(' · ');
    this.view.badge = hunks > 0 ? { value: hunks, tooltip: hunksToReview(hunks) } : undefined;
    const hasChanges = hunks > 0 || Boolean(chat?.state.pendingWork.accepts);
    void vscode.commands.executeCommand('setContext', 'tiller.hasChanges', hasChanges);
    this.changed.fire(undefined);
  }
}
