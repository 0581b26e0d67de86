// Toolchains write to caches in the home folder. A sandboxed command gets private caches, so it cannot poison these.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isWithin, realPathOnceMade } from '../../base/absolute-paths.js';
import { GO_SETTINGS, settingsIn, withHome } from '../tool-config.js';
import { realPaths } from './hidden.js';

interface Cache {
  /** The variable that moves it, in either case. */
  variable: string;
  /** Below the home folder. */
  usual: string;
  /** A setting that moves it too, and the files that may hold that. */
  setting?: [name: string, ...files: string[]];
  /**
   * Where the user's own cannot be written to, an 'optional' cache starts empty. A 'store' holds what builds need
   * offline, so it does so only if the user has none. A cache without a kind is left as it is.
   */
  kind?: 'optional' | 'store';
}

const CACHES: Cache[] = [
  { variable: 'npm_config_cache', usual: '.npm', setting: ['cache', '~/.npmrc'], kind: 'optional' },
  { variable: 'YARN_CACHE_FOLDER', usual: '.cache/yarn', setting: ['cacheFolder', '~/.yarnrc.yml'], kind: 'optional' },
  { variable: 'YARN_GLOBAL_FOLDER', usual: '.yarn', setting: ['globalFolder', '~/.yarnrc.yml'] },
  { variable: 'PNPM_HOME', usual: '.local/share/pnpm', kind: 'store' },
  { variable: 'npm_config_store_dir', usual: '.pnpm-store', setting: ['store-dir', '~/.npmrc', '~/.config/pnpm/rc'] },
  { variable: 'BUN_INSTALL', usual: '.bun' },
  { variable: 'BUN_INSTALL_CACHE_DIR', usual: '.bun/install/cache', kind: 'optional' },
  { variable: 'DENO_DIR', usual: '.cache/deno' },
  {
    variable: 'PIP_CACHE_DIR',
    usual: '.cache/pip',
    setting: ['cache-dir', '~/.config/pip/pip.conf', '~/.pip/pip.conf'],
    kind: 'optional',
  },
  { variable: 'UV_CACHE_DIR', usual: '.cache/uv', setting: ['cache-dir', '~/.config/uv/uv.toml'], kind: 'optional' },
  { variable: 'POETRY_CACHE_DIR', usual: '.cache/pypoetry', setting: ['cache-dir', '~/.config/pypoetry/config.toml'] },
  { variable: 'CARGO_HOME', usual: '.cargo', kind: 'store' },
  { variable: 'RUSTUP_HOME', usual: '.rustup' },
  { variable: 'GOPATH', usual: 'go', setting: ['GOPATH', ...GO_SETTINGS], kind: 'store' },
  { variable: 'GOMODCACHE', usual: 'go/pkg/mod', setting: ['GOMODCACHE', ...GO_SETTINGS] },
  { variable: 'GOCACHE', usual: '.cache/go-build', setting: ['GOCACHE', ...GO_SETTINGS], kind: 'optional' },
  { variable: 'GRADLE_USER_HOME', usual: '.gradle', kind: 'store' },
  { variable: 'MAVEN_USER_HOME', usual: '.m2', setting: ['localRepository', '~/.m2/settings.xml'] },
  { variable: 'NUGET_PACKAGES', usual: '.nuget' },
  { variable: 'DOTNET_CLI_HOME', usual: '.dotnet' },
  { variable: 'GEM_HOME', usual: '.gem' },
  { variable: 'BUNDLE_USER_HOME', usual: '.bundle' },
  { variable: 'COMPOSER_HOME', usual: '.composer' },
  { variable: 'COMPOSER_CACHE_DIR', usual: '.cache/composer' },
  { variable: 'PUB_CACHE', usual: '.pub-cache' },
  { variable: 'IVY_HOME', usual: '.ivy2' },
  { variable: 'CCACHE_DIR', usual: '.ccache' },
  { variable: 'XDG_STATE_HOME', usual: '.local/state' },
  { variable: 'XDG_CACHE_HOME', usual: '.cache', kind: 'store' },
];

/** The cache folders that exist, none inside another. Where the kernel allows it, each gets a private overlay. */
export function cacheFolders(env: NodeJS.ProcessEnv): string[] {
  const data = env.XDG_DATA_HOME ? [path.join(env.XDG_DATA_HOME, 'pnpm')] : [];
  const given = [...CACHES.flatMap((cache) => [usualPlaceOf(cache), placeOf(cache, env)]), ...data];
  // A variable such as GOPATH may name the home folder itself.
  const folders = realPaths(given).filter((folder) => !isWithin(folder, os.homedir()));
  return folders.filter((folder) => !folders.some((other) => other !== folder && isWithin(other, folder)));
}

/** Variables that lead into `temporary` for the caches that are not below a `writable` folder. */
export function privateCaches(env: NodeJS.ProcessEnv, writable: string[], temporary: string): NodeJS.ProcessEnv {
  const replaced = CACHES.filter((cache) => {
    if (!cache.kind) return false;
    const folder = realPathOnceMade(placeOf(cache, env));
    return !writable.some((other) => isWithin(other, folder)) && (cache.kind === 'optional' || !fs.existsSync(folder));
  });
  return Object.fromEntries(
    replaced.flatMap(({ variable }) =>
      [variable, ...spellingsIn(env, variable)].map((name) => [name, path.join(temporary, '.caches', variable)]),
    ),
  );
}

function placeOf(cache: Cache, env: NodeJS.ProcessEnv): string {
  const [name, ...files] = cache.setting ?? [];
  const inVariables = spellingsIn(env, cache.variable).map((variable) => env[variable]?.split(path.delimiter)[0] ?? '');
  const inFiles = files.flatMap((file) => settingsIn(file)).flatMap(([key, value]) => (key === name ? value : []));
  const moved = [...inVariables, ...inFiles].map(withHome).find((folder) => path.isAbsolute(folder));
  return moved ?? usualPlaceOf(cache, env);
}

function usualPlaceOf({ usual }: Cache, { XDG_CACHE_HOME }: NodeJS.ProcessEnv = {}): string {
  return path.resolve(os.homedir(), XDG_CACHE_HOME ? usual.replace(/^\.cache/, () => XDG_CACHE_HOME) : usual);
}

function spellingsIn(env: NodeJS.ProcessEnv, variable: string): string[] {
  return [variable, variable.toUpperCase()].filter((name) => env[name]);
}
