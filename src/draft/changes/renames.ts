import { posix } from 'node:path';
import { groupBy } from '../../base/group-by.js';
import { getOrCreate } from '../../base/maps.js';
import { forEachPaced } from '../files/walk.js';
import { editsBetween } from './diff/line-diff.js';
import { canDiff, type FileChange } from './file-change.js';
import { rawLines } from './lines.js';
import { fingerprint, type FileVersion } from './version.js';

/** The counts are of the difference between the two files. */
export interface Rename {
  from: string;
  addedLines: number;
  removedLines: number;
  /** Another deleted file has the same content, and a path that is as similar. */
  isAmbiguous?: true;
}

interface Candidate {
  path: string;
  version: FileVersion;
}

/** As in git, a file that keeps half its content has been renamed. */
const MIN_LIKENESS = 0.5;
/** Past this many bytes to compare, only files that were moved unchanged are paired. */
const MAX_BYTES_COMPARED = 4 * 2 ** 20;
const MAX_TWINS_COMPARED = 50;

/** Pairs added files, by path, with the deleted files that they most resemble. */
export async function findRenames(changes: Omit<FileChange, 'hunks'>[]): Promise<Map<string, Rename>> {
  const candidate = (path: string, version: FileVersion | undefined): Candidate[] =>
    version?.bytes.length ? [{ path, version }] : [];
  const deleted = new Set(changes.flatMap(({ path, base, draft }) => (draft ? [] : candidate(path, base))));
  const added = new Set(
    changes.flatMap(({ path, base, draft }) => (base || deleted.size === 0 ? [] : candidate(path, draft))),
  );
  const renames = new Map<string, Rename>();
  const pair = (from: Candidate, to: Candidate, isSame: boolean, isAmbiguous = false): void => {
    if (!deleted.has(from) || !added.has(to)) return;
    deleted.delete(from);
    added.delete(to);
    const edits = isSame ? [] : editsBetween(rawLines(from.version.bytes), rawLines(to.version.bytes));
    const addedLines = edits.reduce((sum, { lines }) => sum + lines.length, 0);
    const removedLines = edits.reduce((sum, { start, end }) => sum + end - start, 0);
    renames.set(to.path, { from: from.path, addedLines, removedLines, ...(isAmbiguous && { isAmbiguous }) });
  };

  const byContent = new Map<string, Candidate[]>();
  await forEachPaced(added.size > 0 ? deleted : [], (from) =>
    getOrCreate(byContent, fingerprint(from.version), () => []).push(from),
  );
  await forEachPaced(added, (to) => {
    const twins = byContent.get(fingerprint(to.version)) ?? [];
    const compared = twins.filter((twin) => deleted.has(twin)).slice(0, MAX_TWINS_COMPARED);
    const scoreOf = ({ path }: Candidate): number => sharedNames(path, to.path);
    const [from] = compared.toSorted((a, b) => scoreOf(b) - scoreOf(a));
    const isTied = (twin: Candidate): boolean => twin !== from && from !== undefined && scoreOf(twin) >= scoreOf(from);
    if (from) pair(from, to, true, twins.length > MAX_TWINS_COMPARED || twins.some(isTied));
  });
  // Most moved files keep their name, and comparing only those is cheap even when a large folder has moved.
  const nameOf = ({ path }: Candidate): string => posix.basename(path);
  const namesakes = groupBy(deleted, nameOf);
  await forEachPaced(groupBy(added, nameOf), ([name, files]) => {
    for (const { from, to } of similarPairs(namesakes.get(name) ?? [], files)) pair(from, to, false);
  });
  for (const { from, to } of similarPairs([...deleted], [...added])) pair(from, to, false);
  return renames;
}

/** How many names of folders or files two paths have in common. */
function sharedNames(a: string, b: string): number {
  const names = new Set(a.split('/'));
  return b.split('/').filter((name) => names.has(name)).length;
}

/** The most similar pairs come first. */
function similarPairs(deleted: Candidate[], added: Candidate[]): { from: Candidate; to: Candidate }[] {
  const bytesOf = (files: Candidate[]): number => files.reduce((sum, { version }) => sum + version.bytes.length, 0);
  const cost = bytesOf(deleted) + bytesOf(added) * deleted.length;
  if (cost > MAX_BYTES_COMPARED || added.length === 0 || deleted.length === 0) return [];

  const withLines = (files: Candidate[]): { file: Candidate; lines: Set<string> }[] =>
    files
      .filter(({ version }) => canDiff(version, version))
      .map((file) => ({ file, lines: new Set(rawLines(file.version.bytes)) }));
  const weight = (lines: Iterable<string>): number => [...lines].reduce((sum, line) => sum + line.length, 0);
  const sources = withLines(deleted).map((source) => ({ ...source, size: weight(source.lines) }));
  return withLines(added)
    .flatMap(({ file: to, lines }) =>
      sources.map((source) => {
        const shared = weight([...lines].filter((line) => source.lines.has(line)));
        return { from: source.file, to, likeness: shared / Math.max(source.size, weight(lines)) };
      }),
    )
    .filter(({ likeness }) => likeness >= MIN_LIKENESS)
    .sort((a, b) => b.likeness - a.likeness);
}
