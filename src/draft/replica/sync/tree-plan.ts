import { setTimeout as sleep } from 'node:timers/promises';
import { getOrCreate } from '../../../base/maps.js';
import { ancestorsOf, childOf, parentOf, withAncestors } from '../../files/paths.js';
import { TILLERIGNORE } from '../../files/secret-paths.js';
import { forEachPaced } from '../../files/walk.js';
import type { Entry, FileEntry } from '../../index/entries.js';
import { CLOCK_TICK_MS, FOLDER, type Stamp } from '../../index/stamp.js';
import type { TreeIndex } from '../../index/tree-index.js';

export interface DiskFile {
  from: 'disk';
  stamp: Stamp;
  kind: 'file' | 'link';
  size: number;
  mode: number;
  mtimeMs: number;
  /** For a link that leaves the root: the absolute path that its copy must lead to. */
  leadsTo?: string | undefined;
}

/** A secret file, with its values made up unless `isReal`. */
export interface SecretFile {
  from: 'secret';
  stamp: Stamp;
  isOverlaid: boolean;
  isReal: boolean;
}

/** What belongs at one path of a replica. */
export type PlannedEntry = { from: 'folder'; stamp: Stamp } | DiskFile | SecretFile | { from: 'overlay'; stamp: Stamp };

/** The fingerprint of each version in an overlay. Undefined stands for a deleted file. */
export type OverlayStamps = ReadonlyMap<string, string | undefined>;

export interface TreePlan {
  entries: Map<string, PlannedEntry>;
  /** The paths that the plan decides on, if not all. Those that have no entry do not belong in the replica. */
  scope: Set<string> | undefined;
  /** Has the plan decide on one more path. */
  include(file: string): void;
  /** The folders that hold a .git. */
  repositories: Set<string>;
  /** The .tillerignore files on disk. */
  ruleFiles: Set<string>;
  /** These two count only what is in the scope. */
  links: string[];
  bytes: number;
}

export interface PlanOptions {
  overlay: OverlayStamps;
  leftOut: ReadonlySet<string>;
  signal: AbortSignal;
}

const PLANNED_FOLDER: PlannedEntry = { from: 'folder', stamp: FOLDER };

/** Whether an overlay hides an entry on disk. A deleted file does not hide a folder that has its name. */
export function isOverlaid(overlay: OverlayStamps, file: string, isFolder: boolean): boolean {
  return isFolder ? overlay.get(file) !== undefined : overlay.has(file);
}

/** Whether a plan needs the content of a folder from the index. */
export function isCopied(folder: string, leftOut: ReadonlySet<string>): boolean {
  return !isGitFolder(folder) && !leftOut.has(folder);
}

/** Everything below the index's root, ignored files too, with the overlay laid over it. Call it during a read. */
export async function planTree(index: TreeIndex, options: PlanOptions): Promise<TreePlan> {
  const plan = new Plan(index, options, undefined);
  await index.visit((file, entry) => plan.add(file, entry), options.signal);
  await plan.addOverlay();
  await plan.settle();
  return plan;
}

/** Like `planTree`, for the overlay and these paths alone. They must include all that has changed since `earlier`. */
export async function planPaths(
  index: TreeIndex,
  options: PlanOptions,
  paths: Iterable<string>,
  earlier: Pick<TreePlan, 'repositories' | 'ruleFiles'>,
): Promise<TreePlan> {
  const plan = new Plan(index, options, new Set());
  plan.repositories = new Set(earlier.repositories);
  plan.ruleFiles = new Set(earlier.ruleFiles);
  await forEachPaced(paths, (file) => plan.include(file), options.signal);
  await plan.addOverlay();
  await plan.settle();
  return plan;
}

class Plan implements TreePlan {
  readonly entries = new Map<string, PlannedEntry>();
  readonly links: string[] = [];
  repositories = new Set<string>();
  ruleFiles = new Set<string>();
  bytes = 0;
  /** Until this time, a file that has only just changed could change again and keep its stamp. */
  private settlesAt = 0;
  private readonly isEntered = withAncestors((folder) => !this.skips(folder, true));

