import fs from 'node:fs';
import type { FileVersion } from '../changes/version.js';
import { OUTDATED, type Manifest, type ManifestEntry } from './manifest.js';

/** How much of a pack may be versions that nothing refers to any more. */
const MAX_WASTE_BYTES = 128 * 2 ** 20;

/**
 * The bytes of each reviewable file as it was synced, end to end in one file. Harvest compares with these: the
 * workspace may have moved on during the command, and comparing with it would revert what the user typed.
 */
export class Pack {
  private readonly descriptor: number;
  size: number;

  /** Empties the manifest too if it has to start afresh. */
  constructor(
    file: string,
    private readonly manifest: Manifest,
  ) {
    this.descriptor = fs.openSync(file, fs.constants.O_RDWR | fs.constants.O_CREAT, 0o600);
    this.size = fs.fstatSync(this.descriptor).size;
    let used = 0;
    for (const { packed } of manifest.values()) used += packed?.size ?? 0;
    if (manifest.size > 0 && used <= this.size && this.size - used <= MAX_WASTE_BYTES) return;
    manifest.clear();
    fs.ftruncateSync(this.descriptor);
    this.size = 0;
  }

  add({ type, bytes }: FileVersion): ManifestEntry['packed'] {
    return { type, at: this.append(bytes), size: bytes.length };
  }

  /** Returns where the bytes start. */
  append(bytes: Buffer): number {
    const at = this.size;
    for (let done = 0; done < bytes.length;) done += fs.writeSync(this.descriptor, bytes, done, undefined, at + done);
    this.size += bytes.length;
    return at;
  }

  read({ type, at, size }: NonNullable<ManifestEntry['packed']>): FileVersion {
    const bytes = Buffer.alloc(size);
    fs.readSync(this.descriptor, bytes, 0, size, at);
    return { type, bytes };
  }

  /** Drops every version, also those that nothing refers to. The next sync copies their files again. */
  empty(): void {
    for (const [file, synced] of this.manifest)
      if (synced.packed) this.manifest.set(file, { ...synced, source: OUTDATED, packed: undefined });
    fs.ftruncateSync(this.descriptor);
    this.size = 0;
  }

  close(): void {
    fs.closeSync(this.descriptor);
  }
}
