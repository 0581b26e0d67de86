// A notebook's change with one hunk for each cell. Deciding a cell replaces its JSON whole, so the file stays valid.
import { groupBy } from '../../base/group-by.js';
import { sha256 } from '../../base/hash.js';
import { derivedId, type LineRange } from '../../protocol/events/changes.js';
import { alignLines, type Row } from '../changes/diff/align-lines.js';
import { editsBetween } from '../changes/diff/line-diff.js';
import {
  changeBetween,
  hunksMeet,
  idsOf,
  inheritFromSameDraft,
  redraft,
  type FileChange,
  type Hunk,
} from '../changes/file-change.js';
import { growthOf, rawLines, shifted } from '../changes/lines.js';
import { fingerprint, isSameVersion, type FileVersion } from '../changes/version.js';
import type { HunkView, ReviewHunk } from '../review/hunk-view.js';
import { cellText, fieldsText } from './cell-text.js';
import { isNotebookPath, parseNotebook, withCells, type Notebook } from './notebook.js';

interface Side {
  version: FileVersion;
  notebook: Notebook;
  /** One text for each cell, and then one for the rest. */
  texts: string[];
  /** The line at which each text starts, and then the number of lines. */
  starts: number[];
}

type Sides = Record<'base' | 'draft', Side>;

/** Undefined unless both sides are notebooks. */
export function cellView(change: FileChange): HunkView<FileChange> | undefined {
  const [base, draft] = isNotebookPath(change.path) ? [change.base, change.draft].map(sideOf) : [];
  if (!base || !draft) return undefined;
  const sides = { base, draft };
  const rows = changedCells(sides);
  const overlapping = rows.map(overlapFinder(change.hunks, sides));
  const lines = (row: Row): Row => ({ base: linesOf(base, row.base), draft: linesOf(draft, row.draft) });

  const repeated = new Set([base, draft].flatMap(({ texts }) => repeatedIn(texts)));
  const hunks = rows.map((row, index): ReviewHunk => {
    const texts = (['base', 'draft'] as const).map((side) => sides[side].texts.slice(row[side].start, row[side].end));
    const isRepeated = texts.flat().some((text) => repeated.has(text));
    const content = JSON.stringify([texts, isRepeated && row]);
    return {
      ...identity(content, overlapping[index] ?? [], change),
      scope: 'cell',
      cell: row.draft.start + 1,
      ...lines(row),
    };
  });
  const takesDraftsCell = (): boolean => true;
  const hasRest = !isSameVersion(compose(sides, rows, 'base', takesDraftsCell), draft.version);
  if (hasRest) {
    const inCells = new Set(overlapping.flat());
    const rest = change.hunks.filter((hunk) => !inCells.has(hunk));
    const last = ({ texts }: Side): LineRange => ({ start: texts.length - 1, end: texts.length });
    const content = fingerprint(base.version) + fingerprint(draft.version);
    hunks.push({
      ...identity(content, rest, change),
      scope: 'notebook',
      ...lines({ base: last(base), draft: last(draft) }),
    });
  }

  function decide(how: 'accept' | 'reject', ids: ReadonlySet<string>): FileChange {
    const takesDraft = (index: number): boolean => ids.has(hunks[index]?.id ?? '') === (how === 'accept');
    const isAll = hunks.every(({ id }) => ids.has(id));
    const frame = hasRest && takesDraft(rows.length) ? 'draft' : 'base';
    const version = isAll ? change[how === 'accept' ? 'draft' : 'base'] : compose(sides, rows, frame, takesDraft);
    if (how === 'reject') return redraft(change, version);
    const rest = inheritFromSameDraft(changeBetween(change.path, version, change.draft), change);
    const kept = idsOf(change.hunks);
    const withSources = (hunk: Hunk): Hunk => {
      const sources = change.hunks.filter((old) => hunksMeet(hunk, old, 'draft')).map(({ id }) => id);
      return { ...hunk, id: derivedId(hunk.id, sources) };
    };
    return { ...rest, hunks: rest.hunks.map((hunk) => (kept.has(hunk.id) ? hunk : withSources(hunk))) };
  }
  return { base: shown(base, hasRest), draft: shown(draft, hasRest), isCells: true, hunks, decide };
}

/** A notebook's cells as text. Undefined if it is no notebook. */
export function cellsAsText(version: FileVersion): FileVersion | undefined {
  const side = sideOf(version);
  return side && shown(side, true);
}

