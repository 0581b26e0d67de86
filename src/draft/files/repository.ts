import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Mutex } from 'async-mutex';
import { isWithin } from '../../base/absolute-paths.js';
import { unlessMissing } from '../../base/errors.js';
import { getOrCreate, keepNewest } from '../../base/maps.js';
import { git, gitSync, mayBeInRepository } from '../../exec/git.js';
import { parentOf } from './paths.js';
import { forEachPaced } from './walk.js';

/** What git knows of a workspace. Without a repository, `top` is the workspace and nothing is tracked. */
export interface Repository {
  top: string;
  /** Leads from `top` to the workspace: '' or a path that ends in '/'. */
  prefix: string;
  /** The files with rules beyond .gitignore, if git names them. */
  exclude: string | undefined;
  personalExclude: string | undefined;
  /** The tracked files in the workspace and its submodules, and the folders that hold them. */
  tracked: ReadonlySet<string>;
}

/** A repository inside a workspace, with the file that changes when `tracked` does. */
interface NestedRepository extends Repository {
  index: string;
}

/** A folder that is copied or scanned. `prefix` leads from it to the workspace. */
export interface Extent {
  root: string;
  prefix: string;
}

const CACHED_WORKSPACES = 8;
const CACHED_NESTED = 500;
const caches = new Map<string, RepositoryCache>();
const nested = new Map<
  string,
  { repository: NestedRepository | undefined; index: string; stamp: string | undefined }
>();

/** Asks git about a workspace, and again only when its index has changed. */
export function repositoryAt(workspace: string): Promise<Repository> {
  const cache = getOrCreate(caches, workspace, () => new RepositoryCache(workspace));
  keepNewest(caches, CACHED_WORKSPACES);
  return cache.get();
}

/** A repository inside a workspace, or undefined if this folder is not the top of one. */
export function nestedRepositoryAt(top: string, personalExclude: string | undefined): NestedRepository | undefined {
  if (!fs.existsSync(path.join(top, '.git'))) return undefined;
  const known = nested.get(top);
  if (known && known.stamp === stampAt(known.index)) return known.repository;

  const paths = gitSync(top, 'rev-parse', '--show-cdup', '--git-path', 'index', '--git-path', 'info/exclude');
  const [up, relativeIndex = '.git/index', exclude] = paths?.split('\n') ?? [];
  const index = path.resolve(top, relativeIndex);
  const stamp = stampAt(index);
  const tracked = new Set<string>();
  for (const file of (up === '' && gitSync(top, 'ls-files', '-z')?.split('\0')) || []) track(tracked, file);
  const repository = up === '' ? { top, prefix: '', exclude, personalExclude, tracked, index } : undefined;
  nested.set(top, { repository, index, stamp });
  keepNewest(nested, CACHED_NESTED);
  return repository;
}

/** What commands get a copy of: the whole repository, unless that holds the home folder or Tiller's own `store`. */
export function extentOf(workspace: string, { top, prefix }: Repository, store?: string): Extent {
  const isTooWide = [store, os.homedir()].some((other) => other !== undefined && isWithin(top, other));
  return isTooWide ? { root: workspace, prefix: '' } : { root: top, prefix };
}

class RepositoryCache {
  private readonly lock = new Mutex();
  private known: { repository: Repository; index: string; stamp: string | undefined } | undefined;

  constructor(private readonly workspace: string) {}

  get(): Promise<Repository> {
    return this.lock.runExclusive(() => this.load());
  }

  private async load(): Promise<Repository> {
    const { workspace, known } = this;
    if (known && known.stamp === stampAt(known.index)) return known.repository;

    const wanted = ['--show-cdup', '--git-path', 'index', '--git-path', 'info/exclude', '--show-prefix'];
    const [paths, personalExclude] = await Promise.all([
      mayBeInRepository(workspace) ? git(workspace, 'rev-parse', ...wanted) : undefined,
      git(workspace, 'config', '--path', 'core.excludesFile'),
    ]);
    const [up = '', relativeIndex = '.git/index', exclude, prefix = ''] = paths?.split('\n') ?? [];
    const index = path.resolve(workspace, relativeIndex);
    const stamp = stampAt(index);
    const tracked = new Set<string>();
    await forEachPaced(paths ? await trackedFiles(workspace) : [], (file) => track(tracked, file));

    // A repository that tracks nothing here, such as one of dotfiles in the home folder, is not this project's.
    const place =
      tracked.size > 0
        ? { top: path.resolve(workspace, up), prefix, exclude }
        : { top: workspace, prefix: '', exclude: undefined };
    this.known = { repository: { ...place, personalExclude, tracked }, index, stamp };
    return this.known.repository;
  }
}

function track(tracked: Set<string>, file: string): void {
  for (let entry = file; entry !== '' && !tracked.has(entry); entry = parentOf(entry)) tracked.add(entry);
}

async function trackedFiles(workspace: string): Promise<string[]> {
  const list = (...flags: string[]): Promise<string | undefined> => git(workspace, 'ls-files', '-z', ...flags);
  // `--recurse-submodules` fails if .gitmodules cannot be parsed, as in the middle of a merge.
  return ((await list('--recurse-submodules')) ?? (await list()))?.split('\0') ?? [];
}

/** A stamp that changes whenever one of git's files does, since git replaces its files rather than rewriting them. */
export function stampAt(file: string): string | undefined {
  const stats = unlessMissing(() => fs.statSync(file));
  return stats && `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
}
