import fs from 'node:fs';
import path from 'node:path';
import { isByproduct } from '../../files/byproducts.js';
import { isDependency } from '../../files/folder-kinds.js';
import { forEachPaced, walk } from '../../files/walk.js';
import { FOLDER, stampOf } from '../../index/stamp.js';
import { TreeIndex } from '../../index/tree-index.js';
import { saveManifest, takeManifest, type Manifest } from '../manifest.js';
import { reset } from '../reset.js';
import { SecretFilter, type SecretAccess } from '../secrets/secret-filter.js';
import { OutwardLinks } from '../sync/links.js';
import { mirror } from '../sync/mirror.js';
import { isCopied, planTree } from '../sync/tree-plan.js';
import type { PathPair } from './path-map.js';

export interface LinkedSyncOptions {
  access: SecretAccess;
  /** The workspace's paths, which files in a linked folder, such as a Python environment, may name. */
  paths: PathPair[];
  /** Where a link in the copy must lead, in place of a path of the user's. */
  copyOf: (real: string) => string;
  signal: AbortSignal;
}

/** A file that a command wrote or removed outside the workspace. */
export interface OutsideChange {
  /** The user's path. */
  file: string;
  isNew: boolean;
  /** Absent for a removal. */
  size?: number | undefined;
}

const MAX_BYTES = 512 * 2 ** 20;

/** Sources can be in a folder named `cache` or `logs`, but not in these. */
const TOOL_CACHE = /(^|\/)(__pycache__|\.\w*cache|\.nyc_output)\//;

/** The copy of a folder outside the workspace that the workspace depends on. What commands do to it is undone. */
export class LinkedFolder {
  private readonly filter: SecretFilter;
  private readonly links: OutwardLinks;

  /** With `only`, the copy holds just the file of that name. */
  static async open(pair: PathPair, only: string | undefined, manifestFile: string): Promise<LinkedFolder> {
    return new LinkedFolder(pair, only, manifestFile, await takeManifest(manifestFile, pair.real));
  }

  private constructor(
    readonly pair: PathPair,
    private readonly only: string | undefined,
    private readonly manifestFile: string,
    private readonly manifest: Manifest,
  ) {
    this.filter = new SecretFilter(pair.real);
    this.links = new OutwardLinks(pair.real);
  }

  /** False if the folder is too large to copy. */
  async sync({ access, paths, copyOf, signal }: LinkedSyncOptions): Promise<boolean> {
    const { manifest, only } = this;
    const { real: root, copy: tree } = this.pair;
    const leftOut = new Set(only === undefined ? [] : fs.readdirSync(root).filter((name) => name !== only));
    const index = new TreeIndex(root);
    const enters = (folder: string): boolean => isCopied(folder, leftOut);
    const plan = await index.read({ enters, signal }, () => planTree(index, { overlay: new Map(), leftOut, signal }));
    if (plan.bytes > MAX_BYTES) return false;
    const outwardLinks = this.links.among(plan);
    const git = { isTracked: () => true, isIgnored: isDependency };
    await this.filter.apply(plan, { git, outwardLinks }, access, signal);
    this.links.redirect(plan, outwardLinks, copyOf);

    if (fs.lstatSync(tree, { throwIfNoEntry: false })?.isDirectory() === false) fs.rmSync(tree);
    fs.mkdirSync(tree, { recursive: true });
    await reset({ tree, manifest, spared: new Set(), signal });
    const context = { root, tree, paths, standIns: access.standIns };
    await mirror({ context, manifest, plan, isIgnored: () => true, signal });
    return true;
  }

  /** The files that commands have written since a time, or removed. */
  async changes(since: number): Promise<OutsideChange[]> {
    const { manifest } = this;
    const changes: OutsideChange[] = [];
    const note = (file: string, isNew: boolean, size?: number): void => {
      if (isDependency(file) || isByproduct(file) || TOOL_CACHE.test(file)) return;
      changes.push({ file: path.join(this.pair.real, file), isNew, size });
    };
    const present = new Set<string>();
    await walk(this.pair.copy, {
      visit: (file, stats) => {
        present.add(file);
        if (!stats.isDirectory() && stats.ctimeMs >= since && stampOf(stats) !== manifest.get(file)?.copy)
          note(file, !manifest.has(file), stats.size);
      },
    });
    await forEachPaced(manifest, ([file, { copy }]) => {
      if (!present.has(file) && manifest.delete(file) && copy !== FOLDER) note(file, false);
    });
    return changes;
  }

  async save(): Promise<void> {
    fs.mkdirSync(path.dirname(this.manifestFile), { recursive: true });
    await saveManifest(this.manifestFile, this.pair.real, this.manifest);
  }
}