function sideOf(version: FileVersion | undefined): Side | undefined {
  const notebook = version && parseNotebook(version);
  if (!notebook) return undefined;
  const texts = [...notebook.cells.map(cellText), fieldsText(notebook)];
  const starts = [0];
  for (const text of texts) starts.push((starts.at(-1) ?? 0) + text.split('\n').length - 1);
  return { version, notebook, texts, starts };
}

/** The byte order mark outranks whichever encoding the editor is set to. */
function shown({ texts }: Side, hasRest: boolean): FileVersion {
  const text = (hasRest ? texts : texts.slice(0, -1)).join('');
  return { type: 'file', bytes: Buffer.from(`\ufeff${text.replaceAll('\0', '␀')}`) };
}

function linesOf({ starts }: Side, { start, end }: LineRange): LineRange {
  return { start: starts[start] ?? 0, end: starts[end] ?? 0 };
}

function repeatedIn(texts: string[]): string[] {
  return [...groupBy(texts, (text) => text)].flatMap(([text, copies]) => (copies.length > 1 ? text : []));
}

/** One row for each cell that is changed, added or removed. Its ranges count cells. */
function changedCells({ base, draft }: Sides): Row[] {
  const [from, to] = [base.texts.slice(0, -1), draft.texts.slice(0, -1)];
  let growth = 0;
  return editsBetween(from, to).flatMap((edit) => {
    const inDraft = edit.start + growth;
    growth += growthOf(edit);
    return alignLines(from.slice(edit.start, edit.end), edit.lines).map((row) => ({
      base: shifted(row.base, edit.start),
      draft: shifted(row.draft, inDraft),
    }));
  });
}

/** Finds the stored hunks that lie in the JSON of a row's cells. */
function overlapFinder(hunks: Hunk[], sides: Sides): (row: Row) => Hunk[] {
  const finderOn = (side: keyof Row): ((row: Row) => Hunk[]) => {
    const cells = jsonLinesOf(sides[side]);
    const byCell = cells.map((): Hunk[] => []);
    let first = 0;
    for (const hunk of hunks) {
      const { start, end } = hunk[side];
      while ((cells[first]?.end ?? Infinity) <= start) first++;
      for (let at = first; (cells[at]?.start ?? Infinity) < end; at++) byCell[at]?.push(hunk);
    }
    return (row) => byCell.slice(row[side].start, row[side].end).flat();
  };
  const finders = [finderOn('base'), finderOn('draft')];
  return (row) => [...new Set(finders.flatMap((find) => find(row)))];
}

/** For each cell, the lines of the file that hold it. */
function jsonLinesOf({ version, notebook }: Side): LineRange[] {
  const lines = rawLines(version.bytes);
  let line = 0;
  let lineEnd = lines[0]?.length ?? 0;
  const lineAt = (offset: number): number => {
    while (offset >= lineEnd && line + 1 < lines.length) lineEnd += lines[++line]?.length ?? 0;
    return line;
  };
  return notebook.cells.map(({ offset, raw }) => ({ start: lineAt(offset), end: lineAt(offset + raw.length - 1) + 1 }));
}

/** A hunk takes its conflict and its warnings from the stored hunks that it overlaps, or else from all. */
function identity(content: string, overlapping: Hunk[], change: FileChange): Pick<ReviewHunk, 'id' | 'conflict'> {
  const sources = (overlapping.length > 0 ? overlapping : change.hunks).map(({ id }) => id);
  const id = derivedId(sha256(change.path, content).slice(0, 12), sources);
  return overlapping.some(({ conflict }) => conflict) ? { id, conflict: true } : { id };
}

/** The `frame`'s notebook, with each changed cell from the side that `takesDraft` picks for its row. */
function compose(sides: Sides, rows: Row[], frame: keyof Sides, takesDraft: (index: number) => boolean): FileVersion {
  const edits = rows.map((row, index) => {
    const side = takesDraft(index) ? 'draft' : 'base';
    return {
      ...row[frame],
      lines: sides[side].notebook.cells.slice(row[side].start, row[side].end).map(({ raw }) => raw),
    };
  });
  const { notebook, version } = sides[frame];
  const spacing = notebook.spacing ?? sides.base.notebook.spacing ?? sides.draft.notebook.spacing;
  return { type: version.type, bytes: withCells({ ...notebook, spacing }, edits) };
}
