import fs from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../../store/names-in.js';

/** The signature and the version. See gitformat-pack. */
const HEADER = Buffer.from('ff744f6300000002', 'hex');
const IDS_START = HEADER.length + 256 * 4;

/** Tells which objects a pack holds. */
export class PackIndex {
  readonly count: number;

  private constructor(
    readonly pack: string,
    private readonly bytes: Buffer,
  ) {
    this.count = this.countUpTo(255);
  }

  /** Undefined if the index is gone, or in a format of before 2008. */
  static async of(pack: string): Promise<PackIndex | undefined> {
    const bytes = await fs.promises.readFile(indexOf(pack)).catch(() => undefined);
    return bytes?.subarray(0, HEADER.length).equals(HEADER) ? new PackIndex(pack, bytes) : undefined;
  }

  has(id: Buffer): boolean {
    const first = id.readUInt8(0);
    let low = first === 0 ? 0 : this.countUpTo(first - 1);
    let high = this.countUpTo(first);
    while (low < high) {
      const middle = (low + high) >>> 1;
      const start = IDS_START + middle * id.length;
      const order = id.compare(this.bytes, start, start + id.length);
      if (order === 0) return true;
      if (order < 0) high = middle;
      else low = middle + 1;
    }
    return false;
  }

  private countUpTo(firstByte: number): number {
    return this.bytes.readUInt32BE(HEADER.length + firstByte * 4);
  }
}

export function packsIn(objects: string): string[] {
  const folder = path.join(objects, 'pack');
  return namesIn(folder)
    .filter((name) => name.endsWith('.pack'))
    .map((name) => path.join(folder, name));
}

export function indexOf(pack: string): string {
  return pack.replace(/pack$/, 'idx');
}
