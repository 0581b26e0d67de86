import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../../../base/errors.js';
import { statBelow } from '../../files/disk.js';
import { parentOf } from '../../files/paths.js';
import { createYielder, forEachPaced } from '../../files/walk.js';
import { stampOf } from '../../index/stamp.js';
import { FOLDER_ENTRY, type Manifest, type ManifestEntry } from '../manifest.js';
import { inPinnedFolder, removeCopy, removeUnlessFilled } from '../tree-files.js';
import { bulkCopy, type BulkCopyOptions } from './bulk-copy.js';
import type { NewFile } from './copy-batch.js';
import { copyEntry, laterThan } from './copy-entry.js';
import type { OnProgress } from './progress.js';
import type { DiskFile, PlannedEntry, TreePlan } from './tree-plan.js';

export interface MirrorOptions extends Pick<BulkCopyOptions, 'context' | 'manifest' | 'isBackground' | 'signal'> {
  plan: Pick<TreePlan, 'entries' | 'scope'>;
  /** True for the files that stay out of the pack. */
  isIgnored: (file: string, entry: PlannedEntry) => boolean;
  onProgress?: OnProgress;
}

/** The user's own work needs some room too. */
const SPARE_BYTES = 64 * 2 ** 20;

/** Makes a replica's tree hold what is planned, and returns the paths that it copied. It trusts the manifest. */
export async function mirror(options: MirrorOptions): Promise<string[]> {
  const { context, manifest, plan } = options;
  const outdated: [string, PlannedEntry][] = [];
  let known = 0;
  let bytes = 0;
  await forEachPaced(plan.entries, (pair) => {
    const [file, entry] = pair;
    const synced = manifest.get(file);
    if (synced) known++;
    if (synced?.source === entry.stamp) return;
    outdated.push(pair);
    if (entry.from === 'disk') bytes += entry.size;
  });
  if (known < manifest.size) await removeUnplanned(options);
  if (bytes > SPARE_BYTES) requireSpace(context.tree, bytes);
  await copy(options, outdated);
  return outdated.map(([file]) => file);
}

async function copy(options: MirrorOptions, outdated: [string, PlannedEntry][]): Promise<void> {
  const { context, manifest, isBackground, signal } = options;
  const folders: Folders = new Map([['', 'old']]);
  /** Makes a file's folder, and says whether the file may be in it. */
  const makeRoom = (file: string): boolean => makeFolder(options, parentOf(file), folders) === 'old';
  const added: [string, DiskFile][] = [];
  const others: [string, Exclude<PlannedEntry, { from: 'folder' }>][] = [];
  const plannedFolders: string[] = [];
  await forEachPaced(outdated, ([file, entry]) => {
    if (entry.from === 'folder') plannedFolders.push(file);
    else if (entry.from === 'disk' && !manifest.has(file)) added.push([file, entry]);
    else others.push([file, entry]);
  });

  const { isIgnored } = options;
  function* newFiles(): Generator<NewFile> {
    for (const [file, entry] of added)
      yield { file, entry, isIgnored: isIgnored(file, entry), mayExist: makeRoom(file) };
  }
  const yieldToEventLoop = createYielder(signal);
  let done = 0;
  const onCopied = (count: number): Promise<void> | undefined =>
    options.onProgress?.((done += count), added.length + others.length) ?? yieldToEventLoop();

  await bulkCopy({ context, files: newFiles(), count: added.length, manifest, isBackground, signal, onCopied });
  await forEachPaced(plannedFolders, (folder) => makeFolder(options, folder, folders), signal);
  for (const [file, entry] of others) {
    const facts = { isIgnored: isIgnored(file, entry), mayExist: makeRoom(file) };
    await replace(context.tree, manifest, file, () => copyEntry(context, file, entry, facts));
    await onCopied(1);
  }
  if (outdated.some(([file, entry]) => entry.from !== 'folder' && isIgnored(file, entry)))
    await freshenOverlay(options);
}

/** A harvest takes any file that the manifest lacks for a command's work, so a sync that ends early must leave none. */
async function replace(
  tree: string,
  manifest: Manifest,
  file: string,
  put: () => Promise<ManifestEntry | undefined>,
): Promise<void> {
  manifest.delete(file);
  try {
    const synced = await put();
    if (synced) manifest.set(file, synced);
  } catch (error) {
    removeCopy(path.join(tree, file));
    throw error;
  }
}

async function removeUnplanned({ context: { tree }, manifest, plan, signal }: MirrorOptions): Promise<void> {
  const unplanned: string[] = [];
  await forEachPaced(plan.scope ?? manifest.keys(), (file) => {
    if (!plan.entries.has(file) && manifest.has(file)) unplanned.push(file);
  });
  const remove = (file: string): void => {
    if (statBelow(tree, file)) removeUnlessFilled(path.join(tree, file));
    manifest.delete(file);
  };
  // A folder's content has longer paths than the folder, so it is removed first.
  unplanned.sort((a, b) => b.length - a.length);
  await forEachPaced(unplanned, remove, signal);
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
function makeFolder(options: MirrorOptions, folder: string, folders: Folders): 'old' | 'new' {
  const known = folders.get(folder);
  if (known) return known;
  const absolute = path.join(options.context.tree, folder);
  const mayExist = makeFolder(options, parentOf(folder), folders) === 'old';
  const stats = mayExist ? fs.lstatSync(absolute, { throwIfNoEntry: false }) : undefined;
  const age = stats?.isDirectory() ? 'old' : 'new';
  if (stats && age === 'new') removeCopy(absolute);
  if (age === 'new') inPinnedFolder(absolute, fs.mkdirSync);
  folders.set(folder, age);
  options.manifest.set(folder, FOLDER_ENTRY);
  return age;
}

/** Build output that was just copied may be newer than the draft's sources, though it was not built from them. */
function freshenOverlay({ context: { tree }, manifest, plan }: MirrorOptions): Promise<void> {
  return forEachPaced(plan.entries, ([file, { from }]) => {
    const synced = from === 'overlay' ? manifest.get(file) : undefined;
    const stats = synced && statBelow(tree, file);
    if (!synced || !stats) return;
    const time = laterThan(stats) / 1000;
    inPinnedFolder(path.join(tree, file), (at) => fs.lutimesSync(at, time, time));
    synced.copy = stampOf(fs.lstatSync(path.join(tree, file)));
  });
}
