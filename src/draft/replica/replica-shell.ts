import path from 'node:path';
import { withMounts, type Mount } from '../../exec/bind.js';
import type { Loopback } from '../../exec/network/loopback.js';
import { runProcess, type ProcessOptions, type ProcessResult } from '../../exec/run-process.js';
import { AgentFolders, type AgentPaths, type ShownToAgent } from '../../exec/sandbox/agent-folders.js';
import { temporaryFolderIn, type SandboxBackend, type SandboxedCommand } from '../../exec/sandbox/backend.js';
import { realPaths } from '../../exec/sandbox/hidden.js';
import { createBackend, type Sandbox } from '../../exec/sandbox/sandbox.js';
import { lineOf, runInShell, type Command } from '../../exec/shell.js';
import { platform } from '../../platform/platform.js';
import { overlap, pathWithin } from '../files/paths.js';
import { withGitAccess } from './git/git-access.js';
import { withLinked, type Layout, type ReplicaOptions } from './layout.js';
import type { SyncResult } from './tree-messages.js';
import { removeTree } from './reset.js';
import { commandInCopy } from './unbound/command-paths.js';
import { PathMap } from './unbound/path-map.js';
import { relocationFor } from './unbound/relocate.js';

/** Short, since the path of a socket in the temporary folder has a limit. */
const SCRATCH_FOLDERS = { secrets: '1', 'stand-ins': '0' };

/** The sandbox, environment and access of one command. */
export interface CommandSetup extends Pick<SandboxedCommand, 'env' | 'hidden' | 'network' | 'loginCopies'> {
  /** Undefined for a command that runs without a sandbox. */
  sandbox: Sandbox | undefined;
  isReadOnly: boolean;
  /** Whether git in the sandbox gets the user's credential helpers and tokens. */
  hasGitLogins?: boolean;
  /** Folders outside the workspace that keep what the command writes. */
  writable: string[];
  /** Commands with the same name here share a temporary folder and package caches. */
  scratch: keyof typeof SCRATCH_FOLDERS;
  agentPaths?: AgentPaths | undefined;
}

/** The paths outside the replica's tree that commands use, or must not see. */
export type ExternalPaths = Omit<SyncResult, 'id' | 'secretFragments' | 'bytes'>;

/** Runs commands in a replica. It is mounted at the workspace's path, or else paths are translated both ways. */
export class ReplicaShell {
  private open: { key: string; folder: string; backend: SandboxBackend | undefined } | undefined;
  private readonly agentFolders: AgentFolders;

  constructor(
    private readonly options: ReplicaOptions,
    private readonly layout: Layout,
  ) {
    this.agentFolders = new AgentFolders(path.join(layout.scratch, 'agents'));
  }

  async run(
    command: Command,
    setup: CommandSetup,
    external: ExternalPaths,
    options: ProcessOptions,
  ): Promise<ProcessResult> {
    const backend = await this.backendFor(setup);
    const ofAgent = this.agentsView(setup);
    const env = {
      ...withGitAccess(setup.env, external.git, backend !== undefined, setup.hasGitLogins),
      ...ofAgent.env,
    };
    const hidden = [...ofAgent.hidden, ...external.git.hidden, ...external.hidden];
    const outside = [...this.outside(setup), ...ofAgent.mounts];
    const launch = { command, setup: { ...setup, env, hidden }, outside, external, backend };
    try {
      return await (this.options.isBound ? this.runBound(launch, options) : this.runInPlace(launch, options));
    } finally {
      for (const signIn of ofAgent.signIns) signIn.close();
    }
  }

  /** Undefined unless the latest command ran in a sandbox. */
  loopback(): Loopback | undefined {
    return this.open?.backend?.loopback();
  }

  temporaryFileAt(seenPath: string): string | undefined {
    if (!this.open) return undefined;
    const temporary = temporaryFolderIn(this.open.folder);
    // On macOS the folder is not mounted at /tmp, and commands know it by its own path.
    const inside = pathWithin(temporary, seenPath) ?? pathWithin('/tmp', seenPath) ?? pathWithin('/var/tmp', seenPath);
    return inside === undefined ? undefined : path.join(temporary, inside);
  }

  /** The temporary folder of the model's commands. It may be missing. */
  get temporaryFolder(): string {
    return temporaryFolderIn(path.join(this.layout.scratch, SCRATCH_FOLDERS['stand-ins']));
  }

  async close(): Promise<void> {
    await this.open?.backend?.close();
    await this.agentFolders.clear();
  }

