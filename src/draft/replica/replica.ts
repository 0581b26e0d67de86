import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { withMounts, type Mount } from '../../exec/bind.js';
import { git, repositoryNeutralEnv } from '../../exec/git.js';
import { runProcess, type ProcessOptions, type ProcessResult } from '../../exec/run-process.js';
import { systemShell } from '../../exec/shell.js';
import type { ChangeSet, Overlay } from '../change-set.js';
import { statBelow } from '../disk.js';
import type { IgnoreRules } from '../ignore-rules.js';
import { ancestorsOf, childOf, pathWithin } from '../paths.js';
import type { Repository } from '../repository.js';
import { GitCopy } from './git-copy.js';
import { harvest, type Harvest } from './harvest.js';
import { saveManifest, stampOf, takeManifest, type Manifest } from './manifest.js';
import { mirror } from './mirror.js';
import { Pack } from './pack.js';
import { lease, type Lease, type Purpose } from './pool.js';
import { relocatedEnv } from './relocate.js';
import { reset } from './reset.js';
import type { SizeBudget } from './size-budget.js';
import { wantedTree } from './wanted.js';

export interface ReplicaOptions {
  workspace: string;
  pool: string;
  purpose: Purpose;
  repository: Repository;
  /** Whether commands see the replica at the workspace's own path. */
  isBound: boolean;
}

export interface SyncOptions {
  rules: IgnoreRules;
  budget: SizeBudget;
  signal: AbortSignal;
  onProgress: (done: number, total: number) => void;
}

/**
 * A disposable real copy in which commands run. Where the workspace is a subfolder, the copy is of the whole
 * repository, since its builds reach upward. Paths inside this class start at that `root`.
 */
export class Replica {
  /** The workspace's copy. */
  readonly cwd: string;
  private readonly root: string;
  private readonly prefix: string;
  private readonly tree: string;
  private readonly pack: Pack | undefined;
  private readonly gitCopies = new Map<string, GitCopy>();
  private underReview = new Set<string>();
  private dataMounts: Mount[] = [];
  /** Until the first sync, whatever is here was left by another session. */
  private isOurs = false;
  private lookedAt = 0;

  static async lease(options: ReplicaOptions): Promise<Replica> {
    const held = lease(options.pool, options.purpose, options.isBound);
    return new Replica(options, held, await takeManifest(path.join(held.folder, 'manifest.jsonl')));
  }

  private constructor(
    private readonly options: ReplicaOptions,
    private readonly lease: Lease,
    private readonly manifest: Manifest,
  ) {
    const { workspace, pool, purpose, repository } = options;
    const isTooWide = [pool, os.homedir()].some((folder) => pathWithin(repository.top, folder) !== undefined);
    [this.root, this.prefix] = isTooWide ? [workspace, ''] : [repository.top, repository.prefix];
    this.tree = this.at('tree', path.basename(this.root));
    this.cwd = path.resolve(this.tree, this.prefix);
    for (const folder of [this.tree, this.at('real')]) fs.mkdirSync(folder, { recursive: true });
    this.pack = purpose === 'work' ? new Pack(this.at('pack'), manifest) : undefined;
  }

  /** Makes the replica the workspace plus `changes`. A work replica keeps this session's installs and builds. */
  async sync(changes: Overlay, { rules, budget, signal, onProgress }: SyncOptions): Promise<void> {
    const { root, tree, manifest, pack, prefix } = this;
    const { purpose, isBound } = this.options;
    const overlay: Overlay = new Map([...changes].map(([file, version]) => [prefix + file, version]));
    this.underReview = new Set([...overlay.keys()].flatMap((file) => [file, ...ancestorsOf(file)]));
    const isIgnored = this.ignoring(rules);

    const wanted = await wantedTree(root, overlay, { isLeftOut: (file) => budget.has(file), signal });
    await budget.fit(wanted, (file, isFolder) => rules.ignoresFromTop(root, file, isFolder));
    if (!fs.lstatSync(tree, { throwIfNoEntry: false })?.isDirectory()) this.startAfresh();
    if (purpose === 'check' || !this.isOurs) {
      const builds =
        purpose === 'check' ? budget.leftOut.filter(({ kind }) => kind === 'build').map((entry) => entry.path) : [];
      const spared = new Set([...builds, ...wanted.repositories.map((folder) => childOf(folder, '.git'))]);
      await reset({ tree, manifest, spares: (file) => spared.has(file), signal });
      this.isOurs = true;
      this.markTime();
    }
    await mirror({ root, tree, manifest, pack, isBound, wanted: wanted.entries, isIgnored, onProgress, signal });
    await this.syncGit(wanted.repositories);

    const data = budget.leftOut.filter(({ kind, path: file }) => kind === 'data' && statBelow(root, file));
    this.dataMounts = data.map(({ path: file }) => ({
      source: path.join(root, file),
      target: path.join(root, file),
      writable: false,
    }));
  }

