import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { orUndefined } from '../../../base/errors.js';
import { gitList, gitStream, type GitCall } from '../../../exec/git.js';
import { unlessUnreadable } from '../../files/walk.js';
import type { OnProgress } from '../sync/progress.js';
import type { GitFiles } from './git-files.js';
import { asLines, ObjectStore } from './object-store.js';
import type { PackIndex } from './pack-index.js';
import type { GitSource } from './source.js';

export interface IndexEntry {
  id: string;
  file: string;
  /** Whether git compares it with the work tree: it is in no conflict, and not outside a sparse checkout. */
  isCompared: boolean;
}

export interface HistoryRequest {
  source: GitSource;
  files: GitFiles;
  /** Changes whenever `isSecretPath` may answer differently, or `watchesOpenFiles` changes. */
  rules: string;
  isSecretPath: (file: string) => boolean;
  /** Whether the caller wants to know the blobs at all other paths. */
  watchesOpenFiles: boolean;
  /** Gets the watched blobs before their commits are saved as scanned. */
  onWatched: (history: History, signal: AbortSignal) => Promise<void>;
  /** Settles when the work tree has been copied. A first copy of the repository is built meanwhile. */
  treeIsReady: Promise<unknown>;
  onProgress: OnProgress;
  signal: AbortSignal;
}

/** `recent` has every commit, but only the files of the latest commits. */
export type HistoryDepth = 'whole' | 'recent';

export interface History {
  store: ObjectStore;
  depth: HistoryDepth;
  /** The ids of the blobs that the store leaves out. Blobs of the index come first. */
  secretBlobs: string[];
  index: IndexEntry[];
  /** The path of each watched blob that this call found, by its id. */
  watched: Map<string, string>;
}

interface SavedProgress {
  rules: string;
  /** The commits that have been looked at, with their ancestors. */
  tips: string[];
  /** The blobs that were found at secret paths. */
  found: string[];
}

interface HistoryScan {
  history: History;
  progress: SavedProgress;
  /** A file that names each new object and its path, since there can be millions. */
  listing: string;
  count: number;
  secretBlobs: Set<string>;
  /** The blobs of the index and of HEAD that are not secret. */
  current: Set<string>;
}

const PROGRESS = 'progress.json';
/** Files of an unfinished operation, which name commits that no ref may lead to. */
const UNFINISHED = /^([A-Z_]+|(rebase-merge|rebase-apply|sequencer)\/[a-z][^/]*)$/;
/** A new file may well be empty too, or hold only `{}`, and must come back from a stash as it was. */
const MIN_SECRET_BYTES = 4;
const MAX_PACKS = 200;
export const RECENT_COMMITS = 30;

/**
 * Copies a repository's history into `folder` without any version of a secret file, since a command could read those from
 * borrowed objects whatever git was told. A blob that no path leads to may once have been such a file, and stays out too.
 */
export async function copyHistory(request: HistoryRequest, folder: string, depth: HistoryDepth): Promise<History> {
  const store = new ObjectStore(folder, request.source, request.signal);
  store.create();
  const scanned = await scanHistory(request, store, { rules: request.rules, tips: [], found: [] }, depth);
  return copyScanned(request, scanned, depth === 'whole' ? await linkOpenPacks(scanned) : []);
}

/** Adds the new commits to a copy, which lasts from session to session. Undefined if the copy must be made afresh. */
export async function extendHistory(request: HistoryRequest, folder: string): Promise<History | undefined> {
  const store = new ObjectStore(folder, request.source, request.signal);
  const earlier = readProgress(path.join(folder, PROGRESS));
  if (earlier?.rules !== request.rules || store.packCount >= MAX_PACKS) return undefined;
  const scanned = await scanHistory(request, store, earlier, 'whole');
  return (await store.held(scanned.secretBlobs)).length > 0 ? undefined : copyScanned(request, scanned, []);
}

async function scanHistory(
  request: HistoryRequest,
  store: ObjectStore,
  earlier: SavedProgress,
  depth: HistoryDepth,
): Promise<HistoryScan> {
  const [index, head, tips] = await Promise.all([readIndex(request), readHead(request), readTips(request, store)]);
  const listing = path.join(store.folder, 'listing');
  const seen = new Set(earlier.tips);
  const wanted = [...tips.filter((tip) => !seen.has(tip)), ...earlier.tips.map((tip) => `^${tip}`)];
  await pipeline(listObjects(request, wanted, depth), fs.createWriteStream(listing));
  const { atSecretPaths, watched, count } = await readListing(request, listing);

  const files = [...index, ...head];
  const secretNow = files.filter(({ file }) => request.isSecretPath(file)).map(({ id }) => id);
  const candidates = new Set([...secretNow, ...atSecretPaths]);
  const found = new Set([...candidates, ...earlier.found]);
  for (const { id, type, size } of await store.inSource(candidates))
    if (type !== 'blob' || size < MIN_SECRET_BYTES) found.delete(id);
  // A blob that an ordinary file holds too is no secret, and checking that file out must work.
  const open = new Set(files.filter(({ file }) => !request.isSecretPath(file)).map(({ id }) => id));
  const secretBlobs = new Set([...found].filter((id) => !open.has(id)));
  for (const { id, file } of index) if (request.watchesOpenFiles) watched.set(id, file);
  for (const id of secretBlobs) watched.delete(id);
  return {
    history: { store, depth, secretBlobs: [...secretBlobs], index, watched },
    progress: { rules: request.rules, tips, found: [...found] },
    listing,
    count,
    secretBlobs,
    current: new Set(files.map(({ id }) => id).filter((id) => !secretBlobs.has(id))),
  };
}

