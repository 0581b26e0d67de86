import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { orNothing } from '../../../base/errors.js';
import { gitList, gitStream, type GitCall } from '../../../exec/git.js';
import { unlessUnreadable } from '../../files/walk.js';
import type { OnProgress } from '../progress.js';
import type { GitFiles } from './git-files.js';
import { asLines, ObjectStore } from './object-store.js';
import type { PackIndex } from './pack-index.js';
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
  /** Changes whenever `isClosed` may answer differently, or `watchesOpenFiles` changes. */
  rules: string;
  isClosed: (file: string) => boolean;
  /** Whether the caller wants to know the blobs at all other paths. */
  watchesOpenFiles: boolean;
  /** Hears of them before their commits count as looked at. */
  onWatched: (history: History, signal: AbortSignal) => Promise<void>;
  onProgress: OnProgress;
  signal: AbortSignal;
}

/** `recent` is every commit, but the files of the latest only. */
export type Extent = 'whole' | 'recent';

export interface History {
  store: ObjectStore;
  extent: Extent;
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
}

interface Findings {
  history: History;
  progress: Progress;
  /** A file that names each new object and its path, since there can be millions. */
  listing: string;
  count: number;
  closed: Set<string>;
  /** The open blobs of the index and of HEAD. */
  current: Set<string>;
}

const PROGRESS = 'progress.json';
/** These name commits that no ref may lead to. */
const UNFINISHED = /^([A-Z_]+|(rebase-merge|rebase-apply|sequencer)\/[a-z][^/]*)$/;
/** A new file may well be empty too, or hold only `{}`, and must come back from a stash as it was. */
const MIN_SECRET_BYTES = 4;
const MAX_PACKS = 200;
const RECENT_COMMITS = 30;

/**
 * Copies a repository's history into `folder` without any version of a closed file, since a command could read those from
 * borrowed objects whatever git was told. A blob that no path leads to may once have been such a file, and stays out too.
 */
export async function copyHistory(job: HistoryJob, folder: string, extent: Extent): Promise<History> {
  const store = new ObjectStore(folder, job.source, job.signal);
  store.create();
  const findings = await look(job, store, { rules: job.rules, tips: [], found: [] }, extent);
  return fill(job, findings, extent === 'whole' ? await linkOpenPacks(findings) : []);
}

/** Adds the new commits to a copy, which lasts from session to session. Undefined if the copy must be made afresh. */
export async function extendHistory(job: HistoryJob, folder: string): Promise<History | undefined> {
  const store = new ObjectStore(folder, job.source, job.signal);
  const earlier = readProgress(path.join(folder, PROGRESS));
  if (earlier?.rules !== job.rules || store.packCount >= MAX_PACKS) return undefined;
  const findings = await look(job, store, earlier, 'whole');
  return (await store.held(findings.closed)).length > 0 ? undefined : fill(job, findings, []);
}

async function look(job: HistoryJob, store: ObjectStore, earlier: Progress, extent: Extent): Promise<Findings> {
  const [index, head, tips] = await Promise.all([readIndex(job), readHead(job), readTips(job, store)]);
  const listing = path.join(store.folder, 'listing');
  const seen = new Set(earlier.tips);
  const wanted = [...tips.filter((tip) => !seen.has(tip)), ...earlier.tips.map((tip) => `^${tip}`)];
  await pipeline(listObjects(job, wanted, extent), fs.createWriteStream(listing));
  const { atClosedPaths, watched, count } = await scan(job, listing);

  const files = [...index, ...head];
  const candidates = new Set([...files.filter(({ file }) => job.isClosed(file)).map(({ id }) => id), ...atClosedPaths]);
  const found = new Set([...candidates, ...earlier.found]);
  for (const { id, type, size } of await store.inSource(candidates))
    if (type !== 'blob' || size < MIN_SECRET_BYTES) found.delete(id);
  // What an open file holds too is no secret, and checking that file out must work.
  const open = new Set(files.filter(({ file }) => !job.isClosed(file)).map(({ id }) => id));
  const closed = new Set([...found].filter((id) => !open.has(id)));
  for (const { id, file } of index) if (job.watchesOpenFiles) watched.set(id, file);
  for (const id of closed) watched.delete(id);
  return {
    history: { store, extent, closed: [...closed], index, watched },
    progress: { rules: job.rules, tips, found: [...found] },
    listing,
    count,
    closed,
    current: new Set(files.map(({ id }) => id).filter((id) => !closed.has(id))),
  };
}

