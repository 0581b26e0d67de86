// An external agent's folders in the home folder, as its sandbox shows them. The agent gets a private folder in the
// place of each. Its settings are in there read-only, and its sign-in and its history are the user's own files. All else
// that it writes stays private, so it cannot leave anything that later runs outside the sandbox.
import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../base/hash.js';
import { matchesWildcard } from '../../text/patterns.js';
import type { Mount } from '../bind.js';
import { realPaths } from './hidden.js';

export interface AgentFolder {
  path: string;
  /** The entries that the agent can read. A name may hold `*`. */
  settings: string[];
  /** The files that keep what the agent writes, if they exist. */
  signIn?: string[] | undefined;
  /** The folders that keep what the agent writes. */
  history?: string[] | undefined;
  /** A read-only file from elsewhere, which the agent looks for in this folder once `variable` is set. */
  movedIn?: string | undefined;
  /** The variable that moves the folder. Without one, the folder is used in place where nothing can be mounted. */
  variable?: string | undefined;
  /** The folder's name, if `variable` names its parent. */
  below?: string | undefined;
}

/** What an external agent gets of the user's machine, besides what any command gets. */
export interface AgentPaths {
  folders: AgentFolder[];
  /** Paths that are hidden from commands, and that the agent can read and write. */
  opened: string[];
  /** Read-only paths that may lie in the temporary folder, which the sandbox replaces. */
  programs: string[];
}

interface Shown {
  mounts: Mount[];
  env: NodeJS.ProcessEnv;
}

/** `scratch` holds the private folders. Without `canMount`, they hold links, and variables lead the agent to them. */
export function showAgentPaths({ folders, opened, programs }: AgentPaths, scratch: string, canMount: boolean): Shown {
  const shown = folders.map((folder) => (canMount ? mounted(folder, scratch) : linked(folder, scratch)));
  const inPlace = [...realPaths(programs).map((file) => at(file, false)), ...realPaths(opened).map((file) => at(file))];
  return {
    mounts: [...inPlace, ...shown.flatMap(({ mounts }) => mounts)],
    env: Object.fromEntries(shown.flatMap(({ env }) => Object.entries(env))),
  };
}

function mounted(folder: AgentFolder, scratch: string): Shown {
  const entries = entriesOf(folder);
  const own = privateFolder(folder, scratch, entries);
  const target = fs.realpathSync.native(folder.path);
  const inside = entries.map(({ name, source, writable }) => ({ source, target: path.join(target, name), writable }));
  return {
    mounts: [{ source: own, target, writable: true }, ...inside],
    env: folder.movedIn && folder.variable ? { [folder.variable]: folder.path } : {},
  };
}

function linked(folder: AgentFolder, scratch: string): Shown {
  const entries = entriesOf(folder);
  const mounts = entries.map(({ source, writable }) => at(source, writable));
  if (!folder.variable) return { mounts, env: {} };
  const own = privateFolder(folder, scratch, entries);
  for (const { name, source } of entries) fs.symlinkSync(source, path.join(own, name));
  return { mounts: [at(own), ...mounts], env: { [folder.variable]: folder.below ? path.dirname(own) : own } };
}

interface Entry extends Omit<Mount, 'target'> {
  name: string;
}

function entriesOf({ path: folder, settings, signIn = [], history = [], movedIn }: AgentFolder): Entry[] {
  for (const name of ['', ...history]) fs.mkdirSync(path.join(folder, name), { recursive: true, mode: 0o700 });
  const kept = [...signIn, ...history];
  const files = fs
    .readdirSync(folder)
    .filter((name) => kept.includes(name) || settings.some((pattern) => matchesWildcard(pattern, name)))
    .map((name) => path.join(folder, name));
  return [...files, ...(movedIn ? [movedIn] : [])].flatMap((file) => {
    const name = path.basename(file);
    return realPaths([file]).map((source) => ({ name, source, writable: kept.includes(name) }));
  });
}

/** An earlier process may have left a link in the place of the folder or of an entry, which must not be followed. */
function privateFolder({ path: folder, below = 'home' }: AgentFolder, scratch: string, entries: Entry[]): string {
  const own = path.join(scratch, sha256(folder).slice(0, 8), below);
  if (!fs.lstatSync(own, { throwIfNoEntry: false })?.isDirectory()) fs.rmSync(own, { force: true });
  fs.mkdirSync(own, { recursive: true, mode: 0o700 });
  for (const { name } of entries) fs.rmSync(path.join(own, name), { recursive: true, force: true });
  return own;
}

function at(file: string, writable = true): Mount {
  return { source: file, target: file, writable };
}