  async clear(scratch: CommandSetup['scratch']): Promise<void> {
    await this.close();
    this.open = undefined;
    await removeTree(path.join(this.layout.scratch, SCRATCH_FOLDERS[scratch]));
  }

  private runBound(launch: Launch, options: ProcessOptions): Promise<ProcessResult> {
    const { setup, external, backend } = launch;
    const command = lineOf(launch.command);
    const { root, tree } = this.layout;
    const { hidden, loginCopies, network } = setup;
    const cwd = this.options.workspace;
    const env = envAt(setup.env, cwd, root);
    const copy = [{ source: tree, target: root, writable: !setup.isReadOnly }, ...external.data];
    if (backend) {
      const mounts = [...launch.outside, ...external.git.mounts, ...copy];
      return backend.run({ command, cwd, env, mounts, hidden, loginCopies, network }, options);
    }
    const argv = withMounts(platform.shell().launch(command, { env }).argv, cwd, [...external.git.mounts, ...copy]);
    // Under the bind, all that a command starts dies with its PID namespace.
    return runProcess(argv, { cwd: '/', env }, { ...options, mayLeaveDaemons: true });
  }

  private async runInPlace(launch: Launch, given: ProcessOptions): Promise<ProcessResult> {
    const { setup, external, backend } = launch;
    const { hidden, loginCopies, network } = setup;
    const { root, tree, prefix, paths } = this.layout;
    const cwd = path.resolve(tree, prefix);
    const relocation = relocationFor(paths);
    const command =
      typeof launch.command === 'string'
        ? commandInCopy(launch.command, { real: root, copy: tree }, external.linked)
        : launch.command;
    const modules = path.join(this.layout.scratch, 'python');
    const env = envAt(relocation?.env(setup.env, cwd, modules) ?? setup.env, cwd, tree);
    const toReal = PathMap.toReal(withLinked(this.layout, external.linked));
    const asWorkspace = (output: string): string => toReal.inText(output);
    const options = { ...given, onOutput: (text: string) => given.onOutput?.(asWorkspace(text)) };
    const copies = [tree, ...external.linked.map(({ copy }) => copy)];
    const mounts = [
      ...launch.outside,
      ...external.git.mounts,
      { source: modules, target: modules, writable: false },
      ...copies.map((source) => ({ source, target: source, writable: !setup.isReadOnly })),
    ];
    const { end, output, whole } = await (backend?.run(
      { command: lineOf(command), cwd, env, mounts, hidden, loginCopies, network },
      options,
    ) ?? runInShell(command, { cwd, env }, options));
    return { end, output: asWorkspace(output), whole: whole && asWorkspace(whole) };
  }

  /** No setting opens the user's own files to a command. */
  private outside({ writable }: CommandSetup): Mount[] {
    const folders = writable.filter((folder) => !overlap(this.layout.root, folder));
    return folders.map((source) => ({ source, target: source, writable: true }));
  }

  /** What an external agent gets of its own folders. None of them opens the user's files to it. */
  private agentsView({ agentPaths, sandbox, hidden }: CommandSetup): ShownToAgent & { hidden: string[] } {
    if (!agentPaths || !sandbox) return { mounts: [], env: {}, signIns: [], hidden };
    const shown = this.agentFolders.show(agentPaths, sandbox.kind === 'bubblewrap');
    const mounts = shown.mounts.filter(({ target }) => !overlap(this.layout.root, target));
    const isShown = (file: string): boolean => mounts.some(({ target }) => target === file);
    return { ...shown, mounts, hidden: realPaths(hidden).filter((file) => !isShown(file)) };
  }

  private async backendFor({ sandbox, writable, scratch }: CommandSetup): Promise<SandboxBackend | undefined> {
    if (!sandbox) return undefined;
    const key = JSON.stringify([sandbox, writable, scratch]);
    if (this.open?.key !== key) {
      await this.close();
      const folder = path.join(this.layout.scratch, SCRATCH_FOLDERS[scratch]);
      this.open = { key, folder, backend: createBackend(sandbox, folder) };
    }
    return this.open.backend;
  }
}

interface Launch {
  command: Command;
  setup: CommandSetup;
  /** What is mounted outside the workspace. */
  outside: Mount[];
  external: ExternalPaths;
  backend: SandboxBackend | undefined;
}

/** The ceiling keeps git from finding, and writing to, a repository above the replica. */
function envAt(env: NodeJS.ProcessEnv, cwd: string, top: string): NodeJS.ProcessEnv {
  return { ...env, PWD: cwd, GIT_CEILING_DIRECTORIES: path.dirname(top) };
}
