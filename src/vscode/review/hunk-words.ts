// The words for a hunk, which its lens, its hover and its row share.
import * as vscode from 'vscode';
import { indexRawLines, type IndexedLines } from '../../draft/changes/diff/indexed-lines.js';
import { canDiff } from '../../draft/changes/file-change.js';
import type { ReviewHunk } from '../../draft/review/hunk-view.js';
import type { ChangeLayer, LineRange } from '../../protocol/events/changes.js';
import { shortFolders } from '../../protocol/short-folders.js';
import type { Chat } from '../chat/chat.js';
import { plainText } from '../plain-text.js';
import type { Choice } from './decide.js';
import type { Position } from './progress.js';
import type { ReviewFile } from './review-file.js';

/** What fits in a lens beside the choices. */
const MAX_PATH_CHARACTERS = 28;

/** 'redo' rejects a hunk, and asks the model to make its change again. */
export type HunkChoice = Choice | 'redo';

export function choicesFor(
  chat: Chat,
  layer: ChangeLayer,
  { id, conflict, scope }: ReviewHunk,
): [HunkChoice, string][] {
  if (layer === 'trial') {
    return [
      ['accept', withIcon('check', vscode.l10n.t('Keep'))],
      conflict
        ? ['overwrite', vscode.l10n.t('Revert, and Move My Edit to the Draft')]
        : ['reject', withIcon('close', vscode.l10n.t('Revert'))],
    ];
  }
  if (conflict) {
    const sides: [HunkChoice, string][] = [
      ['reject', vscode.l10n.t('Keep Mine')],
      ['overwrite', vscode.l10n.t("Take Tiller's")],
    ];
    return scope === 'move' ? sides : [...sides, ['redo', vscode.l10n.t('Ask Tiller to Redo')]];
  }
  const isFlagged = chat.verdicts.warningsOn([id]).length > 0;
  return [
    ['accept', withIcon('check', isFlagged ? vscode.l10n.t('Accept Anyway') : vscode.l10n.t('Accept'))],
    ['reject', withIcon('close', vscode.l10n.t('Reject'))],
  ];
}

/** What the verdict says of a hunk. */
export function findingOn({ verdicts }: Chat, { id }: ReviewHunk): string | undefined {
  const [warning] = verdicts.warningsOn([id]);
  if (warning) return withIcon('warning', plainText(warning.message));
  if (verdicts.notesOn([id]).length > 0) return withIcon('info', vscode.l10n.t('Changed along with the code'));
  const need = verdicts.needOf([id]);
  if (need === 'needed') return withIcon('target', vscode.l10n.t('Needed for the pass'));
  return need && vscode.l10n.t('Not needed for the pass');
}

/** Words for what the diff editor's colours do not show. */
export function remarksFor({ kind, from = '', base, draft }: ReviewFile): (hunk: ReviewHunk) => string | undefined {
  const [baseLines, draftLines] =
    base && draft && canDiff(base, draft) ? [indexRawLines(base.bytes), indexRawLines(draft.bytes)] : [];
  const withoutSpaces = (lines: IndexedLines | undefined, { start, end }: LineRange): string =>
    lines?.textOf(start, end).replace(/[ \t\r\n\0]/g, '') ?? '';
  return (hunk) => {
    const { scope, conflict } = hunk;
    if (scope === 'move')
      return conflict
        ? withIcon('warning', vscode.l10n.t('You renamed it too, to {0}', plainText(from)))
        : vscode.l10n.t('Renamed from {0}', plainText(shortFolders([from], MAX_PATH_CHARACTERS).get(from) ?? from));
    if (conflict) return withIcon('warning', vscode.l10n.t('You changed this too'));
    if (scope === 'notebook') return vscode.l10n.t("The notebook's metadata or JSON layout");
    if (kind === 'added')
      return draft?.type === 'executable' ? vscode.l10n.t('New executable file') : vscode.l10n.t('New file');
    if (kind === 'deleted') return vscode.l10n.t('Deletes the file');
    if (scope === 'mode' || (base && draft?.bytes.equals(base.bytes))) {
      return draft?.type === 'executable'
        ? vscode.l10n.t('Makes the file executable')
        : vscode.l10n.t('Makes the file not executable');
    }
    if (scope === 'file') return vscode.l10n.t('Replaces the whole file');
    return withoutSpaces(baseLines, hunk.base) === withoutSpaces(draftLines, hunk.draft)
      ? vscode.l10n.t('Only whitespace changes')
      : undefined;
  };
}

export function positionText({ hunk, hunks, file, files }: Position): string {
  return files > 1
    ? vscode.l10n.t('Hunk {0} of {1}, file {2} of {3}', hunk, hunks, file, files)
    : vscode.l10n.t('Hunk {0} of {1}', hunk, hunks);
}

/** The decision that Undo would take back. */
export function describeDecision({ session }: Chat): string | undefined {
  const { decision, paths = [] } = session.changes.undoable() ?? {};
  const where = paths.length === 1 ? (paths[0]?.split('/').at(-1) ?? '') : vscode.l10n.t('{0} files', paths.length);
  switch (decision) {
    case 'accept':
      return vscode.l10n.t('Accepted in {0}', where);
    case 'reject':
      return vscode.l10n.t('Rejected in {0}', where);
    case 'try':
      return vscode.l10n.t('Tried in {0}', where);
    case 'keep':
      return vscode.l10n.t('Kept in {0}', where);
    case 'take-back':
      return vscode.l10n.t('Reverted in {0}', where);
    default:
      return undefined;
  }
}

/** A lens drops an ordinary space after an icon. */
export function withIcon(icon: string, text: string): string {
  return `$(${icon})\u00a0${text}`;
}
