import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { Loopback } from '../../exec/network/loopback.js';
import { NetworkAccess } from '../../exec/network/network-access.js';
import { hasSucceeded, type ProcessOptions, type ProcessResult } from '../../exec/run-process.js';
import type { Command } from '../../exec/shell.js';
import type { Argv } from '../../platform/types.js';
import type { Events, LeftOut } from '../../protocol/events/events.js';
import type { ChangeSet } from '../changes/change-set.js';
import { stampsOf, type Overlay } from '../changes/snapshot.js';
import { statBelow } from '../files/disk.js';
import type { WindowFolders } from '../files/window-folders.js';
import { fileThread } from '../thread/connect.js';
import { connectTo, stoppable, type Connection } from '../thread/worker.js';
import type { ContentId } from '../work/content-id.js';
import { NO_GIT_ACCESS } from './git/git-access.js';
import type { Harvest } from './harvest.js';
import { holdsTemporaryFiles, mostOf, type HeldWork } from './held-work.js';
import { withLinked, type Layout, type ReplicaOptions } from './layout.js';
import { lockIdIn } from './pool.js';
import { ReplicaShell, type CommandSetup } from './replica-shell.js';
import type { ReplicaTree } from './replica-tree.js';
import type { SyncOptions, SyncResult, TreeHost } from './tree-messages.js';
import type { SizeBudget } from './sync/size-budget.js';
import { relocationFor, type Relocation } from './unbound/relocate.js';

export interface ReplicaDependencies {
  changes: Pick<ChangeSet, 'hasRoomFor' | 'stage'>;
  events: Events;
  folders: WindowFolders;
  budget: SizeBudget;
  leaveOut(paths: LeftOut[], isBackground: boolean): void;
  onGitReset(): void;
}

/** A sync waits for a thorough harvest if it would undo a change that no harvest has seen. */
type Synced = { kind: 'synced'; id: ContentId | undefined } | { kind: 'needs-harvest' };

const REFS_TIMEOUT_MS = 10_000;
/** These can change git's index and no other file. The index itself says nothing, since `git status` rewrites it too. */
const STAGES = /\bgit\b[^;&|\n]*\s(mv|rm|reset|restore|update-index)\s/;

/** A disposable real copy in which commands run. Its files are kept by a `ReplicaTree` in the file thread. */
export class Replica {
  /** The workspace's copy. */
  readonly cwd: string;
  private readonly shell: ReplicaShell;
  private readonly lockId: bigint | undefined;
  private overlay: Overlay = new Map();
  /** Whether a command of the session that holds it has run in it. */
  isUsed = false;
  private mayHaveStaged = false;
  private readonly readers = new Map<AbortController, Promise<unknown>>();
  private synced: SyncResult = { git: NO_GIT_ACCESS, bytes: 0, data: [], hidden: [], linked: [], secretFragments: [] };
  private readonly defaults: SyncOptions;
  private syncOptions: SyncOptions;

  static async lease(options: ReplicaOptions, deps: ReplicaDependencies): Promise<Replica> {
    /* oxlint-disable typescript/require-await -- every call from another thread is asynchronous */
    const host: TreeHost = {
      overlaid: async (file) => replica.overlay.get(file),
      hasRoomFor: async (paths) => replica.deps.changes.hasRoomFor(paths),
      misplacedAmong: async (paths) => replica.deps.folders.misplacedAmong(paths),
      stage: (file, seen, written) => replica.deps.changes.stage(file, seen, written),
      showProgress: async (done, total) => replica.deps.events.show({ type: 'copying', done, total }),
      noteGitReset: async () => replica.deps.onGitReset(),
      leaveOut: async (paths) => replica.deps.leaveOut(paths, replica.syncOptions.isBackground ?? false),
    };
    /* oxlint-enable typescript/require-await */
    const files = connectTo<ReplicaTree>(fileThread(), 'replica', options, host);
    const replica: Replica = new Replica(options, deps, files, await files.service.layout());
    return replica;
  }

