import fs from 'node:fs';
import path from 'node:path';
import { repositoryAt } from '../files/repository.js';
import { layoutOf, type Layout, type ReplicaOptions } from './layout.js';
import { saveManifest, takeManifest, type Manifest } from './manifest.js';
import { Pack } from './pack.js';
import { lease, MANIFEST, removePoolInStore, type Lease } from './pool.js';
import { removeTree } from './reset.js';

/** A leased folder of the pool, with the records of the copy that its last holder has left in it. */
export class ReplicaFolder {
  /** Only a work replica has a pack. */
  readonly pack: Pack | undefined;

  static async open(options: ReplicaOptions): Promise<ReplicaFolder> {
    const repository = await repositoryAt(options.workspace);
    await removePoolInStore(options.store, options.workspace);
    const leased = lease(options);
    const layout = layoutOf(options, repository, leased.folder);
    const manifest = await takeManifest(path.join(leased.folder, MANIFEST), kindOf(layout));
    await removeTree(layout.scratch);
    for (const folder of [layout.tree, layout.real]) fs.mkdirSync(folder, { recursive: true });
    return new ReplicaFolder(options, leased, layout, manifest);
  }

  private constructor(
    { purpose }: ReplicaOptions,
    private readonly lease: Lease,
    readonly layout: Layout,
    readonly manifest: Manifest,
  ) {
    this.pack = purpose === 'work' ? new Pack(this.at('pack'), manifest) : undefined;
  }

  at(name: string): string {
    return path.join(this.lease.folder, name);
  }

  /** A copy that is not kept for the next session is deleted. */
  async release(isKept: boolean): Promise<void> {
    this.pack?.close();
    await removeTree(this.layout.scratch);
    if (isKept) await saveManifest(this.at(MANIFEST), kindOf(this.layout), this.manifest);
    await this.lease.release(isKept);
  }

  /** For a folder that has been deleted. Another session may have one at the same path by now. */
  abandon(): Promise<void> {
    this.pack?.close();
    return this.lease.release(true);
  }
}

/** The kind of a saved manifest. Files that were rewritten for other paths cannot be reused. */
function kindOf({ paths }: Layout): string {
  return JSON.stringify(paths);
}
