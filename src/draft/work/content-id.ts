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
import { createYielder, unlessUnreadable, walk } from '../files/walk.js';
import { stampOf, type Stamp } from '../index/stamp.js';
import { CLOCK_TICK_MS, isOverlaid, type OverlayStamps } from '../replica/tree-plan.js';
import { isUnfinishedWrite } from '../review/safe-write.js';

export interface ContentId {
  /** A hash of the files that are not ignored. Accepting a hunk, or saving a file as it was, does not change it. */
  content: string;
  /** Changes with an ignored file such as .env, and with the entries of an ignored folder such as node_modules. */
  surroundings: string;
}

/** A file's part in an id, and the stamp at which it was read. */
type FileHashes = Map<string, { stamp: Stamp; line: string }>;

const MAX_WORKSPACES = 4;
/** By workspace, the most recent last. A file is read again only when its stamp has changed. */
const remembered = new Map<string, FileHashes>();

/** Hashes a workspace with an overlay on it, and the rest of its repository, which a check can read too. */
export async function identify(
  { workspace, store, overlay }: { workspace: string; store: string; overlay: OverlayStamps },
  signal: AbortSignal,
): Promise<ContentId> {
  const repository = await repositoryAt(workspace);
  const { root, prefix } = extentOf(workspace, repository, store);
  const fromRoot = new Map([...overlay].map(([file, stamp]) => [prefix + file, stamp]));
  const scan = new ContentScan({ root, prefix }, fromRoot, new IgnoreRules(workspace, repository));
  await walk(root, { signal, skip: (file, _isFolder, stats) => !scan.add(file, stats), visit: () => undefined });
  return scan.finish(() => false, signal);
}

/** What one walk saw of a workspace. A check uses the walk of its own sync, since a later walk could see a later save. */
export class ContentScan {
  private readonly startedAt = Date.now();
  private readonly folders = new Set(['']);
  private readonly files = new Map<string, Stamp>();
  /** Files so fresh that they could change again and keep their stamps. */
  private readonly justSaved: string[] = [];
  private readonly ignored: string[] = [];

  constructor(
    private readonly extent: Extent,
    private readonly overlay: OverlayStamps,
    private readonly rules: IgnoreRules,
  ) {}

  /** Call this for each entry, a folder before its content. Returns false for an entry that is no part of the content. */
  add(file: string, stats: fs.Stats): boolean {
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

  /** If a file changed between the walk and its being read or copied, the id is random, so that it matches no other. */
  async finish(wasCopied: (file: string) => boolean, signal: AbortSignal): Promise<ContentId> {
    const { files } = this;
    const { root } = this.extent;
    const yieldToEventLoop = createYielder(signal);
    const earlier = remembered.get(root);
    const now: FileHashes = new Map();
    const lines = [...this.overlay].flatMap(([file, stamp]) =>
      stamp && !this.isTillers(file) ? `${file} ${stamp}` : [],
    );
    for (const [file, stamp] of files) {
      const known = earlier?.get(file);
      const hashed = known?.stamp === stamp ? known : { stamp, line: await lineFor(root, file, stamp) };
      const wasOpened = hashed !== known || wasCopied(file);
      const isUnchanged = !wasOpened || hasStamp(root, file, stamp);
      if (isUnchanged) now.set(file, hashed);
      lines.push(isUnchanged ? hashed.line : randomUUID());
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

/** A file that is too large to read, or that belongs to another user, is represented by its stamp. */
async function lineFor(root: string, file: string, stamp: Stamp): Promise<string> {
  return `${file} ${await readVersion(root, file).then(fingerprint, () => stamp)}`;
}

function hasStamp(root: string, file: string, stamp: Stamp): boolean {
  const stats = unlessUnreadable(() => fs.lstatSync(path.join(root, file)));
  return stats !== undefined && stampOf(stats) === stamp;
}
