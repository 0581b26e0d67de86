import { sha256 } from '../../base/hash.js';
import { getOrCreate } from '../../base/maps.js';
import type { FileType } from '../../protocol/events/changes.js';

/** What is at a path. The bytes of a link are its target. Where a version is undefined, nothing is there. */
export interface FileVersion {
  type: FileType;
  bytes: Buffer;
  /** Used when a move or an undo creates the file again. A difference in permissions alone is no change. */
  permissions?: number | undefined;
}

/** Tiller holds a changed file in memory, so it stages none that is larger. */
export const MAX_FILE_BYTES = 64 * 2 ** 20;
/** A larger file is not taken apart into lines, which would hold up the host. It is reviewed whole. */
export const MAX_TEXT_BYTES = 8 * 2 ** 20;
/** Work on a larger text leaves the main thread, or is done in steps. */
export const LARGE_TEXT_BYTES = 2 ** 20;

export function isLarge(version: FileVersion | undefined): version is FileVersion {
  return version !== undefined && version.bytes.length > LARGE_TEXT_BYTES;
}

export function isSameVersion(a: FileVersion | undefined, b: FileVersion | undefined): boolean {
  return a && b ? a.type === b.type && a.bytes.equals(b.bytes) : a === b;
}

const fingerprints = new WeakMap<FileVersion, string>();

export function fingerprint(version: FileVersion | undefined): string {
  return version ? getOrCreate(fingerprints, version, () => sha256(version.type, version.bytes)) : 'absent';
}
