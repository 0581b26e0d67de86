// Removed work is identified by its lines, so that it is found again in hunks that have been edited or split differently.
import { sha256 } from '../../base/hash.js';
import type { RemovedWork } from '../../protocol/events/removed-work.js';
import { indexRawLines } from '../changes/diff/indexed-lines.js';
import type { FileChange, Hunk } from '../changes/file-change.js';
import { fingerprint } from '../changes/version.js';
import { surplus, withoutLayout } from './tokens.js';
import type { TextEdit } from './user-edits.js';

const KEY_LENGTH = 10;

export function linesOfEdits(edits: TextEdit[]): Pick<RemovedWork, 'removed' | 'restored'> {
  const joined = (lines: string[]): string => [...new Set(lines)].map(keyOf).join(' ');
  return {
    removed: joined(edits.flatMap(({ lines, replaced }) => [...surplus(lines, replaced).keys()])),
    restored: joined(edits.flatMap(({ lines, replaced }) => [...surplus(replaced, lines).keys()])),
  };
}

/** The hunks of a change that take some of this work away. */
export function hunksRemoving(work: RemovedWork, change: FileChange): Hunk[] {
  const removed = new Set(work.removed.split(' '));
  const restored = new Set(work.restored.split(' '));
  const hasAny = (lines: string[], others: string[], keys: Set<string>): boolean =>
    [...surplus(formsOf(lines), formsOf(others)).keys()].some((line) => keys.has(keyOf(line)));
  return sidesOf(change).flatMap(({ hunk, base, draft }) => {
    if (hunk.scope === 'file') return hunk;
    if (hunk.scope === 'mode') return work.includesMode ? hunk : [];
    return hasAny(base, draft, removed) || hasAny(draft, base, restored) ? hunk : [];
  });
}

/** By hunk id, a text that is the same for two hunks that do the same, wherever they are in the file. */
export function effectsOf(change: FileChange): Map<string, string> {
  return new Map(
    sidesOf(change).map(({ hunk, base, draft }) => [
      hunk.id,
      hunk.scope === 'file' ? fingerprint(change.draft) : sha256(JSON.stringify([base, draft])),
    ]),
  );
}

function sidesOf({ base, draft, hunks }: FileChange): { hunk: Hunk; base: string[]; draft: string[] }[] {
  const hasLines = base && draft && hunks.some(({ scope }) => scope === 'lines');
  const before = hasLines ? indexRawLines(base.bytes) : [];
  const after = hasLines ? indexRawLines(draft.bytes) : [];
  return hunks.map((hunk) => ({
    hunk,
    base: before.slice(hunk.base.start, hunk.base.end),
    draft: after.slice(hunk.draft.start, hunk.draft.end),
  }));
}

/** A whitespace-only edit is identified by its raw lines, and any other edit by its lines without layout. */
function formsOf(lines: string[]): string[] {
  return lines.flatMap((line) => [line, withoutLayout(line)]);
}

function keyOf(line: string): string {
  return sha256(line).slice(0, KEY_LENGTH);
}
