import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../base/hash.js';
import { keepNewest } from '../../base/maps.js';
import { LESSONS_FILE } from '../../store/home.js';
import { fingerprint } from '../changes/version.js';
import { isByproduct } from '../files/byproducts.js';
import { readVersion } from '../files/disk.js';
import { IgnoreRules } from '../files/ignore-rules.js';
import { isGitData, parentOf } from '../files/paths.js';
import { extentOf, repositoryAt, type Extent } from '../files/repository.js';
import { pace, unlessUnreadable, walk } from '../files/walk.js';
import { stampOf, type Stamp } from '../replica/manifest.js';
import { CLOCK_TICK_MS, isOverlaid, type OverlayStamps } from '../replica/wanted.js';
import { isUnfinishedWrite } from '../review/safe-write.js';

export interface ContentId {
  /** Of the files that are not ignored. Accepting a hunk, or saving a file as it was, does not change it. */
  content: string;
  /** Changes with an ignored file such as .env, and with the entries of an ignored folder such as node_modules. */
  surroundings: string;
}

/** A file's part in an id, and the stamp at which it was read. */
type Readings = Map<string, { stamp: Stamp; line: string }>;

const MAX_WORKSPACES = 4;
/** By workspace, the most recent last. A file is read again only when its stamp has changed. */
const remembered = new Map<string, Readings>();

/** Names a workspace with an overlay on it, and the rest of its repository, which a check can read too. */
export async function identify(
  { workspace, pool, overlay }: { workspace: string; pool: string; overlay: OverlayStamps },
  signal: AbortSignal,
): Promise<ContentId> {
  const repository = await repositoryAt(workspace);
  const { root, prefix } = extentOf(workspace, repository, pool);
  const fromRoot = new Map([...overlay].map(([file, stamp]) => [prefix + file, stamp]));
  const survey = new Survey({ root, prefix }, fromRoot, new IgnoreRules(workspace, repository));
  await walk(root, { signal, skip: (file, _isFolder, stats) => !survey.meet(file, stats), visit: () => undefined });
  return survey.conclude(() => false, signal);
}

/** What one walk saw of a workspace. A check goes by the walk of its sync, since a later one could see a later save. */
export class Survey {
  private readonly startedAt = Date.now();
  private readonly folders = new Set(['']);
  private readonly files = new Map<string, Stamp>();
  /** These could change again and keep their stamps. */
  private readonly justSaved: string[] = [];
  private readonly ignored: string[] = [];

  constructor(
    private readonly extent: Extent,
    private readonly overlay: OverlayStamps,
    private readonly rules: IgnoreRules,
  ) {}

  /** Takes each entry, a folder before its content. False for one that is no part of the content. */
  meet(file: string, stats: fs.Stats): boolean {
    const isFolder = stats.isDirectory();
    if (!this.folders.has(parentOf(file)) || isOverlaid(this.overlay, file, isFolder)) return false;
    if (isGitData(file) || isUnfinishedWrite(file) || this.isTillers(file)) return false;
    const isIgnored = this.rules.ignoresFromTop(this.extent.root, file, isFolder);
    if (isIgnored && isByproduct(file)) return false;
    if (isIgnored) this.ignored.push(`${file} ${stats.ctimeMs}`);
    else if (isFolder) this.folders.add(file);
    else {
      this.files.set(file, stampOf(stats));
      if (stats.ctimeMs > this.startedAt - CLOCK_TICK_MS) this.justSaved.push(file);
    }
    return !isIgnored;
  }

  /** If a file changed between the walk and its being read or copied, the id is like no other. */
  async conclude(wasCopied: (file: string) => boolean, signal: AbortSignal): Promise<ContentId> {
    const { files } = this;
    const { root } = this.extent;
    const yieldToEventLoop = pace(signal);
    const earlier = remembered.get(root);
    const now: Readings = new Map();
    const lines = [...this.overlay].flatMap(([file, stamp]) =>
      stamp && !this.isTillers(file) ? `${file} ${stamp}` : [],
    );
    for (const [file, stamp] of files) {
      const known = earlier?.get(file);
      const reading = known?.stamp === stamp ? known : { stamp, line: await lineFor(root, file, stamp) };
      const wasOpened = reading !== known || wasCopied(file);
      const isSteady = !wasOpened || hasStamp(root, file, stamp);
      if (isSteady) now.set(file, reading);
      lines.push(isSteady ? reading.line : randomUUID());
      if (wasOpened) await yieldToEventLoop();
    }
    for (const file of this.justSaved) now.delete(file);
    remembered.delete(root);
    remembered.set(root, now);
    keepNewest(remembered, MAX_WORKSPACES);
    return { content: sha256(lines.sort().join('\0')), surroundings: sha256(this.ignored.sort().join('\0')) };
  }

  /** Keeping a lesson writes this file, which no check reads. */
  private isTillers(file: string): boolean {
    return file === this.extent.prefix + LESSONS_FILE;
  }
}

/** A file that is too large to read, or is someone else's, goes by its stamp. */
async function lineFor(root: string, file: string, stamp: Stamp): Promise<string> {
  return `${file} ${await readVersion(root, file).then(fingerprint, () => stamp)}`;
}

function hasStamp(root: string, file: string, stamp: Stamp): boolean {
  const stats = unlessUnreadable(() => fs.lstatSync(path.join(root, file)));
  return stats !== undefined && stampOf(stats) === stamp;
}
