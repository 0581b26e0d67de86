import fs from 'node:fs';
import path from 'node:path';
import { withMounts } from '../../exec/bind.js';
import { repositoryNeutralEnv } from '../../exec/git.js';
import { runProcess, type ProcessOptions, type ProcessResult } from '../../exec/run-process.js';
import { systemShell } from '../../exec/shell.js';
import type { ChangeSet, Overlay } from '../change-set.js';
import { readVersion, statBelow } from '../disk.js';
import type { IgnoreRules } from '../ignore-rules.js';
import { ancestorsOf } from '../paths.js';
import { fingerprint, isSameVersion, MAX_FILE_BYTES } from '../version.js';
import { walk } from '../walk.js';
import { GitCopy } from './git-copy.js';
import { FOLDER, saveManifest, stampOf, takeManifest, type Manifest } from './manifest.js';
import { mirror } from './mirror.js';
import { lease, type Lease, type Purpose } from './pool.js';
import { SyncedCopies } from './synced-copies.js';
import { wantedTree } from './wanted.js';

export interface SyncOptions {
  rules: IgnoreRules;
  signal: AbortSignal;
  onProgress: (done: number, total: number) => void;
}

export interface Harvest {
  staged: string[];
  /** Changed files that are too large for the draft. */
  leftOut: string[];
}

/** A disposable real copy of the workspace, in which commands run. */
export class Replica {
  readonly tree: string;
  private readonly lease: Lease;
  private readonly manifest: Manifest;
  private readonly synced: SyncedCopies;
  private readonly git: GitCopy;
  private readonly leftOut = new Set<string>();
  private overlay: Overlay = new Map();
  /** Until the first sync, whatever is here was left by another session. */
  private isOurs = false;

  /** With `isBound`, commands see the replica at the workspace's own path. */
  constructor(
    private readonly workspace: string,
    pool: string,
    private readonly purpose: Purpose,
    private readonly isBound: boolean,
  ) {
    this.lease = lease(pool, purpose);
    this.tree = this.at('tree', path.basename(workspace));
    for (const folder of [this.tree, this.at('objects')]) fs.mkdirSync(folder, { recursive: true });
    this.manifest = takeManifest(this.at('manifest.json'));
    this.synced = new SyncedCopies(this.at('synced'), this.tree);
    this.git = new GitCopy(workspace, path.join(this.tree, '.git'));
  }

  /** Makes the replica the workspace plus `overlay`. A work replica keeps this session's installs and builds. */
  async sync(overlay: Overlay, { rules, signal, onProgress }: SyncOptions): Promise<void> {
    const { workspace, tree, manifest } = this;
    const isWork = this.purpose === 'work';
    this.overlay = overlay;
    const isIgnored = (file: string, isFolder: boolean): boolean => this.isIgnored(rules, file, isFolder);
    const isLeftover = (file: string, isFolder: boolean): boolean =>
      isIgnored(file, isFolder) || this.leftOut.has(file) || (isFolder && !manifest.has(file));
    const onCopied = (file: string): void => {
      if (isWork && !isIgnored(file, false)) this.synced.save(file);
    };

    fs.mkdirSync(tree, { recursive: true });
    const wanted = await wantedTree(workspace, overlay, signal);
    const keeps = isWork && this.isOurs ? isLeftover : (): boolean => false;
    await mirror({ workspace, tree, manifest, wanted, isIgnored, keeps, onCopied, onProgress, signal });
    await this.git.sync(this.isBound ? this.at('objects') : undefined);
    this.isOurs = true;
  }

  async run(command: string, options: ProcessOptions): Promise<ProcessResult> {
    const { workspace, tree } = this;
    const cwd = this.isBound ? workspace : tree;
    // The ceiling keeps git from finding, and writing to, a repository above the replica.
    const env = { ...repositoryNeutralEnv(), PWD: cwd, GIT_CEILING_DIRECTORIES: path.dirname(cwd) };
    const argv = systemShell().argv(command);
    if (this.isBound) {
      const objects = this.git.objects
        ? [{ source: this.git.objects, target: this.at('objects'), writable: false }]
        : [];
      const mounts = [...objects, { source: tree, target: workspace, writable: true }];
      return runProcess(withMounts(argv, cwd, mounts), { cwd: tree, env }, options);
    }
    const asWorkspace = (output: string): string => output.replaceAll(tree, () => workspace);
    const onOutput = (output: string): void => options.onOutput?.(asWorkspace(output));
    const { end, output } = await runProcess(argv, { cwd, env }, { ...options, onOutput });
    return { end, output: asWorkspace(output) };
  }

  /** Stages what changed since the sync in paths that are not ignored. */
  async harvest(rules: IgnoreRules, changes: ChangeSet): Promise<Harvest> {
    const { tree, manifest } = this;
    const holdsChanges = new Set([...this.overlay.keys()].flatMap(ancestorsOf));
    const skip = (file: string, isFolder: boolean): boolean =>
      !holdsChanges.has(file) && this.isIgnored(rules, file, isFolder);
    const files = new Map([...(await walk(tree, { skip }))].filter(([, stats]) => !stats.isDirectory()));
    const wasFile = (file: string): boolean => (manifest.get(file)?.copy ?? FOLDER) !== FOLDER;
    const changed = [...files]
      .filter(([file, stats]) => stampOf(stats) !== manifest.get(file)?.copy)
      .map(([file]) => file);
    const removed = [...manifest.keys()].filter((file) => !files.has(file) && wasFile(file) && !skip(file, false));

    const harvest: Harvest = { staged: [], leftOut: [] };
    for (const file of [...removed, ...changed].sort()) {
      const stats = files.get(file);
      if ((stats?.size ?? 0) > MAX_FILE_BYTES || (wasFile(file) && !this.synced.has(file))) {
        if (!this.leftOut.has(file)) harvest.leftOut.push(file);
        this.leftOut.add(file);
        continue;
      }
      const [seen, written] = [wasFile(file) ? await this.synced.read(file) : undefined, await readVersion(tree, file)];
      if (isSameVersion(seen, written)) continue;
      await changes.stage(file, seen, written);
      harvest.staged.push(file);
      this.leftOut.delete(file);
      if (stats) this.adopt(file, fingerprint(written), stats);
    }
    return harvest;
  }

  /** Whether a command of this session made, changed or removed what is at this path since it was synced. */
  differsAt(file: string): boolean {
    const stats = statBelow(this.tree, file);
    return this.isOurs && (stats && stampOf(stats)) !== this.manifest.get(file)?.copy;
  }

  async release(): Promise<void> {
    if (this.lease.isKept) await saveManifest(this.at('manifest.json'), this.manifest);
    else for (const part of ['tree', 'synced']) await fs.promises.rm(this.at(part), { recursive: true, force: true });
    this.lease.release();
  }

  /** Notes a harvested file as synced, so that the next sync leaves it and its time alone. */
  private adopt(file: string, source: string, stats: fs.Stats): void {
    for (const folder of ancestorsOf(file)) this.manifest.set(folder, { source: FOLDER, copy: FOLDER });
    this.manifest.set(file, { source, copy: stampOf(stats) });
    this.synced.save(file);
  }

  /** A file that is already under review stays so, whatever the rules say. */
  private isIgnored(rules: IgnoreRules, file: string, isFolder: boolean): boolean {
    return !this.overlay.has(file) && rules.ignores(file, isFolder);
  }

  private at(...names: string[]): string {
    return path.join(this.lease.folder, ...names);
  }
}
