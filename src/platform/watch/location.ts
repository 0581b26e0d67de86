import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../../base/errors.js';

/** Where a tree and its markers really are. */
export interface Location {
  /** The folder to watch. It holds the tree and the markers. */
  top: string;
  /** The names that lead from `top` to the tree's root. */
  rootNames: string[];
  markerFolder: string;
  device: number;
  /** Changes if another folder takes the place of one of these. */
  identity: string;
}

/** Undefined unless the marker folder is in the root or just above it, and on the same device. */
export function locate(givenRoot: string, givenMarkerFolder: string): Location | undefined {
  return orUndefined(() => {
    // FSEvents reports real paths, and on Windows libuv can abort if the watched path has an 8.3 name.
    const root = fs.realpathSync.native(givenRoot);
    const markerFolder = fs.realpathSync.native(givenMarkerFolder);
    const isAbove = markerFolder === path.dirname(root);
    if (!isAbove && path.dirname(markerFolder) !== root) return undefined;

    const device = fs.statSync(root).dev;
    const markerStats = fs.statSync(markerFolder);
    if (!markerStats.isDirectory() || markerStats.dev !== device) return undefined;
    const top = isAbove ? markerFolder : root;
    // The id of a file on NTFS can be too large for a number.
    const inodes = [top, root].map((folder) => fs.statSync(folder, { bigint: true }).ino);
    const identity = [root, markerFolder, device, ...inodes].join('\0');
    return { top, rootNames: isAbove ? [path.basename(root)] : [], markerFolder, device, identity };
  });
}
