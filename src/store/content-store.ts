import fs from 'node:fs';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import { Refusal } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import { joinPieces, piecesBetween } from './delta.js';

export interface Content {
  /** The SHA-256 of its bytes. */
  name: string;
  bytes: Buffer;
}

export class DamagedContentError extends Refusal {
  override name = 'DamagedContentError';

  constructor(file: string, cause?: unknown) {
    super(l10n.t('The stored file {0} is damaged or missing.', file), { cause });
  }
}

/** A file of the store as it was when it was written, or last verified. */
interface VerifiedFile {
  file: string;
  stamp: string | undefined;
  /** For a delta, the file that it builds on. */
  from?: VerifiedFile | undefined;
}

const deltaSchema = z.object({
  from: z.string().regex(/^[0-9a-f]{64}$/),
  pieces: z.array(z.union([z.string(), z.tuple([z.int(), z.int()])])),
});

const MIN_BYTES_FOR_DELTA = 1024;
/** Reading a version takes a step for each delta between it and a whole copy. */
const MAX_DELTAS = 200;
const MAX_RECENT_BYTES = 64 * 2 ** 20;

/**
 * Immutable bytes, named by their hash. A version that differs little from an earlier one is stored as a delta.
 * What cannot be written, as to a full disk, waits in memory for `flush`.
 */
export class ContentStore {
  private readonly verified = new Map<string, VerifiedFile>();
  private readonly unwritten = new Map<string, Buffer>();

  constructor(private readonly folder: string) {}

  /** Returns the name. If the stored copy of these bytes is damaged, this replaces it. */
  put(bytes: Buffer, { name = sha256(bytes), earlier }: { name?: string | undefined; earlier?: Content } = {}): string {
    if (this.unwritten.has(name) || this.holds(name)) return name;
    try {
      this.write({ name, bytes }, earlier);
    } catch {
      this.unwritten.set(name, bytes);
    }
    return name;
  }

  /** Throws if some content still cannot be written. */
  flush(): void {
    for (const [name, bytes] of this.unwritten) {
      this.write({ name, bytes }, undefined);
      this.unwritten.delete(name);
    }
  }

  get(name: string): Buffer {
    return this.unwritten.get(name) ?? this.read(name);
  }

  /** Reads the named contents, and returns the first name whose content is damaged or missing. */
  firstDamaged(names: Iterable<string>): string | undefined {
    // A version mostly builds on a version that was read just before it.
    const recent = new Map<string, Buffer>();
    let recentBytes = 0;
    for (const name of names) {
      const bytes = unlessDamaged(() => this.read(name, recent));
      if (!bytes) return name;
      recent.set(name, bytes);
      recentBytes += bytes.length;
      for (const [oldest, { length }] of recent) {
        if (recentBytes <= MAX_RECENT_BYTES) break;
        recent.delete(oldest);
        recentBytes -= length;
      }
    }
    return undefined;
  }

  private holds(name: string): boolean {
    const chain = this.chainOf(name);
    if (chain.length > 0 && chain.every(({ file, stamp }) => stampOf(file) === stamp)) return true;
    return this.hasFileOf(name) && unlessDamaged(() => this.read(name)) !== undefined;
  }

  private hasFileOf(name: string): boolean {
    return fs.existsSync(this.wholeFileOf(name)) || fs.existsSync(this.deltaFileOf(name));
  }

  /** The files that this content is known to be read from. */
  private chainOf(name: string): VerifiedFile[] {
    const chain: VerifiedFile[] = [];
    for (let link = this.verified.get(name); link; link = link.from) chain.push(link);
    return chain;
  }

  private read(name: string, recent?: ReadonlyMap<string, Buffer>): Buffer {
    const follow = (next: string, deltas: number): { bytes: Buffer; source: VerifiedFile | undefined } => {
      const known = recent?.get(next);
      if (known) return { bytes: known, source: this.verified.get(next) };
      const isWhole = fs.existsSync(this.wholeFileOf(next));
      const file = isWhole ? this.wholeFileOf(next) : this.deltaFileOf(next);
      const stamp = stampOf(file);
      const stored = fs.readFileSync(file);
      if (isWhole) return { bytes: stored, source: { file, stamp } };
      if (deltas > 10 * MAX_DELTAS) throw new Error('The deltas lead to no whole copy.');
      const { from, pieces } = deltaSchema.parse(JSON.parse(stored.toString()));
      const earlier = follow(from, deltas + 1);
      return { bytes: joinPieces(earlier.bytes, pieces), source: { file, stamp, from: earlier.source } };
    };
    try {
      const { bytes, source } = follow(name, 0);
      if (!source || sha256(bytes) !== name) throw new Error('The bytes have another hash.');
      this.verified.set(name, source);
      return bytes;
    } catch (cause) {
      this.verified.delete(name);
      throw new DamagedContentError(this.wholeFileOf(name), cause);
    }
  }

  private write({ name, bytes }: Content, earlier: Content | undefined): void {
    // Other deltas may build on a damaged copy. Replacing it with a whole copy makes none of their chains longer.
    const delta = earlier && !this.hasFileOf(name) ? this.deltaOf(bytes, earlier) : undefined;
    const file = delta ? this.deltaFileOf(name) : this.wholeFileOf(name);
    const unfinished = `${file}.part`;
    try {
      if (!fs.existsSync(this.folder)) fs.mkdirSync(this.folder, { mode: 0o700 });
      fs.writeFileSync(unfinished, delta ?? bytes, { mode: 0o600 });
      fs.renameSync(unfinished, file);
    } catch (error) {
      fs.rmSync(unfinished, { force: true });
      throw error;
    }
    this.verified.set(name, {
      file,
      stamp: stampOf(file),
      from: delta && earlier ? this.verified.get(earlier.name) : undefined,
    });
  }

  /** Undefined where a whole copy is better. */
  private deltaOf(bytes: Buffer, earlier: Content): string | undefined {
    if (bytes.length < MIN_BYTES_FOR_DELTA || !this.holds(earlier.name)) return undefined;
    if (this.chainOf(earlier.name).length > MAX_DELTAS) return undefined;
    const pieces = piecesBetween(earlier.bytes, bytes);
    const delta = pieces && JSON.stringify({ from: earlier.name, pieces });
    return delta && delta.length < bytes.length / 2 ? delta : undefined;
  }

  private wholeFileOf(name: string): string {
    return path.join(this.folder, name);
  }

  private deltaFileOf(name: string): string {
    return path.join(this.folder, `${name}.delta`);
  }
}

/** The result of a call that reads stored content, or undefined if that is damaged or missing. */
export function unlessDamaged<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch (error) {
    if (error instanceof DamagedContentError) return undefined;
    throw error;
  }
}

function stampOf(file: string): string | undefined {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return stats && `${stats.size} ${stats.mtimeMs}`;
}
