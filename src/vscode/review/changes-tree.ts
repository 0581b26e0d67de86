import path from 'node:path';
import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import { splitLines } from '../../draft/changes/lines.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { Disposables } from '../disposables.js';
import { plainText } from '../plain-text.js';
import { decide } from './decide.js';
import type { OpenOptions } from './diff-tabs.js';
import { hunksToReview } from './hunk-count.js';
import { textsOf } from './review-documents.js';
import { idsOf, type ReviewFile, type ReviewHunk } from './review-file.js';
import type { Review } from './review.js';

/** A file, or one of its hunks with its first changed line. It holds the ids that were shown, and decides no others. */
export interface ChangeRow {
  runId: string;
  change: ReviewFile;
  hunk?: { of: ReviewHunk; excerpt: string };
}

type Badge = [icon: vscode.ThemeIcon, words: string];

const MAX_EXCERPT_CHARACTERS = 80;
/** The editor asks for the hunks of every open row at once. */
const MAX_FILES_EXPANDED = 20;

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
  ) {
    super();
    for (const event of [chats.onDidChangeFiles, chats.onDidChangeVerdict]) this.own(event(() => this.refresh()));
  }

  async getChildren(parent?: ChangeRow): Promise<ChangeRow[]> {
    const chat = await this.chats.find(parent?.runId);
    if (!chat || parent?.hunk) return [];
    if (!parent) return chat.files.list.map((change) => ({ runId: chat.session.runId, change }));
    const file = await chat.files.open(parent.change);
    if (!file) return [];
    const [base = [], draft = []] = (await textsOf(chat, file)).map((text) => splitLines(text));
    return file.hunks.map((hunk) => {
      const lines = [...draft.slice(hunk.draft.start, hunk.draft.end), ...base.slice(hunk.base.start, hunk.base.end)];
      const firstLine = lines.find((line) => line.trim()) ?? '';
      const excerpt = firstLine.trim().slice(0, MAX_EXCERPT_CHARACTERS).toWellFormed();
      return { ...parent, hunk: { of: hunk, excerpt } };
    });
  }

  getParent({ hunk, ...file }: ChangeRow): ChangeRow | undefined {
    return hunk && file;
  }

  getTreeItem(row: ChangeRow): vscode.TreeItem {
    const { runId, change, hunk } = row;
    const chat = this.chats.open.get(runId);
    const [icon, badge] = (chat && badgeFor(hunk ? [hunk.of] : change.hunks, chat)) ?? [];
    const label = hunk ? placeOf(hunk.of) : path.posix.basename(change.path);
    const folder = change.from ? `← ${change.from}` : path.posix.dirname(change.path).replace(/^\.$/, '');
    const trial = change.layer === 'trial' && vscode.l10n.t('applied temporarily');
    const details = hunk ? [badge, hunk.excerpt] : [badge, trial, folder, `+${change.added} −${change.removed}`];
    const description = details.filter(Boolean).join(' · ');
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    return Object.assign(new vscode.TreeItem(plainText(label)), {
      id: idOf(row),
      description: plainText(description),
      tooltip: [change.path, ...(chat?.verdicts.flagsOn(idsIn(row)).map(({ message }) => message) ?? [])].join('\n'),
      accessibilityInformation: { label: `${hunk ? `${change.path} ` : ''}${label}, ${description}` },
      iconPath:
        icon ??
        new vscode.ThemeIcon(hunk ? 'circle-small' : `diff-${change.kind === 'deleted' ? 'removed' : change.kind}`),
      collapsibleState: hunk ? None : (chat?.files.list.length ?? 0) > MAX_FILES_EXPANDED ? Collapsed : Expanded,
      contextValue: change.layer,
      command: { title: label, command: 'tiller.showChange', arguments: [row] },
    });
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
    const { repeats } = this.review;
    if (clicked) return repeats.unlessRepeated(() => this.decideRow(choice, clicked));
    const [selected] = this.view.selection;
    await repeats.unlessRepeatedOrBusy(() =>
      this.lock.runExclusive(async () => {
        const isShown = selected && (await this.review.shows(selected.change, selected.hunk?.of.ids[0]));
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

  private async open({ runId, change, hunk }: ChangeRow, options?: OpenOptions): Promise<void> {
    const chat = await this.chats.find(runId);
    const index = chat?.files.find(change)?.hunks.findIndex(({ ids }) => !hunk || ids[0] === hunk.of.ids[0]) ?? -1;
    if (chat && index >= 0) await this.review.open(chat, change, index, options);
  }

  private async decideRow(choice: 'accept' | 'reject', row: ChangeRow): Promise<void> {
    const chat = await this.chats.find(row.runId);
    if (chat) await decide(chat, row.change.layer, choice, idsIn(row));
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

function idOf({ runId, change, hunk }: ChangeRow): string {
  return JSON.stringify([runId, change.layer, change.path, hunk?.of.ids]);
}

function idsIn({ change, hunk }: ChangeRow): string[] {
  return hunk?.of.ids ?? idsOf([change]);
}

function placeOf({ scope, draft: { start, end } }: ReviewHunk): string {
  if (scope !== 'lines') return scope === 'file' ? vscode.l10n.t('Whole file') : vscode.l10n.t('Executable bit');
  return end - start > 1 ? vscode.l10n.t('Lines {0}–{1}', start + 1, end) : vscode.l10n.t('Line {0}', start + 1);
}

function badgeFor(hunks: ReviewHunk[], { verdicts }: Chat): Badge | undefined {
  const ids = idsOf([{ hunks }]);
  const icon = (name: string, colour: string): vscode.ThemeIcon =>
    new vscode.ThemeIcon(name, new vscode.ThemeColor(colour));
  const warning = icon('warning', 'list.warningForeground');
  const { need } = verdicts;
  if (hunks.some(({ conflict }) => conflict)) return [warning, vscode.l10n.t('conflict')];
  if (verdicts.warningsOn(ids).length > 0) return [warning, vscode.l10n.t('flagged')];
  if (verdicts.notesOn(ids).length > 0) return [icon('info', 'descriptionForeground'), vscode.l10n.t('note')];
  if (ids.some((id) => need?.needed.includes(id)))
    return [icon('target', 'testing.iconPassed'), vscode.l10n.t('needed')];
  return ids.every((id) => need?.spare.includes(id))
    ? [icon('circle-slash', 'descriptionForeground'), vscode.l10n.t('not needed')]
    : undefined;
}