  constructor(
    private readonly index: TreeIndex,
    private readonly options: PlanOptions,
    readonly scope: Set<string> | undefined,
  ) {}

  include(file: string): void {
    if (!this.scope || this.scope.has(file) || file === '') return;
    this.scope.add(file);
    if (isGitFolder(file)) this.repositories.delete(parentOf(file));
    this.ruleFiles.delete(file);
    const entry = this.isEntered(parentOf(file)) ? this.index.get(file) : undefined;
    if (entry) this.add(file, entry);
  }

  /** Returns whether the entry is planned. */
  add(file: string, entry: Entry): boolean {
    if (isGitFolder(file)) this.repositories.add(parentOf(file));
    if (file.slice(-TILLERIGNORE.length).toLowerCase() === TILLERIGNORE) this.ruleFiles.add(file);
    if (this.skips(file, entry.kind === 'folder')) return false;
    if (entry.kind === 'folder') this.entries.set(file, PLANNED_FOLDER);
    else {
      const { kind, size, mode, mtimeMs } = entry;
      this.entries.set(file, { from: 'disk', stamp: this.stampFor(entry), kind, size, mode, mtimeMs });
      if (kind === 'link') this.links.push(file);
      this.bytes += size;
    }
    return true;
  }

  async addOverlay(): Promise<void> {
    const filled = new Set<string>();
    const vacated = new Set<string>();
    await forEachPaced(this.options.overlay, ([file, stamp]) => {
      this.include(file);
      for (const folder of ancestorsOf(file)) {
        this.include(folder);
        (stamp ? filled : vacated).add(folder);
      }
      if (stamp) this.entries.set(file, { from: 'overlay', stamp });
    });
    for (const folder of filled) {
      this.entries.set(folder, PLANNED_FOLDER);
      vacated.delete(folder);
    }
    await this.dropEmptied(vacated);
  }

  /** Whoever reads a planned file after this wait sees every write that its stamp stands for. */
  async settle(): Promise<void> {
    const waitMs = this.settlesAt - performance.now();
    if (waitMs > 0) await sleep(waitMs);
  }

  /** A folder goes with its last file, as it will on accept. */
  private dropEmptied(vacated: Set<string>): Promise<void> {
    const { overlay, leftOut } = this.options;
    const answers = new Map<string, boolean>();
    const isGone = (file: string, { kind }: Entry): boolean =>
      leftOut.has(file) || (kind === 'folder' ? isEmptied(file) : overlay.has(file));
    const isEmptied = (folder: string): boolean =>
      getOrCreate(answers, folder, () => {
        const entry = this.index.get(folder);
        if (!vacated.has(folder) || entry?.kind !== 'folder' || overlay.get(folder) !== undefined) return false;
        return [...entry.children].every(([name, child]) => isGone(childOf(folder, name), child));
      });
    return forEachPaced(vacated, (folder) => isEmptied(folder) && this.entries.delete(folder));
  }

  /** A file on a server whose clock is ahead settles too late to wait for, so each sync copies it until then. */
  private stampFor({ stamp, isFresh, ctimeMs }: FileEntry): Stamp {
    if (!isFresh) return stamp;
    const ageMs = Date.now() - ctimeMs;
    if (ageMs < -CLOCK_TICK_MS) return `fresh at ${performance.now()}`;
    this.settlesAt = Math.max(this.settlesAt, performance.now() + CLOCK_TICK_MS - ageMs);
    return stamp;
  }

  private skips(file: string, isFolder: boolean): boolean {
    return !isCopied(file, this.options.leftOut) || isOverlaid(this.options.overlay, file, isFolder);
  }
}

function isGitFolder(file: string): boolean {
  return file === '.git' || file.endsWith('/.git');
}