/** A pack that holds only what the replica may have is linked, which takes no time and no room. */
async function linkOpenPacks({ history: { store }, listing, closed }: Findings): Promise<PackIndex[]> {
  const tallies = (await store.largePacksInSource()).map((pack) => ({ pack, open: 0 }));
  if (tallies.length === 0) return [];
  for await (const lines of linesOf(listing)) {
    for (const id of lines.map(idIn).filter((listed) => !closed.has(listed))) {
      const bytes = Buffer.from(id, 'hex');
      for (const tally of tallies) if (tally.pack.has(bytes)) tally.open++;
    }
  }
  return tallies.filter(({ pack, open }) => open === pack.count && store.link(pack)).map(({ pack }) => pack);
}

async function fill(job: HistoryJob, findings: Findings, linked: PackIndex[]): Promise<History> {
  const { history, progress, listing, count, closed, current } = findings;
  const { store } = history;
  for (const { id } of await store.held(current)) current.delete(id);
  const staged = (await store.inSource(current)).map(({ id }) => id);
  const isLacking = (id: string): boolean =>
    !closed.has(id) && !linked.some((pack) => pack.has(Buffer.from(id, 'hex')));
  async function* lacking(): AsyncGenerator<string> {
    let done = 0;
    for await (const lines of linesOf(listing)) {
      yield asLines(lines.filter((line) => isLacking(idIn(line))));
      await job.onProgress((done += lines.length), count);
    }
    yield asLines(staged);
  }
  await store.add(lacking());
  await store.addNotes(closed);
  await job.onWatched(history, job.signal);
  fs.rmSync(listing);
  fs.writeFileSync(path.join(store.folder, PROGRESS), JSON.stringify(progress));
  return history;
}

/** Undefined if the file is missing or was cut short. All that it holds can be found again. */
function readProgress(file: string): Progress | undefined {
  return orNothing(() => JSON.parse(fs.readFileSync(file, 'utf8')) as Progress);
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

async function* listObjects(job: HistoryJob, tips: string[], extent: Extent): AsyncGenerator<Buffer> {
  const list = (input: string[], ...flags: string[]): AsyncGenerator<Buffer> =>
    gitStream(inSource(job, input), 'rev-list', '--objects', '--ignore-missing', '--missing=allow-any', ...flags);
  yield* list(tips, ...(extent === 'recent' ? ['--filter=tree:0'] : []), '--all', '--stdin');
  if (extent === 'recent') yield* list([], `--max-count=${RECENT_COMMITS}`, 'HEAD', '--');
}

async function scan(
  job: HistoryJob,
  listing: string,
): Promise<{ atClosedPaths: string[]; watched: Map<string, string>; count: number }> {
  const result = { atClosedPaths: [] as string[], watched: new Map<string, string>(), count: 0 };
  for await (const lines of linesOf(listing)) {
    result.count += lines.length;
    for (const line of lines) {
      const space = line.indexOf(' ');
      const file = space < 0 ? '' : line.slice(space + 1);
      if (file === '') continue;
      if (job.isClosed(file)) result.atClosedPaths.push(line.slice(0, space));
      else if (job.watchesOpenFiles) result.watched.set(line.slice(0, space), file);
    }
  }
  return result;
}

function idIn(line: string): string {
  return line.split(' ', 1)[0] ?? '';
}

async function* linesOf(file: string): AsyncGenerator<string[]> {
  let rest = '';
  for await (const chunk of fs.createReadStream(file, 'utf8') as AsyncIterable<string>) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() ?? '';
    yield lines;
  }
}