  async run(command: string, options: ProcessOptions): Promise<ProcessResult> {
    const { root, tree } = this;
    const { workspace, isBound } = this.options;
    const argv = systemShell().argv(command);
    // The ceiling keeps git from finding, and writing to, a repository above the replica.
    const envAt = (cwd: string, top: string): NodeJS.ProcessEnv => ({
      ...repositoryNeutralEnv(),
      PWD: cwd,
      GIT_CEILING_DIRECTORIES: path.dirname(top),
    });
    if (isBound) {
      const mounts = [
        { source: root, target: this.at('real'), writable: false },
        { source: tree, target: root, writable: true },
        ...this.dataMounts,
      ];
      // Under the bind, all that a command starts dies with its PID namespace.
      return runProcess(
        withMounts(argv, workspace, mounts),
        { cwd: tree, env: envAt(workspace, root) },
        { ...options, mayLeaveDaemons: true },
      );
    }
    const asWorkspace = (output: string): string => output.replaceAll(tree, () => root);
    const env = relocatedEnv(envAt(this.cwd, tree), root, tree, this.cwd);
    const { end, output } = await runProcess(
      argv,
      { cwd: this.cwd, env },
      { ...options, onOutput: (text) => options.onOutput?.(asWorkspace(text)) },
    );
    return { end, output: asWorkspace(output) };
  }

  async harvest(rules: IgnoreRules, changes: ChangeSet): Promise<Harvest> {
    const { root, tree, manifest, pack, prefix } = this;
    const from = prefix.slice(0, -1);
    // A command that removed the whole copy has not asked for every file to be deleted.
    if (!pack || !statBelow(tree, from)?.isDirectory()) {
      this.isOurs = false;
      return { staged: [], tooLarge: [], ignored: [] };
    }
    const inWorkspace = (file: string): string => file.slice(prefix.length);
    const since = this.lookedAt;
    this.markTime();
    const { staged, tooLarge, ignored } = await harvest({
      ...{ root, tree, from, manifest, pack, since },
      hasRoomFor: (files) => changes.hasRoomFor(files.map(inWorkspace)),
      isIgnored: this.ignoring(rules),
      stage: (file, seen, written) => changes.stage(inWorkspace(file), seen, written),
    });
    return {
      staged: staged.map(inWorkspace).sort(),
      tooLarge: tooLarge.map(inWorkspace).sort(),
      ignored: ignored.map(inWorkspace).sort(),
    };
  }

  /** Whether a command of this session made, changed or removed what is at this path of the workspace. */
  differsAt(file: string): boolean {
    const stats = statBelow(this.tree, this.prefix + file);
    return this.isOurs && (stats && stampOf(stats)) !== this.manifest.get(this.prefix + file)?.copy;
  }

  /** Where the replica's HEAD and refs point. */
  refs(): Promise<string | undefined> {
    return git(this.tree, '--git-dir=.git', 'rev-parse', 'HEAD', '--all');
  }

  async release(): Promise<void> {
    this.pack?.close();
    if (this.lease.isKept) await saveManifest(this.at('manifest.jsonl'), this.manifest);
    await this.lease.release();
  }

  /** By the file system's own clock, which is coarser than the host's. */
  private markTime(): void {
    fs.writeFileSync(this.at('clock'), ' ');
    this.lookedAt = fs.statSync(this.at('clock')).ctimeMs;
  }

  private startAfresh(): void {
    fs.rmSync(this.tree, { force: true });
    fs.mkdirSync(this.tree, { recursive: true });
    this.isOurs = false;
  }

  private async syncGit(repositories: string[]): Promise<void> {
    const { root, tree, gitCopies } = this;
    // The bind hides the user's objects, so they are bound again, read-only, at a second path.
    const seenAt = (folder: string): string => {
      const inside = this.options.isBound ? pathWithin(root, folder) : undefined;
      return inside === undefined ? folder : this.at('real', inside);
    };
    for (const folder of repositories.filter((candidate) => statBelow(tree, candidate)?.isDirectory())) {
      const copy =
        gitCopies.get(folder) ?? new GitCopy(path.join(root, folder), path.join(tree, folder, '.git'), seenAt);
      gitCopies.set(folder, copy);
      await copy.sync();
    }
  }

  /** A file that is under review stays so, whatever the rules say. Nothing outside the workspace can be. */
  private ignoring(rules: IgnoreRules): (file: string, isFolder: boolean) => boolean {
    const { prefix, underReview } = this;
    return (file, isFolder) =>
      !underReview.has(file) && (!file.startsWith(prefix) || rules.ignores(file.slice(prefix.length), isFolder));
  }

  private at(...names: string[]): string {
    return path.join(this.lease.folder, ...names);
  }
}
