// The rows of the Changes tree.
import path from 'node:path';
import * as vscode from 'vscode';
import type { ReviewHunk } from '../../../draft/review/hunk-view.js';
import { shortFolders } from '../../../protocol/short-folders.js';
import type { Chat } from '../../chat/chat.js';
import { plainText } from '../../plain-text.js';
import { alikeGroupOf, alikeGroupsOf, type Group } from '../alike.js';
import { hunkDiffs } from '../hunk-diff.js';
import { idsOf, type ReviewFile } from '../review-file.js';

/** It holds the ids that were shown, and decides no others. A group's `change` is the file of its first hunk. */
export interface ChangeRow {
  runId: string;
  change: ReviewFile;
  /** Shortened: a file's folder or the path that it was moved from, or the file of a group's hunk. */
  place?: string | undefined;
  /** On the row of a group, and on the rows of its hunks. */
  group?: Group;
  /** With its first changed line. */
  hunk?: { of: ReviewHunk; excerpt: string };
}

type Badge = [icon: vscode.ThemeIcon, words: string];

const MAX_EXCERPT_CHARACTERS = 80;
/** What fits beside a file's name in a sidebar of the usual width. */
const MAX_FOLDER_CHARACTERS = 22;
/** The editor asks for the hunks of every open row at once. */
const MAX_FILES_EXPANDED = 20;

/** The groups of alike hunks, and then the files that have any other hunk. */
export function topRows(chat: Chat): ChangeRow[] {
  const { runId } = chat.session;
  const groups = alikeGroupsOf(chat).flatMap((group) =>
    group.members[0] ? { runId, group, change: group.members[0].file } : [],
  );
  const files = chat.files.list.filter(({ hunks }) => hunks.some(({ id }) => !alikeGroupOf(chat, id)));
  const placeOfFile = ({ from, path: file }: ReviewFile): string =>
    from ?? path.posix.dirname(file).replace(/^\.$/, '');
  const places = shortFolders(files.map(placeOfFile), MAX_FOLDER_CHARACTERS);
  return [...groups, ...files.map((change) => ({ runId, change, place: places.get(placeOfFile(change)) }))];
}

