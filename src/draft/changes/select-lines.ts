// Decides some lines of a hunk, by cutting the hunk at the edges of a selection.
import * as l10n from '@vscode/l10n';
import { Refusal } from '../../base/errors.js';
import { derivedId, type LineRange } from '../../protocol/events/changes.js';
import { alignLines, type Row } from './diff/align-lines.js';
import {
  acceptHunks,
  assemble,
  canDiff,
  idsOf,
  newId,
  rejectHunks,
  takeApart,
  wholeFileChange,
  type FileChange,
  type HunkEdit,
  type LineChange,
} from './file-change.js';
import { newlineOf, rawLines } from './lines.js';
import type { FileVersion } from './version.js';

/** Lines on one side of a diff. A changed line brings along its version on the other side. */
export interface LineSelection extends LineRange {
  side: 'base' | 'draft';
}

const BYTE_ORDER_MARK = /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)/;

/** Accepts or rejects the selected lines of these hunks. Throws if that takes cutting a hunk which cannot be cut. */
export function decideLines(
  change: FileChange,
  how: 'accept' | 'reject',
  ids: ReadonlySet<string>,
  selection: LineSelection,
): FileChange {
  const decide = how === 'accept' ? acceptHunks : rejectHunks;
  const parts = takeApart(change) ?? againstEmptyFile(change);
  if (!parts) {
    const { side, start, end } = selection;
    if (change.hunks.every((hunk) => start <= hunk[side].start && hunk[side].end <= end)) return decide(change, ids);
    throw new Refusal(l10n.t('This change to {0} can only be decided whole.', change.path));
  }

  const baseLines = rawLines(parts.base.bytes);
  const newline = newlineOf((change.draft ?? parts.base).bytes) ?? '\n';
  const hunks = new Map(change.hunks.map((hunk) => [hunk.id, hunk]));
  const chosen = new Set<string>();
  const edits = parts.edits.flatMap((edit): HunkEdit[] => {
    const hunk = hunks.get(edit.id);
    if (!hunk || !ids.has(edit.id)) return [edit];
    const { side } = selection;
    const rows = rowsOf(baseLines.slice(edit.start, edit.end), edit.lines, newline);
    const isSelected = ({ [side]: { start, end } }: Row): boolean =>
      Math.max(hunk[side].start + start, selection.start) < Math.min(hunk[side].start + end, selection.end);
    if (rows.every((row) => isSelected(row) || row[side].start === row[side].end)) {
      chosen.add(edit.id);
      return [edit];
    }
    const first = rows.findIndex(isSelected);
    if (first < 0) return [edit];
    const end = rows.findLastIndex(isSelected) + 1;
    const selected = pieceOf(edit, rows.slice(first, end));
    chosen.add(selected.id);
    const around = (some: Row[]): HunkEdit[] => (some.length > 0 ? [pieceOf(edit, some)] : []);
    return [...around(rows.slice(0, first)), selected, ...around(rows.slice(end))];
  });
  const isChange = ({ start, end, lines }: HunkEdit): boolean =>
    lines.join('') !== baseLines.slice(start, end).join('');
  const after = withPiecesJoined(decide(assemble({ ...parts, edits: edits.filter(isChange) }), chosen), change);
  return change.base && change.draft ? after : withoutEmptyFile(change, after);
}

/** The pieces above and below a decided one become one hunk again if no line is left between them. */
function withPiecesJoined(after: FileChange, before: FileChange): FileChange {
  const parts = takeApart(after);
  if (!parts) return after;
  const uncut = idsOf(before.hunks);
  const edits: HunkEdit[] = [];
  for (const edit of parts.edits) {
    const last = edits.at(-1);
    if (last?.end !== edit.start || uncut.has(last.id) || uncut.has(edit.id)) edits.push(edit);
    else {
      const id = derivedId(newId(), [last.id, edit.id]);
      const conflict = last.conflict ?? edit.conflict;
      edits.splice(-1, 1, { id, conflict, start: last.start, end: edit.end, lines: [...last.lines, ...edit.lines] });
    }
  }
  return assemble({ ...parts, edits });
}

/** A new or deleted file, as lines that are added to an empty file or leave one behind. */
function againstEmptyFile({ path, base, draft, hunks: [hunk] }: FileChange): LineChange | undefined {
  const only = base && draft ? undefined : (base ?? draft);
  if (!only || !hunk || !canDiff(only, only) || newlineOf(only.bytes) !== '\n') return undefined;
  const edit = { id: hunk.id, conflict: hunk.conflict, ...hunk.base, lines: draft ? rawLines(draft.bytes) : [] };
  return { path, base: base ?? { ...only, bytes: Buffer.alloc(0) }, edits: [edit], mode: undefined };
}

/** A side of such a change that has no lines is no file. */
function withoutEmptyFile(before: FileChange, after: FileChange): FileChange {
  const permissions = (before.base ?? before.draft)?.permissions;
  const fileOf = (side: FileVersion | undefined): FileVersion | undefined =>
    side?.bytes.length ? { ...side, permissions } : undefined;
  const [base, draft] = [fileOf(after.base), fileOf(after.draft)];
  return base && draft
    ? { ...after, base, draft }
    : wholeFileChange(after.path, base, draft, after.hunks[0] ?? { id: newId() });
}

/** The rows that can be decided apart. A byte order mark must stay first, and a line without a line end last. */
function rowsOf(from: string[], to: string[], newline: string): Row[] {
  const rows = alignLines(from, to);
  const holds = (row: Row, test: (line: string) => boolean): boolean =>
    [...from.slice(row.base.start, row.base.end), ...to.slice(row.draft.start, row.draft.end)].some(test);
  const lastMarked = rows.findLastIndex((row) => holds(row, (line) => BYTE_ORDER_MARK.test(line)));
  if (lastMarked > 0) rows.unshift(joined(rows.splice(0, lastMarked + 1)));
  const firstOpen = rows.findIndex((row) => holds(row, (line) => !line.endsWith(newline)));
  if (firstOpen >= 0) rows.push(joined(rows.splice(firstOpen)));
  return rows;
}

function joined(rows: Row[]): Row {
  const span = (side: keyof Row): LineRange => ({
    start: rows[0]?.[side].start ?? 0,
    end: rows.at(-1)?.[side].end ?? 0,
  });
  return { base: span('base'), draft: span('draft') };
}

function pieceOf({ id, conflict, start, lines }: HunkEdit, rows: Row[]): HunkEdit {
  const { base, draft } = joined(rows);
  return {
    id: derivedId(newId(), [id]),
    conflict,
    start: start + base.start,
    end: start + base.end,
    lines: lines.slice(draft.start, draft.end),
  };
}
