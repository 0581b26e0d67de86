import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../base/hash.js';
import { environmentIn, interpreterWord } from '../../exec/python/environment.js';
import { commandsIn } from '../../exec/shell-syntax.js';
import type { FileChange } from '../changes/file-change.js';
import { fingerprint } from '../changes/version.js';
import { ancestorsOf, childOf, parentOf } from '../files/paths.js';
import { changesDependencies, installedBy } from './manifests.js';

/** A command that brings a project's dependencies in line with its manifests. */
export interface Install {
  command: string;
  /** Whether the command writes only inside the workspace, and so can run in a replica. */
  staysInside: boolean;
  /** A hash of what would be installed and run. Of a package.json, only the dependencies and install scripts count. */
  digest: string;
}

export type ChangedVersions = Pick<FileChange, 'path' | 'base' | 'draft'>;

/** The marker of a Python environment in the folder, whatever its name. `PYTHON` in a command is its interpreter. */
const ENVIRONMENT = '(environment)';

/** For each kind of project: the files that name dependencies, and the first marker found that picks the command. */
const KINDS: { manifest: RegExp; markers: [file: string, command: string, staysInside: boolean][] }[] = [
  {
    manifest: /^(package(-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/,
    markers: [
      ['pnpm-lock.yaml', 'pnpm install', true],
      ['yarn.lock', 'yarn install', true],
      ['bun.lock', 'bun install', true],
      ['bun.lockb', 'bun install', true],
      ['package-lock.json', 'npm install', true],
      ['package.json', 'npm install', true],
    ],
  },
  {
    manifest: /^(pyproject\.toml|uv\.lock|poetry\.lock)$/,
    markers: [
      ['uv.lock', 'uv sync', true],
      ['poetry.lock', 'poetry install', false],
      [ENVIRONMENT, 'PYTHON -m pip install -e .', true],
    ],
  },
  {
    manifest: /^requirements\.txt$/,
    markers: [
      [ENVIRONMENT, 'PYTHON -m pip install -r requirements.txt', true],
      ['requirements.txt', 'pip install -r requirements.txt', false],
    ],
  },
  { manifest: /^Gemfile(\.lock)?$/, markers: [['Gemfile', 'bundle install', false]] },
  { manifest: /^composer\.(json|lock)$/, markers: [['composer.json', 'composer install', true]] },
];

const INSTALLS =
  /^(?:\S*python[\d.]* -m )?(?:\S*\/)?(?:(?:npm|pnpm|yarn|bun|uv|poetry|pip3?|bundle|composer) (?:\S+ )*?(?:i|install|ci|add|remove|uninstall|update|upgrade|sync|require)(?: |$)|yarn$)/;

/** The installs that these changes call for. Cargo and Go fetch what they need by themselves. */
export function installsFor(root: string, changes: ChangedVersions[]): Install[] {
  const written = new Set(changes.filter(({ draft }) => draft).map((change) => change.path));
  const has = (file: string): boolean => written.has(file) || fs.existsSync(path.join(root, file));
  const installs = new Map<string, { staysInside: boolean; inputs: Map<string, string> }>();
  for (const { path: file, base, draft } of changes) {
    const name = path.posix.basename(file);
    const kind = draft && KINDS.find(({ manifest }) => manifest.test(name));
    if (!kind || !changesDependencies(name, base, draft)) continue;

    // A package of a monorepo is installed from where the lockfile is.
    const folders = ['', ...ancestorsOf(file)].reverse();
    const places = folders.flatMap((folder) =>
      kind.markers.map(([marker, command, staysInside]) => ({ folder, marker, command, staysInside })),
    );
    const beside = path.join(root, parentOf(file));
    const environment = environmentIn(beside);
    const found = places.filter(({ folder, marker }) =>
      marker === ENVIRONMENT ? environment && folder === parentOf(file) : has(childOf(folder, marker)),
    );
    const place = found.find(({ marker }) => marker !== 'package.json') ?? found[0];
    // The folder becomes part of a command line, in whichever shell.
    if (!place || !/^(\w[\w .@/-]*)?$/.test(place.folder)) continue;
    const line = environment
      ? place.command.replace('PYTHON', () => interpreterWord(environment, beside))
      : place.command;
    const command = place.folder ? `cd '${place.folder}' && ${line}` : line;
    const inputs = installs.get(command)?.inputs ?? new Map<string, string>();
    inputs.set(file, name === 'package.json' ? installedBy(draft) : fingerprint(draft));
    installs.set(command, { staysInside: place.staysInside, inputs });
  }
  return [...installs].map(([command, { staysInside, inputs }]) => ({
    command,
    staysInside,
    digest: sha256(command, JSON.stringify([...inputs].sort())),
  }));
}

/** Whether a command line has a package manager install something. */
export function runsInstall(line: string): boolean {
  return commandsIn(line).some((words) => INSTALLS.test(words.join(' ')));
}
