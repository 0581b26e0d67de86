// Diffs two versions of a file by their raw lines.
import { getOrCreate } from '../../../base/maps.js';
import type { LineRange } from '../../../protocol/events/changes.js';
import { growthOf, shifted, type Edit } from '../lines.js';
import { indexRawLines } from './indexed-lines.js';
import { editsBetween, quickEditsBetween } from './line-diff.js';

/** The lines of the base that an edit replaces, and the lines of the draft that take their place. */
export type ChangedRange = Record<'base' | 'draft', LineRange>;

export interface BytePair {
  base: Buffer;
  draft: Buffer;
}

const known = new WeakMap<Buffer, WeakMap<Buffer, ChangedRange[]>>();

export function changedRanges({ base, draft }: BytePair): ChangedRange[] {
  return known.get(base)?.get(draft) ?? rangesOf(editsBetween(indexRawLines(base), indexRawLines(draft)));
}

/** The same ranges, or undefined if finding them would hold up the host. */
export function quickChangedRanges({ base, draft }: BytePair): ChangedRange[] | undefined {
  const ranges = known.get(base)?.get(draft);
  if (ranges) return ranges;
  const edits = quickEditsBetween(indexRawLines(base), indexRawLines(draft));
  return edits && rangesOf(edits);
}

/** Makes `changedRanges` return these for the same two buffers. */
export function rememberRanges({ base, draft }: BytePair, ranges: ChangedRange[]): void {
  getOrCreate(known, base, () => new WeakMap()).set(draft, ranges);
}

export function rangesOf(edits: Edit[]): ChangedRange[] {
  let shift = 0;
  return edits.map((edit) => {
    const { start, end, lines } = edit;
    const draft = shifted({ start, end: start + lines.length }, shift);
    shift += growthOf(edit);
    return { base: { start, end }, draft };
  });
}
