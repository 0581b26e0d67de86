import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../store/hash.js';
import { readVersion, statBelow } from '../disk.js';
import { MAX_FILE_BYTES, type FileVersion } from '../version.js';

/**
 * A second copy of each reviewable file as it was synced. Harvest compares with this: the workspace may have
 * moved on during the command, and comparing with it would revert what the user typed.
 */
export class SyncedCopies {
  constructor(
    private readonly folder: string,
    private readonly tree: string,
  ) {
    fs.mkdirSync(folder, { recursive: true });
  }

  save(file: string): void {
    const [source, copy] = [path.join(this.tree, file), path.join(this.folder, sha256(file))];
    const stats = fs.lstatSync(source);
    fs.rmSync(copy, { force: true });
    if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source), copy);
    else if (stats.size <= MAX_FILE_BYTES) fs.copyFileSync(source, copy, fs.constants.COPYFILE_FICLONE);
  }

  has(file: string): boolean {
    return statBelow(this.folder, sha256(file)) !== undefined;
  }

  read(file: string): Promise<FileVersion | undefined> {
    return readVersion(this.folder, sha256(file));
  }
}
