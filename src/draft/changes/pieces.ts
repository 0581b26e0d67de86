import { partsOfId, sourceTest, type StoredChange } from '../../protocol/events/changes.js';
import { idsOf } from './file-change.js';

/** Adds to flagged hunks those of a new change that were cut from one of them. */
export function flagPieces(flagged: Set<string>, earlier: StoredChange | undefined, { hunks }: StoredChange): void {
  const known = idsOf(earlier?.hunks ?? []);
  for (const { id } of hunks)
    if (partsOfId(id).length > 1 && !known.has(id) && [...flagged].some(sourceTest([id]))) flagged.add(id);
}
