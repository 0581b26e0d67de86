import fs from 'node:fs';
import { finished } from 'node:stream/promises';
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
  private size: number;
  private stream: fs.WriteStream | undefined;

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

  /** Versions can be added only during `work`. They are written in the background, and can be read once this returns. */
  async filling<T>(work: () => Promise<T>): Promise<T> {
    const start = this.size;
    this.stream = fs.createWriteStream('', { fd: this.descriptor, start, autoClose: false });
    const written = Promise.allSettled([finished(this.stream)]);
    const [result] = await Promise.allSettled([work()]);
    this.stream.end();
    const [end] = await written;
    if (end.status === 'rejected') {
      this.forgetFrom(start);
      throw end.reason;
    }
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  }

  add({ type, bytes }: FileVersion): ManifestEntry['packed'] {
    const at = this.size;
    this.stream?.write(bytes);
    this.size += bytes.length;
    return { type, at, size: bytes.length };
  }

  read({ type, at, size }: NonNullable<ManifestEntry['packed']>): FileVersion {
    const bytes = Buffer.alloc(size);
    fs.readSync(this.descriptor, bytes, 0, size, at);
    return { type, bytes };
  }

  /** Drops every version, also those that nothing refers to. The next sync copies their files again. */
  empty(): void {
    this.forgetFrom(0);
    fs.ftruncateSync(this.descriptor);
  }

  close(): void {
    fs.closeSync(this.descriptor);
  }

  /** What a full disk did not take is copied again by the next sync. */
  private forgetFrom(start: number): void {
    this.size = start;
    for (const synced of this.manifest.values()) {
      if (synced.packed && synced.packed.at >= start) Object.assign(synced, { source: OUTDATED, packed: undefined });
    }
  }
}
