// Toolchains write to caches in the home folder. A sandboxed command gets private caches, so it cannot poison these.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isInside, realPaths } from './hidden.js';

/** Below the home folder. Where the kernel allows it, each gets a private overlay on the user's content. */
const FOLDERS = [
  ...['.cache', '.npm', '.yarn', '.bun', '.local/share/pnpm', '.local/state', '.cargo', '.rustup', 'go'],
  ...['.m2', '.gradle', '.ivy2', '.nuget', '.dotnet', '.gem', '.bundle', '.composer', '.pub-cache'],
];
const MOVED_BY = ['XDG_CACHE_HOME', 'npm_config_cache', 'CARGO_HOME', 'RUSTUP_HOME', 'GOPATH', 'GRADLE_USER_HOME'];

/** Caches that can start empty, by the variable that moves each, with their usual places. */
const DISPOSABLE = {
  npm_config_cache: '.npm',
  YARN_CACHE_FOLDER: '.cache/yarn',
  BUN_INSTALL_CACHE_DIR: '.bun/install/cache',
  PIP_CACHE_DIR: '.cache/pip',
  UV_CACHE_DIR: '.cache/uv',
  GOCACHE: '.cache/go-build',
};
/** These stores hold what builds need offline, so a store is replaced by a private folder only if it does not exist. */
const STORES = {
  CARGO_HOME: '.cargo',
  GOPATH: 'go',
  GRADLE_USER_HOME: '.gradle',
  PNPM_HOME: '.local/share/pnpm',
  XDG_CACHE_HOME: '.cache',
};

/** The cache folders that exist, none inside another. */
export function cacheFolders(): string[] {
  const moved = MOVED_BY.flatMap((name) => process.env[name] ?? []);
  const folders = realPaths([...FOLDERS.map((name) => path.join(os.homedir(), name)), ...moved]);
  return folders.filter((folder) => !folders.some((other) => other !== folder && isInside(other, folder)));
}

/** Variables that lead into `temporary` for each cache that is not below a `writable` folder. */
export function privateCaches(env: NodeJS.ProcessEnv, writable: string[], temporary: string): NodeJS.ProcessEnv {
  const moved = Object.entries({ ...DISPOSABLE, ...STORES }).filter(([name, usual]) => {
    const folder = env[name] ?? path.join(os.homedir(), usual);
    return !writable.some((other) => isInside(other, folder)) && (name in DISPOSABLE || !fs.existsSync(folder));
  });
  return Object.fromEntries(moved.map(([name]) => [name, path.join(temporary, '.caches', name)]));
}
