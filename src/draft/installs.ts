import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { commandsIn } from '../exec/shell-syntax.js';
import { sha256 } from '../store/hash.js';
import type { FileChange } from './file-change.js';
import { ancestorsOf, childOf, parentOf } from './paths.js';
import { fingerprint, type FileVersion } from './version.js';

/** A command that brings a project's dependencies in line with its manifests. */
export interface Install {
  command: string;
  /** Whether it writes only inside the workspace, and so can be run in a replica. */
  staysInside: boolean;
  /** Names what it would install and run. Of a package.json, only the dependencies and the install scripts change it. */
  digest: string;
}

export type ChangedVersions = Pick<FileChange, 'path' | 'base' | 'draft'>;

const AND_THEN = process.platform === 'win32' ? ' -ErrorAction Stop;' : ' &&';
const PIP = process.platform === 'win32' ? '.venv/Scripts/python -m pip' : '.venv/bin/python -m pip';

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
      ['.venv', `${PIP} install -e .`, true],
    ],
  },
  {
    manifest: /^requirements\.txt$/,
    markers: [
      ['.venv', `${PIP} install -r requirements.txt`, true],
      ['requirements.txt', 'pip install -r requirements.txt', false],
    ],
  },
  { manifest: /^Gemfile(\.lock)?$/, markers: [['Gemfile', 'bundle install', false]] },
  { manifest: /^composer\.(json|lock)$/, markers: [['composer.json', 'composer install', true]] },
];

const INSTALLS =
  /^(?:\S*python[\d.]* -m )?(?:\S*\/)?(?:(?:npm|pnpm|yarn|bun|uv|poetry|pip3?|bundle|composer) (?:\S+ )*?(?:i|install|ci|add|remove|uninstall|update|upgrade|sync|require)(?: |$)|yarn$)/;
const INSTALL_SCRIPT = /"(?:pre|post)?(?:install|prepare|prepublish)"\s*:\s*"(?:\\.|[^"\\])*"/g;

const dependencies = z.object(
  Object.fromEntries(
    [
      'dependencies',
      'devDependencies',
      'optionalDependencies',
      'peerDependencies',
      'overrides',
      'resolutions',
      'workspaces',
    ].map((field) => [field, z.unknown().optional()]),
  ),
);

/** Of each file's text, the part that an install acts on. What is not known to be harmless stays in it. */
const INSTALLED_PARTS: Record<string, (text: string) => unknown> = {
  'package.json': dependenciesIn,
  'package-lock.json': lockedByNpm,
  'bun.lock': (text) => text.replace(/^ *"version": .*\n/gm, ''),
  'pyproject.toml': installedByPyproject,
  'uv.lock': (text) => text.replace(/^version = .*\r?\n(?=source = \{ (?:editable|virtual) =)/gm, ''),
  'requirements.txt': withoutComments,
  Gemfile: withoutComments,
  'Gemfile.lock': (text) => text.replace(/(?<=^ {2}remote: \.\r?\n {2}specs:\r?\n {4}\S+) \(.*\)/gm, ''),
  'composer.json': (text) => Object.entries(objectIn(text)).filter(([key]) => !METADATA.test(key)),
  'composer.lock': (text) => text.replace(/"content-hash": "\w*"/, ''),
};
/** The keys with which a project describes itself. */
const METADATA =
  /^(?:version|description|readme|license(?:-files)?|authors|maintainers|keywords|classifiers|urls|homepage|repository|documentation|support|funding)(?:\.|$)/;
/** The settings of all tools but those that install or build. */
const OTHER_TOOL = /^tool\.(?!(?:poetry|uv|pdm|hatch|setuptools|flit|maturin|scikit-build)\b)/;
/** A string, a comment, a line break, a bare word or a sign. */
const TOML_TOKEN = /"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*|\n|[\w-]+|\S/g;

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
    const found = places.filter(
      ({ folder, marker }) => has(childOf(folder, marker)) && (marker !== '.venv' || folder === parentOf(file)),
    );
    const place = found.find(({ marker }) => marker !== 'package.json') ?? found[0];
    // The folder becomes part of a command line, in whichever shell.
    if (!place || !/^(\w[\w .@/-]*)?$/.test(place.folder)) continue;
    const command = place.folder ? `cd '${place.folder}'${AND_THEN} ${place.command}` : place.command;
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

function changesDependencies(name: string, base: FileVersion | undefined, draft: FileVersion): boolean {
  const partOf = INSTALLED_PARTS[name];
  return !partOf || !isDeepStrictEqual(partOf(textOf(base)), partOf(textOf(draft)));
}

function installedBy(manifest: FileVersion): string {
  const text = textOf(manifest);
  return JSON.stringify([dependenciesIn(text), text.match(INSTALL_SCRIPT)]);
}

/** A manifest that is missing or broken names none. */
function dependenciesIn(text: string): unknown {
  return dependencies.parse(objectIn(text));
}

/** The lockfile repeats the versions of the project and its workspaces, which are not under node_modules. */
function lockedByNpm(text: string): unknown {
  const lock = objectIn(text);
  const packages = Object.entries(lock.packages ?? {}).map(([folder, entry]: [string, object]) =>
    folder.includes('node_modules/') ? [folder, entry] : [folder, { ...entry, version: undefined }],
  );
  return { ...lock, version: undefined, packages };
}

function installedByPyproject(text: string): string[] {
  let table = '';
  return statementsOfToml(text).flatMap((statement) => {
    if (statement.startsWith('[')) table = `${statement.replace(/^\[+|\]+$/g, '')}.`;
    const entry = statement.startsWith('[') ? table : table + statement;
    const key = entry.replace(/=[^]*/, '');
    const ownKey = /^(?:project|tool\.poetry)\.(.*)/.exec(key)?.[1] ?? '';
    return OTHER_TOOL.test(key) || METADATA.test(ownKey) ? [] : entry;
  });
}

/** Each heading and each assignment, on one line, without spaces and comments. */
function statementsOfToml(text: string): string[] {
  const statements: string[] = [];
  let statement = '';
  let depth = 0;
  for (const [token] of `${text}\n`.matchAll(TOML_TOKEN)) {
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    if (token !== '\n' && !token.startsWith('#')) statement += token;
    if (token !== '\n' || depth > 0) continue;
    statements.push(statement);
    statement = '';
  }
  return [...statements, statement].filter(Boolean);
}

function withoutComments(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.replace(/(?:^|\s)#(?!\{).*/, '').trim())
    .filter(Boolean);
}

/** Empty unless the text is a JSON object. */
function objectIn(text: string): Record<string, unknown> {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(text));
  } catch {
    return {};
  }
}

function textOf(version: FileVersion | undefined): string {
  return new TextDecoder().decode(version?.bytes);
}
