import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ripgrep, type Match } from '../exec/ripgrep.js';
import { statBelow, writeVersion } from './disk.js';
import { pinned } from './replica/tree-files.js';
import type { Relocation } from './replica/unbound/relocate.js';
import type { FileVersion } from './version.js';
import { forEachPaced, unlessUnreadable } from './walk.js';

export interface SearchedPlace {
  root: string;
  /** Whether it is a replica in which a process is running. That could lead ripgrep out of it by a link. */
  isShared: boolean;
  /** With it, the pattern and the matches have the user's paths where the files have the replica's. */
  relocation: Relocation | undefined;
}

interface SearchOptions {
  limit: number;
  signal: AbortSignal;
}

export async function searchFiles(
  pattern: string,
  files: string[],
  { root, isShared, relocation }: SearchedPlace,
  options: SearchOptions,
): Promise<Match[]> {
  const either = [...new Set([pattern, relocation?.toCopy.inText(pattern) ?? pattern])].join('|');
  const search = (cwd: string): Promise<Match[]> => ripgrep(either, files, { ...options, cwd });
  const searchCopies = async (folder: string): Promise<Match[]> => {
    const copy = (file: string): void => {
      if (!statBelow(root, file)?.isFile()) return;
      fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
      unlessUnreadable(() => pinned(path.join(root, file), (at) => fs.copyFileSync(at, path.join(folder, file))));
    };
    await forEachPaced(files, copy, options.signal);
    return search(folder);
  };
  const matches = await (isShared ? inTemporaryFolder(searchCopies) : search(root));
  return matches.map((match) => ({ ...match, text: relocation?.toReal.inText(match.text) ?? match.text }));
}

/** Ripgrep reads only from disk, and using it for all files keeps one dialect of regular expressions. */
export async function searchVersions(
  pattern: string,
  versions: [string, FileVersion | undefined][],
  options: SearchOptions,
): Promise<Match[]> {
  if (versions.length === 0) return [];
  return inTemporaryFolder(async (cwd) => {
    for (const [file, version] of versions) await writeVersion(cwd, file, version);
    return ripgrep(pattern, versions.map(([file]) => file).sort(), { ...options, cwd });
  });
}

async function inTemporaryFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await fs.promises.mkdtemp(path.join(os.tmpdir(), 'tiller-search-'));
  try {
    return await use(folder);
  } finally {
    await fs.promises.rm(folder, { recursive: true, force: true });
  }
}
