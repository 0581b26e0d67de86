import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { gitList, gitStream, type GitCall } from '../../../exec/git.js';
import { unlessMissing } from '../../../store/errors.js';
import { unlessUnreadable } from '../../walk.js';
import type { GitFiles } from './git-files.js';
import { asLines, ObjectStore } from './object-store.js';
import type { Source } from './source.js';

export interface IndexEntry {
  id: string;
  file: string;
  /** Whether git compares it with the work tree: it is in no conflict, and not outside a sparse checkout. */
  isCompared: boolean;
}

export interface HistoryJob {
  source: Source;
  files: GitFiles;
  /** Lasts from session to session, so that each commit is looked at once. */
  folder: string;
  /** Changes whenever `isClosed` or `isWatched` may answer differently. */
  rules: string;
  isClosed: (file: string) => boolean;
  /** The closed files in the work tree. */
  closedFiles: string[];
  /** Other paths whose blobs the caller wants to hear of. */
  isWatched: (file: string) => boolean;
  onProgress: (done: number, total: number) => Promise<void> | undefined;
  signal: AbortSignal;
}

export interface History {
  store: ObjectStore;
  /** Whether the replica gets the store's objects and not the user's. */
  isScreened: boolean;
  /** The ids of the blobs that the store lacks, those in the index first. */
  closed: string[];
  index: IndexEntry[];
  /** The path of each blob at a watched path that this call came upon, by its id. */
  watched: Map<string, string>;
}

interface Progress {
  rules: string;
  /** The commits that have been looked at, with their ancestors. */
  tips: string[];
  /** The blobs that were found at closed paths. */
  found: string[];
  isScreened: boolean;
}

/** These name commits that no ref may lead to. */
const UNFINISHED = /^([A-Z_]+|(rebase-merge|rebase-apply|sequencer)\/[a-z][^/]*)$/;
/** A new file may well be empty too, or hold only `{}`, and must come back from a stash as it was. */
const MIN_SECRET_BYTES = 4;
const MAX_PACKS = 200;
const MAX_HASHED_FILES = 200;
const MAX_HASHED_BYTES = 2 ** 20;

/**
 * Finds every version of a closed file in a repository. If there is one, the rest of the history is copied without
 * them, since a command could read them from borrowed objects whatever git was told.
 */
export async function screenHistory(job: HistoryJob): Promise<History> {
  const { source, folder, signal } = job;
  const store = new ObjectStore(path.join(folder, 'store'), source, signal);
  const [saved, listing] = [path.join(folder, 'progress.json'), path.join(folder, 'listing')];
  const earlier = readProgress(saved);
  const progress =
    earlier?.rules === job.rules && store.packCount < MAX_PACKS
      ? earlier
      : { rules: job.rules, tips: [], found: [], isScreened: false };
  // Work that is cut short is done again from the start.
  fs.rmSync(saved, { force: true });
  if (progress !== earlier) store.create();

  const [index, head, tips] = await Promise.all([readIndex(job), readHead(job), readTips(job, store)]);
  const { atClosedPaths, watched, count } = await scan(job, listing, tips, progress.tips);
  const current = [...index, ...head].filter(({ file }) => job.isClosed(file)).map(({ id }) => id);
  const candidates = await store.inSource(new Set([...current, ...atClosedPaths]));
  const found = new Set([...current, ...atClosedPaths, ...progress.found]);
  for (const { id, type, size } of candidates) if (type !== 'blob' || size < MIN_SECRET_BYTES) found.delete(id);
  // What an open file holds too is no secret, and checking that file out must work.
  const open = new Set([...index, ...head].filter(({ file }) => !job.isClosed(file)).map(({ id }) => id));
  const closed = new Set([...found].filter((id) => !open.has(id)));
  for (const { id, file } of index) if (job.isWatched(file)) watched.set(id, file);

  const isScreened = progress.isScreened || closed.size > 0 || (await wasEverStaged(job, store, open));
  if (isScreened) {
    const startsOver = progress === earlier && (!progress.isScreened || (await store.held(closed)).length > 0);
    if (startsOver) {
      store.create();
      await scan(job, listing, tips, []);
    }
    const wanted = new Set([...open, ...current].filter((id) => !closed.has(id)));
    for (const { id } of await store.held(wanted)) wanted.delete(id);
    const staged = (await store.inSource(wanted)).map(({ id }) => id);
    await store.add(openObjects(job, listing, count, closed, staged));
    await store.addNotes(closed);
  }
  fs.rmSync(listing);
  fs.writeFileSync(saved, JSON.stringify({ rules: job.rules, tips, found: [...found], isScreened } satisfies Progress));
  for (const id of closed) watched.delete(id);
  return { store, isScreened, closed: [...closed], index, watched };
}