  private constructor(
    readonly options: ReplicaOptions,
    /** Those of the session that holds it. */
    public deps: ReplicaDependencies,
    private readonly files: Connection<ReplicaTree>,
    private readonly layout: Layout,
  ) {
    this.cwd = path.resolve(layout.tree, layout.prefix);
    const standIns = { key: randomUUID(), publicValues: [] };
    const realSecrets = options.purpose === 'check';
    this.defaults = { realSecrets, registryLogins: false, screensHistory: false, standIns, hidden: [] };
    this.syncOptions = this.defaults;
    this.lockId = lockIdIn(layout.folder);
    this.shell = new ReplicaShell(options, layout);
  }

  /** Whether its folder has been deleted, or the file thread has ended, and with it all that was known of this copy. */
  get isLost(): boolean {
    return this.files.service.$closed || lockIdIn(this.layout.folder) !== this.lockId;
  }

  /** Turns the replica's paths into the user's, and back. Absent where the replica is bound. */
  get relocation(): Relocation | undefined {
    return relocationFor(withLinked(this.layout, this.synced.linked));
  }

  /** False once a command has removed the workspace's copy, or put a link on the way to it. */
  holdsWorkspace(): boolean {
    return statBelow(this.layout.tree, this.layout.prefix.slice(0, -1))?.isDirectory() ?? false;
  }

  /** About how much disk it takes. 0 before its first sync. */
  get bytes(): number {
    return this.synced.bytes;
  }

  get holdsRealSecrets(): boolean {
    return this.syncOptions.realSecrets;
  }

  /** Pieces of the values in its secret files. */
  get secretFragments(): string[] {
    return this.synced.secretFragments;
  }

  /**
   * Makes the replica the workspace plus `overlay`. Only the versions that it lacks cross to the thread. A check's
   * replica returns the id of its content. By default only a check's replica has the real secrets, and
   * `given` lasts only until the next sync.
   */
  async sync(overlay: Overlay, signal: AbortSignal, given: Partial<SyncOptions> = {}): Promise<Synced> {
    const { service } = this.files;
    const stamps = await stampsOf(overlay);
    this.overlay = overlay;
    const syncOptions = (this.syncOptions = { ...this.defaults, ...given });
    if (syncOptions.realSecrets) await this.stopReaders();
    const synced = await stoppable(service, signal, () => service.sync(stamps, this.deps.budget, syncOptions));
    this.synced = synced ?? this.synced;
    return synced ? { kind: 'synced', id: synced.id } : { kind: 'needs-harvest' };
  }

  /** Swaps real secrets and stand-ins between two commands, without a reset. Registry logins stay, for an install. */
  async swapSecrets(realSecrets: boolean): Promise<void> {
    const swapped = await this.files.service.swapSecrets({ ...this.syncOptions, realSecrets, registryLogins: true });
    this.synced = { ...this.synced, ...swapped };
  }

  /** Empties the temporary folder and the package caches that have this name, if a run with real secrets may have used them. */
  async clearSecretsFrom(scratch: CommandSetup['scratch']): Promise<void> {
    if (this.syncOptions.realSecrets && !this.syncOptions.screensHistory) await this.shell.clear(scratch);
  }

  /** Where a file is kept that sandboxed commands see at this path, if the path is in their temporary folder. */
  temporaryFileAt(seenPath: string): string | undefined {
    return this.shell.temporaryFileAt(seenPath);
  }

  run(command: Command, setup: CommandSetup, options: ProcessOptions): Promise<ProcessResult> {
    this.isUsed = true;
    this.mayHaveStaged ||= typeof command === 'string' && STAGES.test(command);
    return this.shell.run(command, setup, this.synced, options);
  }

  /** The workspace's path as commands see it. */
  get seenAt(): string {
    return this.options.isBound ? this.options.workspace : this.cwd;
  }

  /**
   * Runs a program that only reads the replica, such as a language server. It does not count as a use of the replica,
   * and is stopped when another session takes it. It never sees real secrets. In a sandbox it has no
   * network, and cannot write to the replica.
   */
  runReader(argv: Argv, setup: CommandSetup, options: ProcessOptions): Promise<ProcessResult> {
    const stopper = new AbortController();
    if (this.holdsRealSecrets) stopper.abort();
    const network = new NetworkAccess({ allowed: [], denied: [] });
    const signal = AbortSignal.any([options.signal, stopper.signal]);
    const ended = this.shell.run(argv, { ...setup, network, isReadOnly: true }, this.synced, { ...options, signal });
    this.readers.set(stopper, ended);
    return ended.finally(() => this.readers.delete(stopper));
  }

