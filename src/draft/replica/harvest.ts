import type fs from 'node:fs';
import { Refusal } from '../../store/errors.js';
import { readVersion } from '../disk.js';
import { ancestorsOf, childOf } from '../paths.js';
import { fingerprint, isSameVersion, type FileVersion } from '../version.js';
import { forEachPaced, pace, walk } from '../walk.js';
import { A_FOLDER, FOLDER, OUTDATED, stampOf, type Manifest, type Placed } from './manifest.js';
import type { Pack } from './pack.js';

export interface Harvest {
  staged: string[];
  /** Changed files that are past the draft's limits, on size or on number. */
  tooLarge: string[];
}

export interface HarvestJob {
  root: string;
  tree: string;
  /** The workspace's place in the tree. */
  from: string;
  manifest: Manifest;
  pack: Pack;
  isIgnored: (file: string, isFolder: boolean) => boolean;
  stage: (file: string, seen: FileVersion | undefined, written: FileVersion | undefined) => Promise<void>;
}

/** Stages what has changed in a replica since its sync, outside ignored paths, and notes it in the manifest. */
export async function harvest(job: HarvestJob): Promise<Harvest> {
  const result: Harvest = { staged: [], tooLarge: [] };
  const breathe = pace();
  for (const [file, stats] of await findChanges(job)) {
    try {
      if (await take(job, file, stats)) result.staged.push(file);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      result.tooLarge.push(file);
      // The next sync undoes it, so that no later command passes thanks to a change that the user will never get.
      job.manifest.set(file, { source: OUTDATED, copy: stats ? stampOf(stats) : OUTDATED });
    }
    await breathe();
  }
  return result;
}

/** Removals come first, without stats. Only a file that differs is put to the ignore rules, which are the slow part. */
async function findChanges({ tree, from, manifest, isIgnored }: HarvestJob): Promise<[string, fs.Stats | undefined][]> {
  const present = new Set<Placed>();
  const folders = new Set<string>();
  const changed: [string, fs.Stats][] = [];
  await walk(tree, {
    from,
    skip: (file, isFolder) => isFolder && isIgnored(file, true),
    visit: (file, stats) => {
      if (stats.isDirectory()) return void folders.add(file);
      const placed = manifest.get(file);
      if (placed && placed.copy !== FOLDER) present.add(placed);
      if (stampOf(stats) !== placed?.copy && !isIgnored(file, false)) changed.push([file, stats]);
    },
  });

  const removed: [string, undefined][] = [];
  const inside = childOf(from, '');
  await forEachPaced(manifest, ([file, placed]) => {
    const isFolder = placed.copy === FOLDER;
    if ((isFolder ? folders.has(file) : present.has(placed)) || !file.startsWith(inside) || isIgnored(file, isFolder))
      return;
    if (isFolder) manifest.delete(file);
    else removed.push([file, undefined]);
  });
  return [...removed, ...changed];
}

/** Whether there was anything to stage. */
async function take(
  { root, tree, manifest, pack, stage }: HarvestJob,
  file: string,
  stats: fs.Stats | undefined,
): Promise<boolean> {
  const placed = manifest.get(file);
  // A file that was ignored when it was synced is not in the pack.
  const seen = placed?.packed ? pack.read(placed.packed) : placed && (await readVersion(root, file));
  const written = stats && (await readVersion(tree, file));
  const differs = !isSameVersion(seen, written);
  if (differs) await stage(file, seen, written);

  if (!stats || !written) manifest.delete(file);
  else if (placed && !differs) placed.copy = stampOf(stats);
  else {
    // It counts as synced, so the next sync leaves it and its time alone.
    for (const folder of ancestorsOf(file)) manifest.set(folder, A_FOLDER);
    manifest.set(file, { source: fingerprint(written), copy: stampOf(stats), packed: pack.add(written) });
  }
  return differs;
}
