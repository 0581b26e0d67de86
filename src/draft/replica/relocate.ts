import { PathMap } from './unbound/path-map.js';

/** A text file with `from` changed to `to`. A binary file is left as it is. */
export function relocated(bytes: Buffer, from: string, to: string): Buffer {
  return PathMap.toCopy([{ real: from, copy: to }]).inFile(bytes);
}
