import fs from 'node:fs';
import path from 'node:path';
import { Mutex } from 'async-mutex';
import { acquire } from '../../base/acquire.js';
import { ripgrep, type Match, type Query, type SearchOptions } from '../../exec/ripgrep.js';
import type { FileVersion } from '../changes/version.js';
import { CAN_PIN, openCopy } from '../replica/tree-files.js';
import type { Relocation } from '../replica/unbound/relocate.js';
import { inTemporaryFolder, writeVersion } from './disk.js';
import { forEachPaced } from './walk.js';

/** Starting ripgrep takes longer than searching a few hundred files, so a batch is large. */
const MAX_OPEN_AT_ONCE = 2000;
/** Searches that run side by side take turns, and so keep to that number together. */
const opening = new Mutex();

/** With a `relocation`, the pattern and the matches have the user's paths where the files have the replica's. */
export async function searchReplica(
  query: Query,
  files: string[],
  { cwd, relocation }: { cwd: string; relocation: Relocation | undefined },
  options: SearchOptions,
): Promise<Match[]> {
  const { pattern } = query;
  const either = [...new Set([pattern, relocation?.toCopy.inText(pattern) ?? pattern])].join('|');
  const matches = await (CAN_PIN ? searchOpened : ripgrep)({ ...query, pattern: either }, files, { ...options, cwd });
  return matches.map((match) => ({ ...match, text: relocation?.toReal.inText(match.text) ?? match.text }));
}

/** Ripgrep reads only from disk, and using it for all files keeps one dialect of regular expressions. */
export async function searchVersions(
  query: Query,
  versions: [string, FileVersion | undefined][],
  options: SearchOptions,
): Promise<Match[]> {
  if (versions.length === 0) return [];
  return inTemporaryFolder('tiller-search-', async (cwd) => {
    for (const [file, version] of versions) await writeVersion(cwd, file, version);
    return ripgrep(query, versions.map(([file]) => file).sort(), { ...options, cwd });
  });
}

/** Ripgrep would follow a link that a process had swapped in, so it gets descriptors in place of paths. */
async function searchOpened(
  query: Query,
  files: string[],
  { cwd, limit, signal }: SearchOptions & { cwd: string },
): Promise<Match[]> {
  const matches: Match[] = [];
  const size = Math.min(MAX_OPEN_AT_ONCE, Math.floor(openFileLimit() / 4));
  for (let at = 0; at < files.length && matches.length < limit; at += size) {
    const options = { cwd, limit: limit - matches.length, signal };
    const endTurn = await acquire(opening, signal);
    matches.push(...(await searchBatch(query, files.slice(at, at + size), options).finally(endTurn)));
  }
  return matches;
}

function openFileLimit(): number {
  return Number(/^Max open files +(\d+)/m.exec(fs.readFileSync('/proc/self/limits', 'utf8'))?.[1] ?? Infinity);
}

async function searchBatch(
  query: Query,
  files: string[],
  { cwd, ...options }: SearchOptions & { cwd: string },
): Promise<Match[]> {
  const opened = new Map<string, string>();
  const open = (file: string): void => {
    const descriptor = openCopy(path.join(cwd, file));
    if (descriptor !== undefined) opened.set(String(descriptor), file);
  };
  try {
    await forEachPaced(files, open, options.signal);
    const matches = await ripgrep(query, [...opened.keys()], { ...options, cwd: `/proc/${process.pid}/fd` });
    return matches.map((match) => ({ ...match, path: opened.get(match.path) ?? match.path }));
  } finally {
    for (const descriptor of opened.keys()) fs.closeSync(Number(descriptor));
  }
}
