// The files in the home folder that may hold a login, and that cannot be hidden, since commands need the rest of them.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { orUndefined, unlessMissing } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import { secretsInProfile, secretsInSettings } from '../secrets/secret-values.js';
import { withStandIns, type StandInOptions } from '../secrets/stand-ins.js';

export interface LoginFile {
  file: string;
  find: (text: string) => string[];
}

/** A file with stand-ins, and the real path of the file over which it is mounted. */
export interface LoginFileCopy {
  source: string;
  target: string;
}

const IN_HOME = [
  ...['.npmrc', '.yarnrc', '.yarnrc.yml', '.bunfig.toml', '.pip/pip.conf', '.condarc', '.gitconfig', '.hgrc'],
  ...['.cargo/config', '.cargo/config.toml', '.bundle/config', '.gemrc', '.composer/auth.json', '.curlrc', '.wgetrc'],
  ...['.m2/settings.xml', '.gradle/gradle.properties', '.sbt/.credentials', '.ivy2/.credentials'],
  ...['.nuget/NuGet/NuGet.Config', 'Library/Application Support/pip/pip.conf', 'Library/Preferences/pnpm/rc'],
];
const IN_CONFIG = [
  ...['git/config', 'pnpm/rc', 'pip/pip.conf', 'uv/uv.toml', 'pypoetry/auth.toml', 'pdm/config.toml', 'go/env'],
  ...['composer/auth.json', 'NuGet/NuGet.Config'],
];
const NAMING_VARIABLES = ['NPM_CONFIG_USERCONFIG', 'npm_config_userconfig', 'PIP_CONFIG_FILE', 'GIT_CONFIG_GLOBAL'];
const PROFILES = [
  ...['.profile', '.bashrc', '.bash_profile', '.bash_aliases', '.zshenv', '.zshrc', '.zprofile', '.env', '.envrc'],
  '.config/fish/config.fish',
];
const MAX_BYTES = 256 * 1024;

export function loginFiles(): LoginFile[] {
  const home = os.homedir();
  const config = process.env.XDG_CONFIG_HOME || path.join(home, '.config');
  const settings = [
    ...IN_HOME.map((name) => path.join(home, name)),
    ...IN_CONFIG.map((name) => path.join(config, name)),
    ...NAMING_VARIABLES.flatMap((name) => process.env[name] || []),
  ];
  return [
    ...settings.map((file) => ({ file, find: secretsInSettings })),
    ...PROFILES.map((name) => ({ file: path.join(home, name), find: secretsInProfile })),
  ];
}

/** Writes a copy with stand-ins, into `folder`, of each such file that holds a secret. */
export function copyLoginFiles(folder: string, options: StandInOptions): LoginFileCopy[] {
  const copies = new Map<string, LoginFileCopy>();
  for (const { file, find } of loginFiles().filter(({ file }) => isSmallReadableFile(file))) {
    const bytes = fs.readFileSync(file);
    const copy = withStandIns(bytes, options, find);
    if (copy === bytes) continue;
    // A running command may have an earlier copy mounted, so no copy is overwritten.
    const source = path.join(folder, sha256(copy).slice(0, 32));
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (unlessMissing(() => fs.statSync(source).size) !== copy.length) fs.writeFileSync(source, copy, { mode: 0o600 });
    const target = fs.realpathSync.native(file);
    copies.set(target, { source, target });
  }
  return [...copies.values()];
}

function isSmallReadableFile(file: string): boolean {
  const stats = orUndefined(() => {
    fs.accessSync(file, fs.constants.R_OK);
    return fs.statSync(file);
  });
  return stats !== undefined && stats.isFile() && stats.size <= MAX_BYTES;
}
