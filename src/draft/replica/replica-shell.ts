import path from 'node:path';
import { withMounts, type Mount } from '../../exec/bind.js';
import { runProcess, type ProcessOptions, type ProcessResult } from '../../exec/run-process.js';
import type { SandboxBackend, SandboxedCommand } from '../../exec/sandbox/backend.js';
import { enclosureFor, type Sandbox } from '../../exec/sandbox/sandbox.js';
import { systemShell } from '../../exec/shell.js';
import { overlap } from '../files/paths.js';
import { withGitAccess } from './git/git-access.js';
import { withLinked, type Layout, type ReplicaOptions } from './layout.js';
import type { Synced } from './replica-tree.js';
import { removeTree } from './reset.js';
import { commandInCopy } from './unbound/command-paths.js';
import { PathMap } from './unbound/path-map.js';
import { relocationFor } from './unbound/relocate.js';

/** What one command gets. */
export interface Terms extends Pick<SandboxedCommand, 'env' | 'hidden' | 'network' | 'loginCopies'> {
  /** Absent for a command that runs without one. */
  sandbox: Sandbox | undefined;
  isReadOnly: boolean;
  /** Whether git in the sandbox gets the user's credential helpers and tokens. */
  hasGitLogins?: boolean;
  /** Folders outside the workspace that keep its writes. */
  writable: string[];
  /** Commands with the same name here share a temporary folder and package caches. */
  scratch: string;
}

/** What commands read of the user's own files, since the copy lacks it. */
export type Borrowed = Omit<Synced, 'id' | 'marks'>;

/** Runs command lines in a replica, so that they see it at the workspace's path, or at least speak of it so. */
export class ReplicaShell {
  private open: { key: string; enclosure: SandboxBackend | undefined } | undefined;

  constructor(
    private readonly options: ReplicaOptions,
    private readonly layout: Layout,
  ) {}

  async run(command: string, terms: Terms, borrowed: Borrowed, options: ProcessOptions): Promise<ProcessResult> {
    const enclosure = await this.enclosureFor(terms);
    const env = withGitAccess(terms.env, borrowed.git, enclosure !== undefined, terms.hasGitLogins);
    const hidden = [...terms.hidden, ...borrowed.git.hidden, ...borrowed.hidden];
    const launch = { command, terms: { ...terms, env, hidden }, borrowed, enclosure };
    return this.options.isBound ? this.runBound(launch, options) : this.runInPlace(launch, options);
  }

  async close(): Promise<void> {
    await this.open?.enclosure?.close();
  }

  async clear(scratch: string): Promise<void> {
    await this.close();
    this.open = undefined;
    await removeTree(path.join(this.layout.scratch, scratch));
  }

  private runBound({ command, terms, borrowed, enclosure }: Launch, options: ProcessOptions): Promise<ProcessResult> {
    const { root, tree } = this.layout;
    const { hidden, loginCopies, network } = terms;
    const cwd = this.options.workspace;
    const env = envAt(terms.env, cwd, root);
    const copy = [{ source: tree, target: root, writable: !terms.isReadOnly }, ...borrowed.data];
    if (enclosure) {
      const mounts = [...this.outside(terms), ...borrowed.git.mounts, ...copy];
      return enclosure.run({ command, cwd, env, mounts, hidden, loginCopies, network }, options);
    }
    const argv = withMounts(systemShell().argv(command), cwd, [...borrowed.git.mounts, ...copy]);
    // Under the bind, all that a command starts dies with its PID namespace.
    return runProcess(argv, { cwd: '/', env }, { ...options, mayLeaveDaemons: true });
  }

  private async runInPlace(launch: Launch, given: ProcessOptions): Promise<ProcessResult> {
    const { terms, borrowed, enclosure } = launch;
    const { hidden, loginCopies, network } = terms;
    const { root, tree, prefix, paths } = this.layout;
    const cwd = path.resolve(tree, prefix);
    const relocation = relocationFor(paths);
    const command = commandInCopy(launch.command, { real: root, copy: tree }, borrowed.linked);
    const env = envAt(relocation?.env(terms.env, cwd) ?? terms.env, cwd, tree);
    const toReal = PathMap.toReal(withLinked(this.layout, borrowed.linked));
    const asWorkspace = (output: string): string => toReal.inText(output);
    const options = { ...given, onOutput: (text: string) => given.onOutput?.(asWorkspace(text)) };
    const copies = [tree, ...borrowed.linked.map(({ copy }) => copy)];
    const mounts = [
      ...this.outside(terms),
      ...borrowed.git.mounts,
      ...copies.map((source) => ({ source, target: source, writable: !terms.isReadOnly })),
    ];
    const { end, output, whole } = await (enclosure?.run(
      { command, cwd, env, mounts, hidden, loginCopies, network },
      options,
    ) ?? runProcess(systemShell().argv(command), { cwd, env }, options));
    return { end, output: asWorkspace(output), whole: whole && asWorkspace(whole) };
  }

  /** No setting opens the user's own files to a command. */
  private outside({ writable }: Terms): Mount[] {
    const folders = writable.filter((folder) => !overlap(this.layout.root, folder));
    return folders.map((source) => ({ source, target: source, writable: true }));
  }

  private async enclosureFor({ sandbox, writable, scratch }: Terms): Promise<SandboxBackend | undefined> {
    if (!sandbox) return undefined;
    const key = JSON.stringify([sandbox, writable, scratch]);
    if (this.open?.key !== key) {
      await this.close();
      this.open = { key, enclosure: enclosureFor(sandbox, path.join(this.layout.scratch, scratch)) };
    }
    return this.open.enclosure;
  }
}

interface Launch {
  command: string;
  terms: Terms;
  borrowed: Borrowed;
  enclosure: SandboxBackend | undefined;
}

/** The ceiling keeps git from finding, and writing to, a repository above the replica. */
function envAt(env: NodeJS.ProcessEnv, cwd: string, top: string): NodeJS.ProcessEnv {
  return { ...env, PWD: cwd, GIT_CEILING_DIRECTORIES: path.dirname(top) };
}
