import fs from 'node:fs';
import path from 'node:path';
import { hasCode } from '../../store/errors.js';
import { removeIfEmpty, writeVersion } from '../disk.js';
import { parentOf, pathWithin } from '../paths.js';
import { pace, walk } from '../walk.js';
import { FOLDER, stampOf, type Manifest } from './manifest.js';
import type { Wanted } from './wanted.js';

export interface MirrorJob {
  workspace: string;
  tree: string;
  manifest: Manifest;
  wanted: Map<string, Wanted>;
  isIgnored(file: string, isFolder: boolean): boolean;
  /** Whether to leave what a command did to this path, for as long as the source stays the same. */
  keeps(file: string, isFolder: boolean): boolean;
  onCopied(file: string): void;
  onProgress(done: number, total: number): void;
  signal: AbortSignal;
}

/** Larger files are copied off the host's thread. */
const QUICK_COPY_BYTES = 2 ** 20;

/** Makes a replica's tree hold what is wanted, touching only what differs. */
export async function mirror(job: MirrorJob): Promise<void> {
  const { tree, manifest, wanted, signal } = job;
  const breathe = pace(signal);
  const actual = await walk(tree, { skip: (file) => file === '.git', signal });

  // Only paths that the walk found are removed. Any other could lead through a link that a command made.
  for (const [file, stats] of [...actual].reverse()) {
    if (wanted.has(file) || (!manifest.has(file) && job.keeps(file, stats.isDirectory()))) continue;
    if (stats.isDirectory()) removeIfEmpty(path.join(tree, file));
    else fs.unlinkSync(path.join(tree, file));
    await breathe();
  }
  for (const file of manifest.keys()) if (!wanted.has(file)) manifest.delete(file);

  const outdated = [...wanted].filter(([file, want]) => {
    const known = manifest.get(file);
    if (known?.source !== want.stamp) return true;
    const stats = actual.get(file);
    return (
      (stats && stampOf(stats)) !== known.copy && (want.from === 'overlay' || !job.keeps(file, want.from === 'folder'))
    );
  });
  const folders = new Set(['']);
  for (const [done, [file, want]] of outdated.entries()) {
    manifest.delete(file);
    if (want.from === 'folder') {
      makeFolder(tree, file, folders);
      manifest.set(file, { source: FOLDER, copy: FOLDER });
    } else {
      makeFolder(tree, parentOf(file), folders);
      await place(job, file, want, actual.get(file));
    }
    job.onProgress(done + 1, outdated.length);
    await breathe();
  }

  // Build output that was just copied may be newer than the draft's sources, though it was not built from them.
  if (!outdated.some(([file, want]) => want.from === 'disk' && job.isIgnored(file, false))) return;
  for (const [file, want] of wanted) {
    if (want.from === 'overlay') settle(job, file, want, laterThan(fs.lstatSync(path.join(tree, file))));
  }
}

/** Makes `folder` and its ancestors real folders, in place of any file or link. */
function makeFolder(tree: string, folder: string, made: Set<string>): void {
  if (made.has(folder)) return;
  makeFolder(tree, parentOf(folder), made);
  const absolute = path.join(tree, folder);
  const stats = fs.lstatSync(absolute, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory()) fs.unlinkSync(absolute);
  if (!stats?.isDirectory()) fs.mkdirSync(absolute);
  made.add(folder);
}

async function place(
  job: MirrorJob,
  file: string,
  want: Exclude<Wanted, { from: 'folder' }>,
  earlier?: fs.Stats,
): Promise<void> {
  if (earlier) fs.rmSync(path.join(job.tree, file), { recursive: true, force: true });
  if (want.from === 'overlay') await writeVersion(job.tree, file, want.version);
  else if (!(await copy(job, file, want.stats))) return;
  const keepsItsTime = want.from === 'disk' && (!earlier || job.isIgnored(file, false));
  settle(job, file, want, keepsItsTime ? want.stats.mtimeMs : laterThan(earlier));
  job.onCopied(file);
}

/** False if the file is gone by now or is not the user's to read. */
async function copy({ workspace, tree }: MirrorJob, file: string, stats: fs.Stats): Promise<boolean> {
  const [source, target] = [path.join(workspace, file), path.join(tree, file)];
  try {
    if (stats.isSymbolicLink()) fs.symlinkSync(linkTarget(workspace, source), target);
    else if (stats.size <= QUICK_COPY_BYTES) fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
    else await fs.promises.copyFile(source, target, fs.constants.COPYFILE_FICLONE);
    return true;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'EACCES', 'EPERM', 'EBUSY')) return false;
    throw error;
  }
}

/** An absolute link into the workspace becomes relative, or it would lead from the replica to the user's files. */
function linkTarget(workspace: string, link: string): string {
  const target = fs.readlinkSync(link);
  const leadsInside = path.isAbsolute(target) && pathWithin(workspace, target) !== undefined;
  return leadsInside ? path.relative(path.dirname(link), target) || '.' : target;
}

/** Make, cargo and Python's bytecode cache see a change only if the time moves on by a whole second. */
function laterThan(earlier: fs.Stats | undefined): number {
  return Math.max(Date.now(), Math.ceil(earlier?.mtimeMs ?? 0) + 1001);
}

function settle({ tree, manifest }: MirrorJob, file: string, want: Wanted, timeMs: number): void {
  const absolute = path.join(tree, file);
  fs.lutimesSync(absolute, timeMs / 1000, timeMs / 1000);
  manifest.set(file, { source: want.stamp, copy: stampOf(fs.lstatSync(absolute)) });
}
