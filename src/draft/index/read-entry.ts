import fs from 'node:fs';
import type { FileVersion } from '../changes/version.js';
import { AS_PLAIN_FILE } from '../files/disk.js';
import type { FileEntry } from './entries.js';

/** Reads a file whose size is known, in fewer system calls than `readFileSync` makes. */
export function readEntry(
  absolute: string,
  { kind, size, mode }: Pick<FileEntry, 'kind' | 'size' | 'mode'>,
): FileVersion {
  if (kind === 'link') return { type: 'link', bytes: fs.readlinkSync(absolute, 'buffer') };
  const descriptor = fs.openSync(absolute, AS_PLAIN_FILE);
  try {
    const bytes = Buffer.allocUnsafe(size + 1);
    const isAsKnown = fs.readSync(descriptor, bytes, 0, size + 1, 0) === size;
    return {
      type: mode & 0o100 ? 'executable' : 'file',
      bytes: isAsKnown ? bytes.subarray(0, size) : fs.readFileSync(descriptor),
    };
  } finally {
    fs.closeSync(descriptor);
  }
}
