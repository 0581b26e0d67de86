// Without overlays, a package store of the user's is read-only. These stores are replaced when that is not enough.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isWithin } from '../../base/absolute-paths.js';
import { registriesFor } from '../network/tool-settings.js';

interface Store {
  variable: string;
  usual: string;
  /** Whether a command with these destinations will write to the store. */
  isWritten(allowed: string[], cwd: string): boolean;
  /** The parts of the user's store that the private one starts with. */
  copied?: string[];
  linked?: string[];
  /** Further variables, given the private store and the user's. */
  more?: (own: string, users: string) => NodeJS.ProcessEnv;
}

const downloadsFor =
  (command: string): Store['isWritten'] =>
  (allowed, cwd) =>
    allowed.length > 0 && registriesFor([command], cwd).some((registry) => allowed.includes(registry));

const STORES: Store[] = [
  {
    variable: 'CARGO_HOME',
    usual: '.cargo',
    isWritten: downloadsFor('cargo'),
    linked: ['config.toml', 'config', 'bin'],
  },
  {
    variable: 'GOPATH',
    usual: 'go',
    isWritten: downloadsFor('go'),
    more: (own) => ({ GOMODCACHE: path.join(own, 'pkg/mod') }),
  },
  {
    variable: 'GRADLE_USER_HOME',
    usual: '.gradle',
    // Gradle and its wrapper lock files even to read them.
    isWritten: (_, cwd) => fs.readdirSync(cwd).some((name) => /^(build|settings)\.gradle/.test(name)),
    copied: ['wrapper'],
    linked: ['gradle.properties', 'init.d'],
    more: (_, users) => ({ GRADLE_RO_DEP_CACHE: path.join(users, 'caches') }),
  },
];

export interface StoreNeeds {
  cwd: string;
  allowed: string[];
  writable: string[];
  /** Holds the private stores. Commands may write inside those, and not to this folder itself. */
  folder: string;
}

/** Once a store has been replaced, later commands get the same one, since it holds what was downloaded. */
export async function privateStores(
  env: NodeJS.ProcessEnv,
  needs: StoreNeeds,
): Promise<{ variables: NodeJS.ProcessEnv; folders: string[] }> {
  const { cwd, allowed, writable, folder } = needs;
  const variables: NodeJS.ProcessEnv = {};
  const folders: string[] = [];
  for (const { variable, usual, copied = [], linked = [], ...store } of STORES) {
    const users = env[variable] ?? path.join(os.homedir(), usual);
    const own = path.join(folder, variable);
    if (!fs.existsSync(own)) {
      if (writable.some((other) => isWithin(other, users)) || !store.isWritten(allowed, cwd)) continue;
      const present = (names: string[]): string[] => names.filter((name) => fs.existsSync(path.join(users, name)));
      fs.mkdirSync(own, { recursive: true });
      for (const name of present(linked)) fs.symlinkSync(path.join(users, name), path.join(own, name));
      for (const name of present(copied))
        await fs.promises.cp(path.join(users, name), path.join(own, name), { recursive: true });
    }
    Object.assign(variables, { [variable]: own }, store.more?.(own, users));
    folders.push(own);
  }
  return { variables, folders };
}
