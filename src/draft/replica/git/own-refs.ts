// The stashes, branches and tags that the model makes. They can hold work that is nowhere else.
import fs from 'node:fs';
import path from 'node:path';
import { unlessCode, unlessMissing } from '../../../base/errors.js';
import { statBelow } from '../../files/disk.js';
import { isPlainPath } from '../../files/paths.js';
import { unlessUnreadable } from '../../files/walk.js';
import { pinned, readPinned, walkCopy } from '../tree-files.js';

export interface Refs {
  /** Lines of the stash's log, the oldest first. */
  stashes: string[];
  /** The id of each branch, remote branch and tag. */
  named: Map<string, string>;
}

const LOG = 'logs/refs/stash';
const OBJECT = /^objects\/([\da-f]{2}\/[\da-f]+|pack\/pack-[\da-f]+\.(pack|idx|promisor))$/;
const PACKED_REF = /^([\da-f]{40,64}) (refs\/(?:heads|remotes|tags)\/.+)$/gm;
const MAX_REF_BYTES = 65;

/** Commands may have put links into a .git, so none is followed. */
export async function refsIn(gitDir: string): Promise<Refs> {
  const read = (file: string): string => unlessUnreadable(() => readPinned(path.join(gitDir, file)).toString()) ?? '';
  const [log = '', packed = ''] = [LOG, 'packed-refs'].map((file) =>
    statBelow(gitDir, file)?.isFile() ? read(file) : '',
  );
  const named = new Map<string, string>();
  for (const [, id = '', name = ''] of packed.matchAll(PACKED_REF)) if (isPlainPath(name)) named.set(name, id);
  await walkCopy(gitDir, {
    skip: (file) => !/^refs($|\/(heads|remotes|tags)(\/|$))/.test(file),
    visit(file, stats) {
      const id = stats.isFile() && stats.size <= MAX_REF_BYTES ? read(file).trim() : '';
      if (/^[\da-f]{40,}$/.test(id)) named.set(file, id);
    },
  });
  return { stashes: log.split('\n').filter((line) => /^[\da-f]+ [\da-f]+ /.test(line)), named };
}

/** The refs of a copy that are not among `theirs`, the user's refs that it began with. Undefined if there are none. */
export async function ownRefsIn(gitDir: string, theirs: Refs): Promise<Refs | undefined> {
  const all = await refsIn(gitDir);
  const theirStashes = new Set(theirs.stashes.map(idOf));
  const stashes = all.stashes.filter((line) => !theirStashes.has(idOf(line)));
  const named = new Map(
    [...all.named].filter(([name, id]) => theirs.named.get(name) !== id && !name.startsWith('refs/remotes/')),
  );
  return stashes.length + named.size > 0 ? { stashes, named } : undefined;
}

/** Whether a copy has a stash or a commit of its own. A new branch at one of the user's refs holds no work. */
export async function holdsOwnWork(gitDir: string, theirs: Refs): Promise<boolean> {
  const own = await ownRefsIn(gitDir, theirs);
  if (!own) return false;
  const theirIds = new Set(theirs.named.values());
  return own.stashes.length > 0 || [...own.named.values()].some((id) => !theirIds.has(id));
}

/** Takes refs and their objects from one copy to the next. A branch or a tag that the user has too stays the user's. */
export async function carryRefs({ stashes, named }: Refs, earlier: string, next: string): Promise<void> {
  if (!statBelow(earlier, 'objects')?.isDirectory()) return;
  const put = (file: string): string => {
    fs.mkdirSync(path.dirname(path.join(next, file)), { recursive: true });
    return path.join(next, file);
  };
  const copy = (file: string, stats: fs.Stats): void => {
    if (stats.isFile() && (OBJECT.test(file) || file.startsWith('lfs/objects/')))
      pinned(path.join(earlier, file), (at) => fs.copyFileSync(at, put(file)));
  };
  await walkCopy(earlier, { skip: (file) => !/^(objects|lfs)(\/|$)/.test(file), visit: copy });

  const packed = unlessMissing(() => fs.readFileSync(path.join(next, 'packed-refs'), 'utf8')) ?? '';
  for (const [name, id] of named) {
    if (packed.includes(` ${name}\n`)) continue;
    unlessCode(['EEXIST', 'ENOTDIR', 'EISDIR'], () => fs.writeFileSync(put(name), `${id}\n`, { flag: 'wx' }));
  }
  const newest = stashes.at(-1);
  if (newest === undefined) return;
  fs.appendFileSync(put(LOG), stashes.map((line) => `${line}\n`).join(''));
  fs.writeFileSync(put('refs/stash'), `${idOf(newest)}\n`);
}

function idOf(stash: string): string {
  return stash.split(' ')[1] ?? '';
}