function readProgress(file: string): Progress | undefined {
  try {
    return JSON.parse(fs.readFileSync(file, 'utf8')) as Progress;
  } catch {
    // It is missing or was cut short, and all that it holds can be found again.
    return undefined;
  }
}

function inSource({ source, signal }: HistoryJob, input: Iterable<string> = []): GitCall {
  return { cwd: source.workTree, input: [asLines(input)], signal };
}

async function readIndex(job: HistoryJob): Promise<IndexEntry[]> {
  return (await gitList(inSource(job), 'ls-files', '-z', '-t', '--stage')).flatMap((record) => {
    const [, tag, id, file = ''] = /^(\S) 1[02]\d+ (\S+) \d\t(.*)/s.exec(record) ?? [];
    return id ? { id, file, isCompared: tag === 'H' } : [];
  });
}

/** A branch without commits has no files. */
async function readHead(job: HistoryJob): Promise<{ id: string; file: string }[]> {
  const [commit] = await gitList(inSource(job), 'rev-list', '--ignore-missing', '--no-walk', 'HEAD', '--');
  return (commit ? await gitList(inSource(job), 'ls-tree', '-z', '-r', commit) : []).flatMap((record) => {
    const [, id, file = ''] = /^\d+ blob (\S+)\t(.*)/s.exec(record) ?? [];
    return id ? { id, file } : [];
  });
}

async function readTips(job: HistoryJob, store: ObjectStore): Promise<string[]> {
  const named = [...job.files.entries]
    .filter(([file, { kind }]) => kind === 'file' && UNFINISHED.test(file))
    .flatMap(([, { original }]) => unlessUnreadable(() => fs.readFileSync(original, 'latin1')) ?? [])
    .flatMap((text) => text.match(/(?<=^|^[a-z-]+ (?:-[cC] )?)[\da-f]{7,64}\b/gm) ?? []);
  const [referenced, unfinished] = await Promise.all([
    gitList(inSource(job), 'rev-list', '--ignore-missing', '--no-walk=unsorted', '--all', '--reflog'),
    store.inSource(new Set(named)),
  ]);
  return [...referenced, ...unfinished.filter(({ type }) => type !== 'blob').map(({ id }) => id)];
}

/** Lists the objects that `known` do not lead to, in a file, since there can be millions. */
async function scan(
  job: HistoryJob,
  listing: string,
  tips: string[],
  known: string[],
): Promise<{ atClosedPaths: string[]; watched: Map<string, string>; count: number }> {
  const seen = new Set(known);
  const input = [...tips.filter((tip) => !seen.has(tip)), ...known.map((tip) => `^${tip}`)];
  const flags = ['--objects', '--ignore-missing', '--missing=allow-any', '--all', '--stdin'];
  await pipeline(gitStream(inSource(job, input), 'rev-list', ...flags), fs.createWriteStream(listing));

  const result = { atClosedPaths: [] as string[], watched: new Map<string, string>(), count: 0 };
  for await (const lines of linesOf(listing)) {
    result.count += lines.length;
    for (const line of lines) {
      const space = line.indexOf(' ');
      const file = space < 0 ? '' : line.slice(space + 1);
      if (file === '') continue;
      if (job.isClosed(file)) result.atClosedPaths.push(line.slice(0, space));
      else if (job.isWatched(file)) result.watched.set(line.slice(0, space), file);
    }
  }
  return result;
}

/** A file that was staged and never committed leaves a blob that no path leads to. The store takes none of those. */
async function wasEverStaged(job: HistoryJob, store: ObjectStore, open: Set<string>): Promise<boolean> {
  const isSmall = (file: string): boolean => {
    const stats = unlessMissing(() => fs.lstatSync(path.join(job.source.workTree, file)));
    return stats !== undefined && stats.isFile() && stats.size > 0 && stats.size <= MAX_HASHED_BYTES;
  };
  const files = job.closedFiles.slice(0, MAX_HASHED_FILES).filter(isSmall);
  if (files.length === 0) return false;
  const quoted = files.map((file) => JSON.stringify(file));
  const ids = await gitList(inSource(job, quoted), 'hash-object', '--no-filters', '--stdin-paths').catch(() => []);
  return (await store.inSource(ids.filter((id) => !open.has(id)))).length > 0;
}

async function* openObjects(
  { onProgress }: HistoryJob,
  listing: string,
  total: number,
  closed: Set<string>,
  staged: string[],
): AsyncGenerator<string> {
  let done = 0;
  for await (const lines of linesOf(listing)) {
    yield asLines(lines.filter((line) => !closed.has(line.split(' ', 1)[0] ?? '')));
    await onProgress(Math.min((done += lines.length), total), total);
  }
  yield asLines(staged);
}

async function* linesOf(file: string): AsyncGenerator<string[]> {
  let rest = '';
  for await (const chunk of fs.createReadStream(file, 'utf8') as AsyncIterable<string>) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() ?? '';
    yield lines;
  }
}
