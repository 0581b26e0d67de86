import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../../base/errors.js';
import { statBelow } from '../files/disk.js';
import { parentOf } from '../files/paths.js';
import { forEachPaced, pace } from '../files/walk.js';
import { bulkCopy } from './bulk-copy.js';
import { A_FOLDER, stampOf, type Manifest, type Placed } from './manifest.js';
import { laterThan, place, type Placement } from './place.js';
import type { OnProgress } from './progress.js';
import { inPinnedFolder, removeCopy, removeUnlessFilled } from './tree-files.js';
import type { OnDisk, Wanted } from './wanted.js';

export interface MirrorJob {
  placement: Placement;
  manifest: Manifest;
  wanted: Map<string, Wanted>;
  /** True for the files that stay out of the pack. */
  isIgnored: (file: string, want: Wanted) => boolean;
  onProgress?: OnProgress;
  signal: AbortSignal;
}

/** The user's own work needs some room too. */
const SPARE_BYTES = 64 * 2 ** 20;

/** Makes a replica's tree hold what is wanted, and returns the paths that it copied. It trusts the manifest. */
export async function mirror(job: MirrorJob): Promise<string[]> {
  const { placement, manifest, wanted } = job;
  const outdated: [string, Wanted][] = [];
  let known = 0;
  let bytes = 0;
  await forEachPaced(wanted, (entry) => {
    const [file, want] = entry;
    const placed = manifest.get(file);
    if (placed) known++;
    if (placed?.source === want.stamp) return;
    outdated.push(entry);
    if (want.from === 'disk') bytes += want.size;
  });
  if (known < manifest.size) await removeUnwanted(job);
  if (bytes > SPARE_BYTES) requireSpace(placement.tree, bytes);
  await copy(job, outdated);
  return outdated.map(([file]) => file);
}

async function copy(job: MirrorJob, outdated: [string, Wanted][]): Promise<void> {
  const { placement, manifest, signal } = job;
  const folders: Folders = new Map([['', 'old']]);
  const bulk: [string, OnDisk][] = [];
  const others: [string, Exclude<Wanted, { from: 'folder' }>, { isIgnored: boolean; mayExist: boolean }][] = [];
  const sort = ([file, want]: [string, Wanted]): void => {
    const mayExist = makeFolder(placement.tree, want.from === 'folder' ? file : parentOf(file), folders) === 'old';
    if (!mayExist) manifest.delete(file);
    if (want.from === 'folder') return void manifest.set(file, A_FOLDER);
    const isIgnored = job.isIgnored(file, want);
    if (want.from === 'disk' && isIgnored && !mayExist) bulk.push([file, want]);
    else others.push([file, want, { isIgnored, mayExist }]);
  };
  await forEachPaced(outdated, sort, signal);

  const yieldToEventLoop = pace(signal);
  let done = 0;
  const onPlaced = (count: number): Promise<void> | undefined =>
    job.onProgress?.((done += count), bulk.length + others.length) ?? yieldToEventLoop();
  await bulkCopy({ placement, files: bulk, manifest, signal, onPlaced }, async () => {
    for (const [file, want, facts] of others) {
      await replace(placement.tree, manifest, file, () => place(placement, file, want, facts));
      await onPlaced(1);
    }
  });
  if (bulk.length > 0 || others.some(([, , { isIgnored }]) => isIgnored)) await freshenOverlay(job);
}

/** A harvest takes any file that the manifest lacks for a command's work, so a sync that ends early must leave none. */
async function replace(
  tree: string,
  manifest: Manifest,
  file: string,
  put: () => Promise<Placed | undefined>,
): Promise<void> {
  manifest.delete(file);
  try {
    const placed = await put();
    if (placed) manifest.set(file, placed);
  } catch (error) {
    removeCopy(path.join(tree, file));
    throw error;
  }
}

async function removeUnwanted({ placement: { tree }, manifest, wanted, signal }: MirrorJob): Promise<void> {
  const unwanted: string[] = [];
  await forEachPaced(manifest.keys(), (file) => {
    if (!wanted.has(file)) unwanted.push(file);
  });
  const remove = (file: string): void => {
    if (statBelow(tree, file)) removeUnlessFilled(path.join(tree, file));
    manifest.delete(file);
  };
  // A folder's content has longer paths than the folder, so it is removed first.
  unwanted.sort((a, b) => b.length - a.length);
  await forEachPaced(unwanted, remove, signal);
}

function requireSpace(tree: string, bytes: number): void {
  const { bavail, bsize } = fs.statfsSync(tree);
  if (bavail * bsize >= bytes + SPARE_BYTES) return;
  const megabytes = (count: number): number => Math.round(count / 2 ** 20);
  throw new Refusal(
    `A copy of the workspace needs ${megabytes(bytes)} MB, and only ${megabytes(bavail * bsize)} MB are free at ${tree}.`,
  );
}

/** The folders known to be real, and whether this sync made them. */
type Folders = Map<string, 'old' | 'new'>;

/** Makes `folder` and its ancestors real folders, in place of any file or link. */
function makeFolder(tree: string, folder: string, folders: Folders): 'old' | 'new' {
  const known = folders.get(folder);
  if (known) return known;
  const absolute = path.join(tree, folder);
  const mayExist = makeFolder(tree, parentOf(folder), folders) === 'old';
  const stats = mayExist ? fs.lstatSync(absolute, { throwIfNoEntry: false }) : undefined;
  const age = stats?.isDirectory() ? 'old' : 'new';
  if (stats && age === 'new') removeCopy(absolute);
  if (age === 'new') inPinnedFolder(absolute, fs.mkdirSync);
  folders.set(folder, age);
  return age;
}

/** Build output that was just copied may be newer than the draft's sources, though it was not built from them. */
function freshenOverlay({ placement: { tree }, manifest, wanted }: MirrorJob): Promise<void> {
  return forEachPaced(wanted, ([file, { from }]) => {
    const placed = from === 'overlay' ? manifest.get(file) : undefined;
    const stats = placed && statBelow(tree, file);
    if (!placed || !stats) return;
    const time = laterThan(stats) / 1000;
    inPinnedFolder(path.join(tree, file), (at) => fs.lutimesSync(at, time, time));
    placed.copy = stampOf(fs.lstatSync(path.join(tree, file)));
  });
}
