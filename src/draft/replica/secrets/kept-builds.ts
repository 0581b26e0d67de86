import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../../base/hash.js';
import { makeRoomFor, statBelow } from '../../files/disk.js';

/**
 * A build folder that is too large to copy persists from check to check. A run with stand-ins gets one of its own, since it
 * must not read what a run with the real secrets wrote.
 */
export class KeptBuilds {
  /** Whether the tree holds the builds of runs with real secrets, as it does between sessions. */
  private areReal = true;
  private folders: string[] = [];

  /** The builds that are not in use wait in the folder `store`. */
  constructor(
    private readonly tree: string,
    private readonly store: string,
  ) {}

  async use(realSecrets: boolean, folders = this.folders): Promise<void> {
    this.folders = folders;
    if (realSecrets === this.areReal) return;
    this.areReal = realSecrets;
    fs.mkdirSync(this.store, { recursive: true });
    for (const folder of folders) {
      const stored = (isReal: boolean): string => path.join(this.store, sha256(`${isReal} ${folder}`));
      if (statBelow(this.tree, folder)) fs.renameSync(path.join(this.tree, folder), stored(!realSecrets));
      if (!fs.existsSync(stored(realSecrets))) continue;
      await makeRoomFor(this.tree, folder);
      fs.renameSync(stored(realSecrets), path.join(this.tree, folder));
    }
  }
}
