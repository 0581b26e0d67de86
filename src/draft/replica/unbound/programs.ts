// A compiled program cannot be rewritten, so one that names the real workspace may read it in place of the draft.
import fs from 'node:fs';
import path from 'node:path';
import { statBelow } from '../../files/disk.js';
import { forEachPaced } from '../../files/walk.js';
import { stampOf } from '../../index/stamp.js';
import type { Manifest } from '../manifest.js';
import type { PathMap } from './path-map.js';

const LOADED = /\.(exe|dll|dylib|pyd|so(\.\d+)*)$/i;
/** The addons of packages hold the path at which they were compiled, and do not read the project. */
const IN_PACKAGE = /(^|\/)(node_modules|site-packages)\//;
/** Windows and macOS programs name the files that hold their debugging data. */
const DEBUG_DATA = /\.(pdb|o|rlib|a)(\(.*\))?$/;
const ELF_64_LITTLE_ENDIAN = Buffer.from('7f454c460201', 'hex');
const LOADED_SEGMENT = 1;

export function mayBeProgram(file: string, mode: number): boolean {
  return ((mode & 0o100) !== 0 || LOADED.test(file)) && !IN_PACKAGE.test(file);
}

/** Whether a binary file has, outside its debugging data, a path that `toCopy` would replace. */
export function namesRealPath(bytes: Buffer, toCopy: PathMap): boolean {
  return toCopy.stringsIn(loadedPart(bytes)).some((text) => !DEBUG_DATA.test(text));
}

/** Tells which of the programs that name the real workspace are run, by their access times. */
export class ProgramWatch {
  private watched: string[] = [];

  constructor(
    private readonly tree: string,
    private readonly manifest: Manifest,
  ) {}

  async begin(): Promise<void> {
    const watched: string[] = [];
    await forEachPaced(this.manifest, ([file, synced]) => {
      const stats = synced.namesRealPath ? statBelow(this.tree, file) : undefined;
      if (!stats) return;
      fs.utimesSync(path.join(this.tree, file), 0, stats.mtimeMs / 1000);
      synced.copy = stampOf(fs.lstatSync(path.join(this.tree, file)));
      watched.push(file);
    });
    this.watched = watched;
  }

  /** The programs that were not built again, and were read since `begin`. Without access times, all count as read. */
  used(): string[] {
    const statsOf = (file: string): fs.Stats | undefined => statBelow(this.tree, file);
    const kept = this.watched.filter((file) => {
      const stats = statsOf(file);
      return stats && stampOf(stats) === this.manifest.get(file)?.copy;
    });
    const read = kept.filter((file) => statsOf(file)?.atimeMs !== 0);
    return read.length > 0 || kept[0] === undefined || leavesTrace(path.join(this.tree, kept[0])) ? read : kept;
  }
}

function leavesTrace(unread: string): boolean {
  fs.readFileSync(unread);
  return fs.statSync(unread).atimeMs !== 0;
}

/** An ELF file keeps its debugging data after the segments that are loaded. */
function loadedPart(bytes: Buffer): Buffer {
  if (bytes.length < 64 || !bytes.subarray(0, ELF_64_LITTLE_ENDIAN.length).equals(ELF_64_LITTLE_ENDIAN)) return bytes;
  const table = Number(bytes.readBigUInt64LE(32));
  const entrySize = bytes.readUInt16LE(54);
  let end = 0;
  for (let index = 0; index < bytes.readUInt16LE(56); index++) {
    const at = table + index * entrySize;
    if (at + 40 > bytes.length) return bytes;
    if (bytes.readUInt32LE(at) === LOADED_SEGMENT)
      end = Math.max(end, Number(bytes.readBigUInt64LE(at + 8) + bytes.readBigUInt64LE(at + 32)));
  }
  return bytes.subarray(0, end);
}