  private async stopReaders(): Promise<void> {
    for (const stopper of this.readers.keys()) stopper.abort();
    await Promise.allSettled(this.readers.values());
  }

  /** The paths that syncs and harvests have written or removed since this reader last asked. Its first call gives none. */
  takeTouched(reader: string): Promise<string[]> {
    return this.files.service.takeTouched(reader);
  }

  /** The files whose content syncs have changed since the last call. The first call gives none. */
  takeChangedBySyncs(): Promise<string[]> {
    return this.files.service.takeChangedBySyncs();
  }

  loopback(): Loopback | undefined {
    return this.shell.loopback();
  }

  /** The text of each XML or TRX file that has been written since the last sync. */
  async writtenReports(): Promise<string[]> {
    const { relocation } = this;
    return (await this.files.service.writtenReports()).map((text) => relocation?.toReal.inText(text) ?? text);
  }

  /** The programs that a check ran, and that may have read the user's files in place of the draft, since they name them. */
  unmappedPrograms(): Promise<string[]> {
    return this.files.service.unmappedPrograms();
  }

  built(): Promise<string[]> {
    return this.files.service.built();
  }

  /** Stages what commands have changed since the last sync or harvest, or else has the next sync undo it. */
  harvest(keepsChanges: boolean): Promise<Harvest> {
    return this.files.service.harvest(keepsChanges);
  }

  /** Until the next sync, harvests treat these files as if git did not ignore them. */
  review(files: string[]): Promise<void> {
    return this.files.service.review(files);
  }

  /** Whether a command of this session made, changed or removed what is at this path of the workspace. */
  differsAt(file: string): Promise<boolean> {
    return this.files.service.differsAt(file);
  }

  /** Where the replica's HEAD and refs point. Its git settings are the model's to write, so git runs as a command does. */
  async refs(setup: CommandSetup): Promise<string> {
    const options = { timeoutMs: REFS_TIMEOUT_MS, signal: new AbortController().signal, keepsWhole: true };
    const { end, whole = '' } = await this.run('git rev-parse HEAD --exclude=refs/stash --all', setup, options);
    return hasSucceeded(end) ? whole : '';
  }

  /** Has the next sync or harvest look at every file, and says whether that is more than it would have done. */
  requireAudit(): Promise<boolean> {
    return this.files.service.requireAudit();
  }

  lookAhead(signal: AbortSignal): Promise<void> {
    const { service } = this.files;
    return stoppable(service, signal, () => service.lookAhead());
  }

  holdsCommits(): Promise<boolean> {
    return this.files.service.holdsCommits();
  }

  /** Whether commands have made a commit, a stash or a repository, which would be lost with it. */
  async holdsUniqueWork(): Promise<boolean> {
    return this.isUsed && this.options.purpose === 'work' && (await this.files.service.heldWork()) === 'unique';
  }

  /** Clears the replica of its session's commands, unless it holds more than `allowed`. Returns what it held. */
  async vacate(allowed: Exclude<HeldWork, 'unique'>): Promise<{ held: HeldWork; isVacated: boolean }> {
    const isWorkedIn = this.isUsed && this.options.purpose === 'work';
    const holdsMore = isWorkedIn && (this.mayHaveStaged || (await holdsTemporaryFiles(this.shell.temporaryFolder)));
    if (holdsMore && allowed === 'nothing') return { held: 'rebuildable', isVacated: false };
    const inTree = isWorkedIn ? await this.files.service.undoCommands(allowed) : 'nothing';
    const held = mostOf(inTree, holdsMore ? 'rebuildable' : 'nothing');
    if (held !== 'nothing' && held !== allowed) return { held, isVacated: false };
    await this.stopReaders();
    await this.shell.clear('stand-ins');
    await this.shell.clear('secrets');
    this.isUsed = false;
    this.mayHaveStaged = false;
    return { held, isVacated: true };
  }

  async release(isKept: boolean): Promise<void> {
    await this.stopReaders();
    await this.shell.close();
    const { service } = this.files;
    if (!service.$closed)
      await (this.isLost ? service.abandon() : service.release(isKept)).finally(() => this.files.close());
  }
}
