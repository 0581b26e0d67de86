import fs from 'node:fs';
import path from 'node:path';
import { statBelow } from '../../files/disk.js';
import { pinned, readPinned, walkCopy } from '../tree-files.js';

const LOG = 'logs/refs/stash';
const OBJECT = /^objects\/([\da-f]{2}\/[\da-f]+|pack\/pack-[\da-f]+\.(pack|idx|promisor))$/;

/** The stashes in a .git, oldest first, as lines of its log. Commands may have put links there, so none is followed. */
export function stashesIn(gitDir: string): string[] {
  const text = statBelow(gitDir, LOG)?.isFile() ? readPinned(path.join(gitDir, LOG)).toString() : '';
  return text.split('\n').filter((line) => /^[\da-f]+ [\da-f]+ /.test(line));
}

/**
 * A stash of the model's holds work that is nowhere else, so it outlives the copy that it was made in. `copied` are the
 * user's stashes that `earlier` began with.
 */
export async function carryStashes(earlier: string, next: string, copied: string[]): Promise<void> {
  const idOf = (line: string): string => line.split(' ')[1] ?? '';
  const theirs = new Set(copied.map(idOf));
  const made = stashesIn(earlier).filter((line) => !theirs.has(idOf(line)));
  const newest = made.at(-1);
  if (newest === undefined || !statBelow(earlier, 'objects')?.isDirectory()) return;

  const put = (file: string): string => {
    fs.mkdirSync(path.dirname(path.join(next, file)), { recursive: true });
    return path.join(next, file);
  };
  const copy = (file: string, stats: fs.Stats): void => {
    if (stats.isFile() && (OBJECT.test(file) || file.startsWith('lfs/objects/')))
      pinned(path.join(earlier, file), (at) => fs.copyFileSync(at, put(file)));
  };
  await walkCopy(earlier, { skip: (file) => !/^(objects|lfs)(\/|$)/.test(file), visit: copy });
  fs.appendFileSync(put(LOG), made.map((line) => `${line}\n`).join(''));
  fs.writeFileSync(put('refs/stash'), `${idOf(newest)}\n`);
}
