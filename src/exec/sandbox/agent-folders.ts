// An external agent's folders in the home folder, as its sandbox shows them. The agent gets a private folder in the
// place of each. Its settings are in there read-only, a new token goes back to the user's sign-in, and its history is
// kept with the chat. All else that it writes is thrown away, so it leaves nothing that later runs outside the sandbox.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { orUndefined } from '../../base/errors.js';
import { sha256 } from '../../base/hash.js';
import { matchesWildcard } from '../../text/patterns.js';
import type { Mount } from '../bind.js';
import { realPaths } from './hidden.js';
import { SignInCopy } from './sign-in-copy.js';

export interface AgentFolder {
  path: string;
  /** The entries that the agent can read. A name may hold `*`. */
  settings: string[];
  /** The files that keep what the agent writes. */
  signIn?: string[] | undefined;
  /** A pattern for ripgrep. A sign-in file that matches it could make the agent run a command, and is not kept. */
  unsafeSignIn?: string | undefined;
  /** The folders of its transcripts. The user's own may hold real secrets, so each chat gets empty ones. */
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
  /** The chat's folder for the agents' histories. */
  histories: string;
}

export interface ShownToAgent {
  mounts: Mount[];
  env: NodeJS.ProcessEnv;
  /** To be closed when the agent has ended. */
  signIns: SignInCopy[];
}

interface Entry extends Omit<Mount, 'target'> {
  name: string;
}

/** In an agent's folder, this holds the private folders that have its sign-in. So no token leaves that folder. */
const WITH_SIGN_IN = '.tiller';

/** The private folders of the agents that run in one replica. They last until `clear`, so an agent can be started again. */
export class AgentFolders {
  private readonly made = new Set<string>();

  constructor(private readonly scratch: string) {}

  /** Without `canMount`, a private folder holds symbolic links, and a variable leads the agent to it. */
  show({ folders, opened, programs, histories }: AgentPaths, canMount: boolean): ShownToAgent {
    const shown = folders.map((folder) => this.showFolder(folder, histories, canMount));
    const inPlace = [
      ...realPaths(programs).map((file) => at(file, false)),
      ...realPaths(opened).map((file) => at(file)),
    ];
    return {
      mounts: [...inPlace, ...shown.flatMap(({ mounts }) => mounts)],
      env: Object.fromEntries(shown.flatMap(({ env }) => Object.entries(env))),
      signIns: shown.flatMap(({ signIns }) => signIns),
    };
  }

  async clear(): Promise<void> {
    const folders = [...this.made];
    this.made.clear();
    for (const folder of folders) {
      await fs.promises.rm(folder, { recursive: true, force: true });
      // Another session may still have a folder beside it.
      orUndefined(() => fs.rmdirSync(path.dirname(folder)));
    }
  }

  private showFolder(folder: AgentFolder, histories: string, canMount: boolean): ShownToAgent {
    const { variable, below, movedIn, signIn = [], history = [], unsafeSignIn } = folder;
    const all = entriesOf(folder);
    const inPlace = (entries: Entry[]): Mount[] => entries.map(({ source, writable }) => at(source, writable));
    if (!canMount && !variable) return { mounts: inPlace(all), env: {}, signIns: [] };

    const real = fs.realpathSync.native(folder.path);
    const id = sha256(real).slice(0, 8);
    const entries = [
      ...all.filter(({ writable }) => !writable),
      ...history.map((name) => ({ name, source: ensureFolder(path.join(histories, id, name)), writable: true })),
    ];
    const parent = signIn.length > 0 ? path.join(real, WITH_SIGN_IN) : path.join(this.scratch, id);
    const own = this.privateFolder(parent, below);
    // An earlier process may have left a symbolic link in an entry's place, which must not be followed.
    for (const name of [...signIn, ...entries.map((entry) => entry.name)])
      fs.rmSync(path.join(own, name), { recursive: true, force: true });
    const signIns = signIn.map((name) => {
      const users = all.find((entry) => entry.name === name)?.source ?? path.join(real, name);
      return new SignInCopy({ users, agents: path.join(own, name), staging: path.dirname(own), unsafe: unsafeSignIn });
    });

    if (canMount) {
      const inside = entries.map(({ name, source, writable }) => ({ source, target: path.join(real, name), writable }));
      const env = movedIn && variable ? { [variable]: folder.path } : {};
      return { mounts: [{ source: own, target: real, writable: true }, ...inside], env, signIns };
    }
    for (const { name, source } of entries) fs.symlinkSync(source, path.join(own, name));
    const mounts = [at(own), ...inPlace(entries)];
    return { mounts, env: variable ? { [variable]: below ? path.dirname(own) : own } : {}, signIns };
  }

  private privateFolder(parent: string, name = 'home'): string {
    const holder = path.join(parent, `${os.hostname()}_${process.pid}_${sha256(this.scratch).slice(0, 8)}`);
    const own = ensureFolder(path.join(holder, name));
    this.made.add(holder);
    for (const left of fs.readdirSync(parent).filter(isOfEndedProcess))
      fs.rmSync(path.join(parent, left), { recursive: true, force: true });
    return own;
  }
}

function entriesOf({ path: folder, settings, signIn = [], history = [], movedIn }: AgentFolder): Entry[] {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const kept = [...signIn, ...history];
  const files = fs
    .readdirSync(folder)
    .filter(
      (name) =>
        name !== WITH_SIGN_IN && (kept.includes(name) || settings.some((pattern) => matchesWildcard(pattern, name))),
    )
    .map((name) => path.join(folder, name));
  const byName = new Map([...files, ...(movedIn ? [movedIn] : [])].map((file) => [path.basename(file), file]));
  return [...byName].flatMap(([name, file]) =>
    realPaths([file]).map((source) => ({ name, source, writable: kept.includes(name) })),
  );
}

/** A symbolic link in the folder's place is removed, and not followed. */
function ensureFolder(folder: string): string {
  if (!fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) fs.rmSync(folder, { force: true });
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return fs.realpathSync.native(folder);
}

function isOfEndedProcess(name: string): boolean {
  const [, host, pid] = /^(.*)_(\d+)_\w+$/.exec(name) ?? [];
  return host === os.hostname() && orUndefined(() => process.kill(Number(pid), 0)) === undefined;
}

function at(file: string, writable = true): Mount {
  return { source: file, target: file, writable };
}
