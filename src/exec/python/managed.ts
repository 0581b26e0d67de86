// Where Poetry and conda keep a project's environment. Asking either tool would take a second.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { orUndefined } from '../../base/errors.js';
import { platform } from '../../platform/platform.js';
import { namesIn } from '../../store/names-in.js';
import { settingsIn, withHome } from '../tool-config.js';

const POETRY_SETTINGS = ['.config', 'Library/Application Support', 'AppData/Roaming'].map(
  (folder) => `~/${folder}/pypoetry/config.toml`,
);

/** Poetry names an environment after a hash of the project's path, so in a replica it would make an empty one. */
export function poetryEnvironments(cwd: string): string[] {
  if (!fs.existsSync(path.join(cwd, 'poetry.lock'))) return [];
  const { POETRY_VIRTUALENVS_PATH, POETRY_CACHE_DIR } = process.env;
  const settings = new Map([...POETRY_SETTINGS, 'poetry.toml'].flatMap((file) => settingsIn(file, cwd)));
  const usual = path.join(platform.cacheFolder(), platform.isPosix ? 'pypoetry' : 'pypoetry/Cache');
  const cache = POETRY_CACHE_DIR ?? settings.get('cache-dir') ?? usual;
  const given = POETRY_VIRTUALENVS_PATH ?? settings.get('path') ?? '{cache-dir}/virtualenvs';
  const folder = withHome(given.replace('{cache-dir}', () => cache));

  const real = fs.realpathSync.native(cwd);
  const hash = createHash('sha256')
    .update(platform.isPosix ? real : real.toLowerCase())
    .digest('base64url')
    .slice(0, 8);
  // `poetry env use` records the version that the user chose.
  const choices = orUndefined(() => fs.readFileSync(path.join(folder, 'envs.toml'), 'utf8')) ?? '';
  const chosen = new RegExp(String.raw`-${hash}"?\]\s*minor = "([\d.]+)"`).exec(choices)?.[1] ?? '';
  return namesIn(folder)
    .filter((name) => name.includes(`-${hash}-py${chosen}`))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => path.join(folder, name));
}

/** The environments that have the name in the project's environment.yml. */
export function condaEnvironments(cwd: string): string[] {
  const settings = ['environment.yml', 'environment.yaml'].flatMap((file) => settingsIn(file, cwd));
  const name = settings.find(([key]) => key === 'name')?.[1].replace(/["']?\s+#.*/, '');
  if (!name) return [];
  const listed = orUndefined(() => fs.readFileSync(path.join(os.homedir(), '.conda/environments.txt'), 'utf8')) ?? '';
  return listed.split(/\r?\n/).filter((prefix) => path.basename(prefix) === name);
}
