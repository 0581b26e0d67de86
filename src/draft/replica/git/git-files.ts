// The files of a .git folder that a replica gets: all but the files that the patterns below name.
import fs from 'node:fs';
import path from 'node:path';
import { withoutCredentials } from '../../../exec/git-config.js';
import { platform } from '../../../platform/platform.js';
import { childOf, isGitData, pathWithin } from '../../files/paths.js';
import { stampAt } from '../../files/repository.js';
import { isAlwaysSecret } from '../../files/secret-paths.js';
import { entriesIn, forEachPaced, unlessUnreadable } from '../../files/walk.js';
import type { GitSource } from './source.js';

/** Stores that are borrowed, repositories that get a copy of their own, and settings, which are written anew. */
const ELSEWHERE = /^(objects|lfs|annex|modules|worktrees|config(\W[^/]*)?|commondir|gitdir|locked)$/;
/** Keys, content that has no path to tell whether it is secret, and the files of a running git. */
const UNSAFE = /^(git-crypt|crypt|[^/]*credential[^/]*|lost-found|gc\.(pid|log)|fsmonitor--daemon.*)$|\.lock$/;
/** What a linked worktree takes from the main one. See gitrepository-layout. */
const SHARED = /^(branches|common|hooks|info|logs|packed-refs|refs|remotes|reftable|rr-cache|shallow|svn)(\/|$)/;
const UNSHARED = /^(info\/sparse-checkout|logs\/HEAD|(logs\/)?refs\/(bisect|worktree|rewritten))(\/|$)/;
/** The times of these folders stand for their files, which change only with a ref or by being replaced. */
const NUMEROUS = /^(logs\/refs|rr-cache)(\/|$)/;
/** A status refreshes the index, and a fetch that finds nothing writes FETCH_HEAD. */
const OFTEN_REWRITTEN = /^(index|sharedindex\..*|FETCH_HEAD)$/;

type GitFile = { original: string; kind: 'folder' | 'file' | 'link' };

export interface GitFiles {
  /** Each path in the copy with its original, a folder before its content. */
  entries: Map<string, GitFile>;
  /** Changes whenever an entry does, except the entries that git rewrites even when nothing is new. */
  stamp: string;
}

/** A hook that is a link into the work tree stays one. Any other link is followed, or writes would go through it. */
export function listGitFiles({ workTree, gitDir, commonDir }: GitSource): GitFiles {
  const entries: GitFiles['entries'] = new Map();
  const stamps: string[] = [];
  const followed = new Set<string>();
  const list = (top: string, folder: string, takes: (file: string) => boolean): void => {
    for (const entry of entriesIn(path.join(top, folder))) {
      const file = childOf(folder, entry.name);
      if (ELSEWHERE.test(file) || UNSAFE.test(file) || isSecretData(file) || !takes(file)) continue;
      const original = path.join(top, file);
      let stats: fs.Dirent | fs.Stats = entry;
      if (entry.isSymbolicLink()) {
        const real = fs.existsSync(original) ? fs.realpathSync.native(original) : undefined;
        if (!real) continue;
        const inside = pathWithin(workTree, real);
        if (file.startsWith('hooks') && inside !== undefined && !isGitData(inside) && platform.isPosix) {
          entries.set(file, { original: real, kind: 'link' });
          continue;
        }
        stats = fs.statSync(real);
        if (stats.isDirectory() && followed.has(real)) continue;
        followed.add(real);
      }
      if (!stats.isDirectory() && !stats.isFile()) continue;
      entries.set(file, { original, kind: stats.isDirectory() ? 'folder' : 'file' });
      const isStamped = NUMEROUS.test(file) ? stats.isDirectory() : stats.isFile() && !OFTEN_REWRITTEN.test(file);
      if (isStamped) stamps.push(`${file} ${stampAt(original)}`);
      if (stats.isDirectory()) list(top, file, takes);
    }
  };
  if (gitDir !== commonDir) list(commonDir, '', (file) => SHARED.test(file) && !UNSHARED.test(file));
  list(gitDir, '', () => true);
  return { entries, stamp: stamps.join() };
}

/** A branch, and so its log, may have any name. */
function isSecretData(file: string): boolean {
  return !/^(refs|logs)\//.test(file) && isAlwaysSecret(file);
}

export interface CopyOptions {
  /** An empty folder, which will become the .git beside the copy of `workTree`. */
  to: string;
  workTree: string;
  /** What the copy of a text file holds. Undefined leaves it out. */
  adapt: (file: string, text: string) => string | undefined;
  signal: AbortSignal;
}

/** Reflogs and the like record addresses as they were typed, so their credentials are taken out. */
export function copyGitFiles({ entries }: GitFiles, { to, workTree, adapt, signal }: CopyOptions): Promise<void> {
  const copy = ([file, { original, kind }]: [string, GitFile]): void => {
    const target = path.join(to, file);
    if (kind === 'folder') return void fs.mkdirSync(target, { recursive: true });
    if (kind === 'link')
      return fs.symlinkSync(path.relative(path.dirname(path.join(workTree, '.git', file)), original), target);
    const found = unlessUnreadable(() => ({ stats: fs.statSync(original), bytes: fs.readFileSync(original) }));
    if (!found) return;
    const { stats, bytes } = found;
    const text = bytes.includes(0) ? undefined : bytes.toString('latin1');
    const content = text === undefined ? bytes : adapt(file, withoutCredentials(text));
    if (content === undefined) return;
    fs.writeFileSync(target, content, { encoding: 'latin1', mode: stats.mode | 0o600 });
    // Git compares the time of the index with those of its files, to know which it can trust.
    if (file === 'index') fs.utimesSync(target, stats.atime, stats.mtime);
  };
  return forEachPaced(entries, copy, signal);
}
