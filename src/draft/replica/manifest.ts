import fs from 'node:fs';
import { unlessMissing } from '../../store/errors.js';

/** For each path that sync put into a replica, a stamp of where it came from and one of the copy as it was left. */
export type Manifest = Map<string, { source: string; copy: string }>;

export const FOLDER = 'folder';

/** Changes whenever the file does. A program can set the modification time back, but not the change time. */
export function stampOf(stats: fs.Stats): string {
  return stats.isDirectory() ? FOLDER : `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.mode}`;
}

/** Reads and deletes a saved manifest, so that a crash leaves none that is out of date. */
export function takeManifest(file: string): Manifest {
  const text = unlessMissing(() => fs.readFileSync(file, 'utf8'));
  fs.rmSync(file, { force: true });
  return new Map(JSON.parse(text ?? '[]') as Manifest);
}

export async function saveManifest(file: string, manifest: Manifest): Promise<void> {
  await fs.promises.writeFile(`${file}.part`, JSON.stringify([...manifest]));
  await fs.promises.rename(`${file}.part`, file);
}
