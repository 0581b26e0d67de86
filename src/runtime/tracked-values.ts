// A value that the project's own files or paths hold is no secret, whatever a .env calls it.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Repository } from '../draft/files/repository.js';
import { gitBytes } from '../exec/git.js';
import { filesWithAny } from '../exec/ripgrep.js';
import { decodeLines } from '../text/decode.js';

/** The values that occur in a tracked path, a top-level name, or the path of the workspace or home folder. */
export function valuesInPaths(values: string[], root: string, { tracked }: Repository): string[] {
  const paths = [root, os.homedir(), ...fs.readdirSync(root), ...tracked].join('\n');
  return values.filter((value) => paths.includes(value));
}

/**
 * The values that a tracked file holds, both on disk and in git's index. A value that was only pasted into a file is
 * still secret. `isSource` names the files that secrets are learned from, which do not count.
 */
export async function valuesInFiles(
  values: string[],
  root: string,
  { tracked }: Repository,
  isSource: (file: string) => boolean,
): Promise<string[]> {
  const sought = new Set(values.filter((value) => !/[\r\n\0]/.test(value)));
  if (sought.size === 0 || tracked.size === 0) return [];
  const found: string[] = [];
  const heldBy = (bytes: Buffer | undefined): string[] => {
    const text = bytes ? decodeLines(bytes) : '';
    return [...sought].filter((value) => text.includes(value));
  };
  for (const file of await filesWithAny([...sought], root)) {
    if (sought.size === 0) break;
    if (!tracked.has(file) || isSource(file)) continue;
    const full = path.join(root, file);
    if (heldBy(await fs.promises.readFile(full).catch(() => undefined)).length === 0) continue;
    // From the file's own folder, which may be in a submodule.
    for (const value of heldBy(await gitBytes(path.dirname(full), 'cat-file', 'blob', `:./${path.basename(full)}`))) {
      sought.delete(value);
      found.push(value);
    }
  }
  return found;
}
