import type * as vscode from 'vscode';
import type { LineSelection } from '../../draft/changes/select-lines.js';
import type { LineRange } from '../../protocol/events/changes.js';
import type { Shown, ShownHunk } from './documents/review-documents.js';

export interface SelectedLines {
  hunks: ShownHunk[];
  lines: LineSelection;
  /** Some of those hunks' lines are not selected. */
  isPartial: boolean;
}

/** The lines that a selection touches. Whole lines end at the start of the next. */
export function linesIn({ start, end, isEmpty }: vscode.Range): LineRange {
  return { start: start.line, end: end.character === 0 && !isEmpty ? end.line : end.line + 1 };
}

/** The changed lines in a selection. Undefined if it has none that can be decided apart from their hunks. */
export function selectedLines({ place, hunks: all }: Shown, selection: vscode.Range): SelectedLines | undefined {
  if (selection.isEmpty || place.form) return undefined;
  const { start, end } = linesIn(selection);
  const touched = all.filter(({ lines }) => Math.max(lines.start, start) < Math.min(lines.end, end));
  if (!touched[0]) return undefined;

  // An inline diff has a hunk's old lines above its new ones. A selection of only some old lines picks among those.
  const oldLines = ({ base }: ShownHunk): number => (place.side === 'inline' ? base.end - base.start : 0);
  const firstNew = touched[0].lines.start + oldLines(touched[0]);
  const isAmongOld = end <= firstNew || (start > touched[0].lines.start && start < firstNew);
  const side = place.side === 'base' || isAmongOld ? 'base' : 'draft';
  const reachesNew = (hunk: ShownHunk): boolean => end > hunk.lines.start + oldLines(hunk) || end >= hunk.lines.end;
  const hunks = isAmongOld ? [touched[0]] : touched.filter(reachesNew);
  const [first] = hunks;
  const last = hunks.at(-1);
  if (!first || !last) return undefined;
  const inFile = (line: number, hunk: ShownHunk): number =>
    hunk[side].start + line - hunk.lines.start - (side === 'draft' ? oldLines(hunk) : 0);
  // A lone carriage return makes two lines in the editor of one line in the file.
  const isCountedAlike = (hunk: ShownHunk): boolean =>
    hunk.lines.end - hunk.lines.start ===
    (place.side === 'inline' ? oldLines(hunk) + hunk.draft.end - hunk.draft.start : hunk[side].end - hunk[side].start);
  if (!hunks.every(isCountedAlike)) return undefined;
  const lines = { side, start: inFile(start, first), end: inFile(end, last) } as const;
  return { hunks, lines, isPartial: start > first.lines.start || end < last.lines.end };
}
