// Merges are synchronous functions of values. Their slow part is a diff, which a caller can have made beforehand.
import { nextTurn } from '../../../base/next-turn.js';
import { inDiffThread } from '../../thread/diff-thread.js';
import { canDiff } from '../file-change.js';
import { isLarge, type FileVersion } from '../version.js';
import { quickChangedRanges, rememberRanges } from './byte-diff.js';
import { indexRawLines } from './indexed-lines.js';

/** Two smaller versions are diffed in a few milliseconds, however much they differ. */
const MIN_BYTES = 32 * 1024;

/** Diffs two versions without holding up the host, so that a later merge of the same two finds its diff made. */
export async function diffAhead(from: FileVersion | undefined, to: FileVersion | undefined): Promise<void> {
  if (!from || !to || from.bytes.length + to.bytes.length < MIN_BYTES) return;
  if (from.bytes.equals(to.bytes) || !canDiff(from, to)) return;
  await indexAhead(from, to);
  const pair = { base: from.bytes, draft: to.bytes };
  rememberRanges(pair, quickChangedRanges(pair) ?? (await inDiffThread('changedRanges', pair)));
  await pauseIfLarge(from, to);
}

/** Finds the lines of large versions, each in a turn of the event loop of its own. */
export async function indexAhead(...versions: (FileVersion | undefined)[]): Promise<void> {
  for (const version of versions) {
    if (!isLarge(version) || !canDiff(version, version)) continue;
    await nextTurn();
    indexRawLines(version.bytes);
  }
  await pauseIfLarge(...versions);
}

/** Goes between two steps that each pass over all the bytes of these versions. */
export async function pauseIfLarge(...versions: (FileVersion | undefined)[]): Promise<void> {
  if (versions.some(isLarge)) await nextTurn();
}