/** A pack that holds only what the replica may have is linked, which takes no time and no room. */
async function linkOpenPacks({ history: { store }, listing, secretBlobs }: HistoryScan): Promise<PackIndex[]> {
  const tallies = (await store.largePacksInSource()).map((pack) => ({ pack, open: 0 }));
  if (tallies.length === 0) return [];
  for await (const lines of linesOf(listing)) {
    for (const id of lines.map(idIn).filter((listed) => !secretBlobs.has(listed))) {
      const bytes = Buffer.from(id, 'hex');
      for (const tally of tallies) if (tally.pack.has(bytes)) tally.open++;
    }
  }
  return tallies.filter(({ pack, open }) => open === pack.count && store.link(pack)).map(({ pack }) => pack);
}

async function copyScanned(request: HistoryRequest, scanned: HistoryScan, linked: PackIndex[]): Promise<History> {
  const { history, progress, listing, count, secretBlobs, current } = scanned;
  const { store } = history;
  for (const { id } of await store.held(current)) current.delete(id);
  const staged = (await store.inSource(current)).map(({ id }) => id);
  const isMissing = (id: string): boolean =>
    !secretBlobs.has(id) && !linked.some((pack) => pack.has(Buffer.from(id, 'hex')));
  async function* missing(): AsyncGenerator<string> {
    let done = 0;
    for await (const lines of linesOf(listing)) {
      yield asLines(lines.filter((line) => isMissing(idIn(line))));
      await request.onProgress((done += lines.length), count);
    }
    yield asLines(staged);
  }
  await store.add(missing());
  await store.addNotes(secretBlobs);
  await request.onWatched(history, request.signal);
  fs.rmSync(listing);
  fs.writeFileSync(path.join(store.folder, PROGRESS), JSON.stringify(progress));
  return history;
}

/** Undefined if the file is missing or was cut short. All that it holds can be found again. */
function readProgress(file: string): SavedProgress | undefined {
  return orUndefined(() => JSON.parse(fs.readFileSync(file, 'utf8')) as SavedProgress);
}

function inSource({ source, signal }: HistoryRequest, input: Iterable<string> = []): GitCall {
  return { cwd: source.workTree, input: [asLines(input)], signal };
}

async function readIndex(request: HistoryRequest): Promise<IndexEntry[]> {
  return (await gitList(inSource(request), 'ls-files', '-z', '-t', '--stage')).flatMap((record) => {
    const [, tag, id, file = ''] = /^(\S) 1[02]\d+ (\S+) \d\t(.*)/s.exec(record) ?? [];
    return id ? { id, file, isCompared: tag === 'H' } : [];
  });
}

/** A branch without commits has no files. */
async function readHead(request: HistoryRequest): Promise<{ id: string; file: string }[]> {
  const [commit] = await gitList(inSource(request), 'rev-list', '--ignore-missing', '--no-walk', 'HEAD', '--');
  return (commit ? await gitList(inSource(request), 'ls-tree', '-z', '-r', commit) : []).flatMap((record) => {
    const [, id, file = ''] = /^\d+ blob (\S+)\t(.*)/s.exec(record) ?? [];
    return id ? { id, file } : [];
  });
}

async function readTips(request: HistoryRequest, store: ObjectStore): Promise<string[]> {
  const named = [...request.files.entries]
    .filter(([file, { kind }]) => kind === 'file' && UNFINISHED.test(file))
    .flatMap(([, { original }]) => unlessUnreadable(() => fs.readFileSync(original, 'latin1')) ?? [])
    .flatMap((text) => text.match(/(?<=^|^[a-z-]+ (?:-[cC] )?)[\da-f]{7,64}\b/gm) ?? []);
  const [referenced, unfinished] = await Promise.all([
    gitList(inSource(request), 'rev-list', '--ignore-missing', '--no-walk=unsorted', '--all', '--reflog'),
    store.inSource(new Set(named)),
  ]);
  return [...referenced, ...unfinished.filter(({ type }) => type !== 'blob').map(({ id }) => id)];
}

async function* listObjects(request: HistoryRequest, tips: string[], depth: HistoryDepth): AsyncGenerator<Buffer> {
  const list = (input: string[], ...flags: string[]): AsyncGenerator<Buffer> =>
    gitStream(inSource(request, input), 'rev-list', '--objects', '--ignore-missing', '--missing=allow-any', ...flags);
  yield* list(tips, ...(depth === 'recent' ? ['--filter=tree:0'] : []), '--all', '--stdin');
  if (depth === 'recent') yield* list([], `--max-count=${RECENT_COMMITS}`, 'HEAD', '--');
}

async function readListing(
  request: HistoryRequest,
  listing: string,
): Promise<{ atSecretPaths: string[]; watched: Map<string, string>; count: number }> {
  const result = { atSecretPaths: [] as string[], watched: new Map<string, string>(), count: 0 };
  for await (const lines of linesOf(listing)) {
    result.count += lines.length;
    for (const line of lines) {
      const space = line.indexOf(' ');
      const file = space < 0 ? '' : line.slice(space + 1);
      if (file === '') continue;
      if (request.isSecretPath(file)) result.atSecretPaths.push(line.slice(0, space));
      else if (request.watchesOpenFiles) result.watched.set(line.slice(0, space), file);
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