export async function rowsBelow(chat: Chat, parent: ChangeRow): Promise<ChangeRow[]> {
  if (parent.hunk) return [];
  const file = parent.group ? undefined : await chat.files.open(parent.change);
  const members = parent.group?.members ?? file?.hunks.map((hunk) => ({ file, hunk })) ?? [];
  const diffs = new Map<ReviewFile, (hunk: ReviewHunk) => string[]>();
  const rows: ChangeRow[] = [];
  const names = shortFolders(
    members.map((member) => member.file.path),
    0,
  );
  for (const { file: change, hunk } of members) {
    const diffOf = diffs.get(change) ?? (await hunkDiffs(chat, change));
    diffs.set(change, diffOf);
    const lines = diffOf(hunk).filter(
      (line) => line.slice(1).trim() && !(hunk.scope === 'cell' && line.startsWith('# %%', 1)),
    );
    const first = lines.find((line) => line.startsWith('+')) ?? lines[0] ?? '';
    const excerpt = first.slice(1).trim().slice(0, MAX_EXCERPT_CHARACTERS).toWellFormed();
    rows.push({ ...parent, change, place: names.get(change.path)?.replace(/^…\//, ''), hunk: { of: hunk, excerpt } });
  }
  return rows;
}

export function itemFor(row: ChangeRow, chat: Chat | undefined): vscode.TreeItem {
  const { change, hunk, group } = row;
  const [icon, badge] = (chat && badgeFor(hunksIn(row), chat)) ?? [];
  const [label, ...details] = wordsFor(row);
  const description = [badge, ...details].filter(Boolean).join(' · ');
  const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  const flags = chat?.verdicts.flagsOn(idsIn(row)).map(({ message }) => message) ?? [];
  const kind = change.kind === 'deleted' ? 'removed' : change.kind;
  return Object.assign(new vscode.TreeItem(plainText(label)), {
    id: idOf(row),
    description: plainText(description),
    tooltip: [group && !hunk ? label : [change.from, change.path].filter(Boolean).join(' → '), ...flags].join('\n'),
    accessibilityInformation: { label: `${hunk && !group ? `${change.path} ` : ''}${label}, ${description}` },
    iconPath: icon ?? new vscode.ThemeIcon(hunk ? 'circle-small' : group ? 'layers' : `diff-${kind}`),
    collapsibleState: hunk ? None : group || (chat?.files.list.length ?? 0) > MAX_FILES_EXPANDED ? Collapsed : Expanded,
    contextValue: change.layer,
    command: { title: label, command: 'tiller.showChange', arguments: [row] },
  });
}

export function idOf({ runId, change, hunk, group }: ChangeRow): string {
  return JSON.stringify([runId, change.layer, group ? [group.key] : change.path, hunk?.of.id]);
}

export function idsIn(row: ChangeRow): string[] {
  return idsOf([{ hunks: hunksIn(row) }]);
}

/** The hunk that a row shows. Undefined for a file. */
export function hunkShownBy({ hunk, group }: ChangeRow): ReviewHunk | undefined {
  return hunk?.of ?? group?.members[0]?.hunk;
}

function hunksIn({ change, hunk, group }: ChangeRow): ReviewHunk[] {
  return hunk ? [hunk.of] : (group?.members.map((member) => member.hunk) ?? change.hunks);
}

/** The label, and the parts of the description. */
function wordsFor({ change, hunk, group, place = '' }: ChangeRow): [string, ...(string | false)[]] {
  const name = path.posix.basename(change.path);
  if (hunk) return [group ? `${place}:${hunk.of.draft.start + 1}` : nameOf(hunk.of), hunk.excerpt];
  if (group) {
    const files = new Set(group.members.map(({ file }) => file.path)).size;
    const { length } = group.members;
    return [`${length}× ${group.label}`, files === 1 ? name : vscode.l10n.t('{0} files', files)];
  }
  return [
    name,
    change.layer === 'trial' && vscode.l10n.t('applied temporarily'),
    change.from ? `← ${place}` : place,
    change.added + change.removed > 0 && `+${change.added} −${change.removed}`,
  ];
}

function nameOf({ scope, cell = 0, draft: { start, end } }: ReviewHunk): string {
  switch (scope) {
    case 'lines':
      return end - start > 1 ? vscode.l10n.t('Lines {0}–{1}', start + 1, end) : vscode.l10n.t('Line {0}', start + 1);
    case 'cell':
      return vscode.l10n.t('Cell {0}', cell);
    case 'notebook':
      return vscode.l10n.t('Metadata');
    case 'move':
      return vscode.l10n.t('New path');
    case 'mode':
      return vscode.l10n.t('Executable bit');
    case 'file':
      return vscode.l10n.t('Whole file');
  }
}

function badgeFor(hunks: ReviewHunk[], { verdicts }: Chat): Badge | undefined {
  const ids = idsOf([{ hunks }]);
  const icon = (name: string, colour: string): vscode.ThemeIcon =>
    new vscode.ThemeIcon(name, new vscode.ThemeColor(colour));
  const warning = icon('warning', 'list.warningForeground');
  if (hunks.some(({ conflict }) => conflict)) return [warning, vscode.l10n.t('conflict')];
  if (verdicts.warningsOn(ids).length > 0) return [warning, vscode.l10n.t('flagged')];
  if (verdicts.notesOn(ids).length > 0) return [icon('info', 'descriptionForeground'), vscode.l10n.t('note')];
  const need = verdicts.needOf(ids);
  if (need === 'needed') return [icon('target', 'testing.iconPassed'), vscode.l10n.t('needed')];
  return need && [icon('circle-slash', 'descriptionForeground'), vscode.l10n.t('not needed')];
}
