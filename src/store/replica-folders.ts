// Where replicas are kept. They can be made again, so they are in the system's cache and not in Tiller's store.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isPlain, isWithin, realPathOnceMade } from '../base/absolute-paths.js';
import { orUndefined } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import { platform } from '../platform/platform.js';
import { namesIn } from './names-in.js';

/** Every name on the way to a replica is short. Windows allows a path 260 characters, and macOS a socket's path 104. */
const POOL_NAME_LENGTH = 10;
export const POOL_NAME = String.raw`[\da-f]{${POOL_NAME_LENGTH}}`;
const LINK = 'also-';

/** The folder for the replicas of one workspace in one store. Its path has no space, and lies outside the project. */
export function poolFor(workspace: string, store: string): string {
  const cache = realPathOnceMade(usualRoot());
  const isFit = isPlain(cache) && !isWithin(projectAround(workspace), cache) && canWriteTo(cache);
  if (isFit && platform.name === 'Linux' && usualRoot() !== fixedRoot()) orUndefined(() => makeKnown(cache));
  const root = isFit ? cache : fs.realpathSync.native(platform.privateFolder() ?? platform.makePrivateFolder());
  return path.join(root, sha256(store, workspace).slice(0, POOL_NAME_LENGTH));
}

/** The folders that may hold replicas of this user's, also those of a host that was started with other variables. */
export function replicaRoots(): string[] {
  const roots = [usualRoot(), fixedRoot(), ...linksToRoots(), platform.privateFolder() ?? []].flat();
  return [...new Set(roots.map(realPathOnceMade))];
}

/** Removes the links to roots that are gone. */
export function forgetMissingRoots(): void {
  for (const link of linksToRoots()) if (!fs.existsSync(link)) fs.rmSync(link, { force: true });
}

/** The pools of all stores. */
export function allPools(): string[] {
  const isPool = new RegExp(`^${POOL_NAME}$`);
  return replicaRoots().flatMap((root) =>
    namesIn(root)
      .filter((name) => isPool.test(name))
      .map((name) => path.join(root, name)),
  );
}

/** `XDG_CACHE_HOME` may be set in the shell and not in the editor. Both find the other's root by a link in this folder. */
function fixedRoot(): string {
  return path.join(os.homedir(), '.cache/tiller');
}

function makeKnown(root: string): void {
  fs.mkdirSync(fixedRoot(), { recursive: true, mode: 0o700 });
  fs.symlinkSync(root, path.join(fixedRoot(), LINK + sha256(root).slice(0, POOL_NAME_LENGTH)));
}

function linksToRoots(): string[] {
  return namesIn(fixedRoot()).flatMap((name) => (name.startsWith(LINK) ? path.join(fixedRoot(), name) : []));
}

function usualRoot(): string {
  return path.join(platform.cacheFolder(), 'tiller');
}

/** A replica holds the whole repository, and CI jobs often keep their caches in that. */
function projectAround(workspace: string): string {
  for (let folder = workspace; !isWithin(folder, os.homedir()); folder = path.dirname(folder)) {
    if (fs.existsSync(path.join(folder, '.git'))) return folder;
    if (path.dirname(folder) === folder) break;
  }
  return workspace;
}

function canWriteTo(folder: string): boolean {
  const tryIt = (): true => {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.accessSync(folder, fs.constants.W_OK);
    return true;
  };
  return orUndefined(tryIt) ?? false;
}
