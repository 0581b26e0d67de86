import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../../base/errors.js';
import { sha256 } from '../../base/hash.js';
import { LESSONS_FILE } from '../../store/home.js';
import { fingerprint, MAX_FILE_BYTES } from '../changes/version.js';
import { isByproduct } from '../files/byproducts.js';
import { ignoreRulesAt } from '../files/ignore-rules.js';
import { isBelow } from '../files/paths.js';
import { extentOf, repositoryAt, type Extent } from '../files/repository.js';
import { createYielder, unlessUnreadable } from '../files/walk.js';
import type { FileEntry } from '../index/entries.js';
import { readEntry } from '../index/read-entry.js';
import { stampOf } from '../index/stamp.js';
import type { TreeIndex } from '../index/tree-index.js';
import { projectRules, workspaceIndex, type ProjectEntry } from '../index/workspace-index.js';
import { isOverlaid, type OverlayStamps } from '../replica/sync/tree-plan.js';
import { isUnfinishedWrite } from '../review/safe-write.js';

export interface ContentId {
  /** A hash of the files that are not ignored. Accepting a hunk, or saving a file as it was, does not change it. */
  content: string;
  /** Changes with an ignored file such as .env, and with the entries of an ignored folder such as node_modules. */
  surroundings: string;
}

interface Place {
  workspace: string;
  store: string;
}

/** Hashes a workspace with an overlay on it, and the rest of its repository, which a check can read too. */
export async function identify(
  { workspace, store, overlay }: Place & { overlay: OverlayStamps },
  signal: AbortSignal,
): Promise<ContentId> {
  const rules = await ignoreRulesAt(workspace);
  const extent = extentOf(workspace, rules.repository, store);
  const { tree, project } = workspaceIndex(extent);
  const selecting = projectRules(extent.root, rules);
  const fromRoot = new Map([...overlay].map(([file, stamp]) => [extent.prefix + file, stamp]));
  const scan = await tree.read({ enters: selecting.enters, signal }, async () => {
    return new ContentScan(extent, fromRoot, await project.update(selecting, signal), tree);
  });
  return scan.finish(() => false, signal);
}

/** Has the next id and the next sync rest on a real walk, and not on what a watcher has reported. */
export async function requireWalk({ workspace, store }: Place): Promise<void> {
  workspaceIndex(extentOf(workspace, await repositoryAt(workspace), store)).tree.requireAudit();
}

/** A workspace as one read of its index saw it. A check uses the read of its own sync, since a later one could see a later save. */
export class ContentScan {
  /** The folders on disk in whose place the overlay has a file. */
  private readonly hidden: string[];
  private readonly surroundings: string;

  constructor(
    private readonly extent: Extent,
    private readonly overlay: OverlayStamps,
    private readonly entries: readonly ProjectEntry[],
    index: TreeIndex,
  ) {
    this.hidden = [...overlay].flatMap(([file, stamp]) => (stamp && index.get(file)?.kind === 'folder' ? file : []));
    const ignored = entries.filter((item) => item.isIgnored && this.counts(item) && !isByproduct(item.file));
    // The index does not look into an ignored folder, and so does not know when its time moves.
    const lines = ignored.map(({ file, entry }) => {
      const { ctimeMs } = entry.kind === 'folder' ? (statusOf(extent.root, file) ?? entry) : entry;
      return `${file} ${ctimeMs}`;
    });
    this.surroundings = sha256(lines.sort().join('\0'));
  }

  /** If a file changed between the scan and its being read or copied, the id is random, so that it matches no other. */
  async finish(wasCopied: (file: string) => boolean, signal: AbortSignal): Promise<ContentId> {
    const { root } = this.extent;
    const yieldToEventLoop = createYielder(signal);
    const lines: string[] = [];
    for (const item of this.entries) {
      const { file, entry, isIgnored } = item;
      if (isIgnored || entry.kind === 'folder' || !this.counts(item)) continue;
      if (entry.contentLine !== undefined && !wasCopied(file)) {
        lines.push(entry.contentLine);
        continue;
      }
      const line = entry.contentLine ?? lineFor(root, file, entry);
      const stats = statusOf(root, file);
      entry.contentLine = stats && stampOf(stats) === entry.stamp ? line : undefined;
      lines.push(entry.contentLine ?? randomUUID());
      const turn = yieldToEventLoop();
      if (turn) await turn;
    }
    for (const [file, stamp] of this.overlay) if (stamp && !this.isTillers(file)) lines.push(`${file} ${stamp}`);
    return { content: sha256(lines.sort().join('\0')), surroundings: this.surroundings };
  }

  private counts({ file, entry }: ProjectEntry): boolean {
    if (isOverlaid(this.overlay, file, entry.kind === 'folder') || isUnfinishedWrite(file) || this.isTillers(file))
      return false;
    return !this.hidden.some((folder) => isBelow(folder, file));
  }

  /** Keeping a lesson writes this file, which no check reads. */
  private isTillers(file: string): boolean {
    return file.endsWith(LESSONS_FILE) && file === this.extent.prefix + LESSONS_FILE;
  }
}

/** A file that is too large to read, or that belongs to another user, is represented by its stamp. */
function lineFor(root: string, file: string, entry: FileEntry): string {
  const version =
    entry.size > MAX_FILE_BYTES ? undefined : orUndefined(() => readEntry(`${root}${path.sep}${file}`, entry));
  return `${file} ${version ? fingerprint(version) : entry.stamp}`;
}

function statusOf(root: string, file: string): fs.Stats | undefined {
  return unlessUnreadable(() => fs.lstatSync(`${root}${path.sep}${file}`));
}
