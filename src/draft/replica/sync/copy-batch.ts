import path from 'node:path';
import { platform } from '../../../platform/platform.js';
import type { FileVersion } from '../../changes/version.js';
import { parentOf } from '../../files/paths.js';
import type { ManifestEntry } from '../manifest.js';
import { pinningFolder } from '../tree-files.js';
import { copyEntry, type CopyContext } from './copy-entry.js';
import type { DiskFile } from './tree-plan.js';

/** A file of the user's that the replica has no entry for. */
export interface NewFile {
  file: string;
  entry: DiskFile;
  isIgnored: boolean;
  mayExist: boolean;
}

export interface Batch extends Pick<CopyContext, 'root' | 'tree' | 'paths' | 'standIns' | 'canClone'> {
  /** Their folders exist. */
  files: NewFile[];
  hasPack: boolean;
  /** Lowers the priority of the thread that copies, for good. */
  isBackground: boolean;
}

export interface CopiedBatch {
  /** In the order of the batch's files. The places in the pack count from the start of `packed`. */
  entries: (ManifestEntry | undefined)[];
  packed: Buffer;
}

/** Any thread can copy a batch, since it needs neither the manifest nor the pack. */
export async function copyBatch({ files, hasPack, isBackground, ...places }: Batch): Promise<CopiedBatch> {
  if (isBackground) platform.lowerThreadPriority();
  const pieces: Buffer[] = [];
  let size = 0;
  const add = ({ type, bytes }: FileVersion): ManifestEntry['packed'] => {
    pieces.push(bytes);
    size += bytes.length;
    return { type, at: size - bytes.length, size: bytes.length };
  };
  const context = { ...places, pack: hasPack ? { add } : undefined };
  const entries: CopiedBatch['entries'] = [];
  for (const { folder, inside } of byFolder(files)) {
    await pinningFolder(path.join(places.tree, folder), async (inFolder) => {
      for (const { file, entry, isIgnored, mayExist } of inside)
        entries.push(await copyEntry(context, file, entry, { isIgnored, mayExist, inFolder }));
    });
  }
  return { entries, packed: Buffer.concat(pieces) };
}

/** Groups neighbours only, so the order stays. */
function byFolder(files: NewFile[]): { folder: string; inside: NewFile[] }[] {
  const groups: { folder: string; inside: NewFile[] }[] = [];
  for (const item of files) {
    const folder = parentOf(item.file);
    const last = groups.at(-1);
    if (last?.folder === folder) last.inside.push(item);
    else groups.push({ folder, inside: [item] });
  }
  return groups;
}
