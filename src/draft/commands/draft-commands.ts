import assert from 'node:assert/strict';
import * as l10n from '@vscode/l10n';
import { Mutex } from 'async-mutex';
import { Refusal } from '../../base/errors.js';
import { localPortsOf } from '../../exec/network/destinations.js';
import { runsPython, type PythonEnvironment } from '../../exec/python/environment.js';
import { type ProcessOptions, type ProcessResult } from '../../exec/run-process.js';
import type { Access } from '../../exec/sandbox/sandbox.js';
import { runInShell } from '../../exec/shell.js';
import type { Events, LeftOut } from '../../protocol/events/events.js';
import type { ChangeSet } from '../changes/change-set.js';
import { stampsOf, type Snapshot } from '../changes/snapshot.js';
import type { WindowFolders } from '../files/window-folders.js';
import { droppedIn, NO_HARVEST, type Harvest } from '../replica/harvest.js';
import type { Purpose } from '../replica/pool.js';
import type { CommandSetup } from '../replica/replica-shell.js';
import { Replica } from '../replica/replica.js';
import type { SizeBudget } from '../replica/size-budget.js';
import { installsFor, runsInstall } from '../review/installs.js';
import { inFileThread } from '../thread/connect.js';
import { RemovalWatch } from '../uncommitted/removal-watch.js';
import type { ContentId } from '../work/content-id.js';
import { BackgroundProcesses } from './background-processes.js';
import { runCheck, runConfined, type ConfinedCheckResult, type ConfinedResult, type Step } from './confined-run.js';
import type { Confinement } from './confinement.js';
import { appPortsAmong } from './running-app.js';

export interface DraftCommandsDependencies {
  workspace: string;
  /** The workspace's path as the user opened it, which may lead through a link. */
  alias: string;
  /** The folder of this workspace's replicas. Asked only when one is needed, since finding the folder may make it. */
  pool: () => string;
  store: string;
  confinement: Confinement;
  folders: WindowFolders;
  budgetBytes: () => number | undefined;
  changes: ChangeSet;
  /** While this is false, what commands change is thrown away. */
  keepsChanges: () => boolean;
  events: Events;
}

type CommandOptions = Pick<ProcessOptions, 'timeoutMs' | 'signal'>;

export interface CheckOptions extends Omit<ProcessOptions, 'onOutput'> {
  access: Access;
  /** A background check's output is not shown as it comes, since the model's commands may be running beside it. */
  isBackground?: boolean | undefined;
  /** What an install may reach, or undefined to skip it. `wasAllowed`: the user has let the same install run before. */
  accessForInstall: (command: string, wasAllowed: boolean) => Promise<Access | undefined>;
}

export interface CommandResult extends ConfinedResult, Harvest {
  /** Whether the command made a commit or moved a ref. That happens only in the replica. */
  hasMovedRefs: boolean;
  /** The ports that the command connected to, on which the user's own app serves their files. */
  appPorts: number[];
  /** The paths that are newly left out of the replica because of their size. */
  leftOut: LeftOut[];
}

export interface CheckResult extends ConfinedCheckResult {
  id: ContentId;
  installs: string[];
  /** The installs that the changes call for, and that did not run. */
  missedInstalls: string[];
}

/** Runs commands on the draft, in replicas that it leases on first need and holds for the session. */
export class DraftCommands {
  readonly background: BackgroundProcesses;
  private readonly replicas = new Map<Purpose, Replica>();
  private readonly budget: SizeBudget = { bytes: undefined, leftOut: [] };
  private readonly removals: RemovalWatch;
  private reportedLeftOut = 0;
  /** Makes a sync, its command and the harvest one step. */
  private readonly lock = new Mutex();
  private readonly checkLock = new Mutex();
  /** The digests of the installs that have run with the network. */
  private readonly installed = new Set<string>();
  /** Whether a process may have written to the work replica since its last harvest. */
  private needsHarvest = false;
  /** What harvests have dropped since the model last heard of one. */
  private unreported = droppedIn();

  constructor(private readonly deps: DraftCommandsDependencies) {
    this.background = new BackgroundProcesses(deps.events);
    this.removals = new RemovalWatch(deps.workspace, deps.changes, deps.events);
  }

  /** The replica that holds what the model's commands did to ignored paths, if any has run. */
  get workReplica(): Replica | undefined {
    const replica = this.replicas.get('work');
    return replica?.isLost ? undefined : replica;
  }

  get python(): PythonEnvironment | undefined {
    return this.deps.confinement.python;
  }

  /** Runs a command of the model's and stages what it changed, however it ended. */
  run(command: string, options: CommandOptions, access: Access = {}): Promise<CommandResult> {
    if (this.lock.isLocked() && this.checkLock.isLocked())
      this.deps.events.show({ type: 'output', output: l10n.t('Waiting for the check of your files to end…') });
    return this.lock.runExclusive(async () => {
      const { replica, setup } = await this.prepare('work', withNeedsOf(command, access), options.signal);
      const refs = async (): Promise<string> => (/\bgit\b/.test(command) ? replica.refs(setup) : '');
      const refsBefore = await refs();
      this.noteStart(command, replica, setup);
      const result = await runConfined(replica, { command, setup }, this.shown(options));
      const leftOut = this.budget.leftOut.slice(this.reportedLeftOut);
      this.reportedLeftOut += leftOut.length;
      const harvest = await this.harvestAndReport();
      if ((access.destinations?.length || !setup.sandbox) && runsInstall(command))
        for (const { digest } of installsFor(this.deps.workspace, this.deps.changes.all())) this.installed.add(digest);
      const appPorts = setup.sandbox ? await appPortsAmong(setup.network.usedPorts, this.deps.workspace) : [];
      return { ...result, ...harvest, appPorts, hasMovedRefs: refsBefore !== (await refs()), leftOut };
    });
  }

  /** Starts a process that goes on in the work replica, where later commands keep its files up to date. */
  start(command: string, signal: AbortSignal, access: Access = {}): Promise<number> {
    return this.lock.runExclusive(async () => {
      const { replica, setup } = await this.prepare('work', withNeedsOf(command, access), signal);
      this.noteStart(command, replica, setup);
      return this.background.start(command, (options) => replica.run(command, setup, options));
    });
  }

  /** Refuses an access that no command of the model's can have now. */
  requireFitFor({ hasSecrets }: Access): void {
    if (hasSecrets && this.background.running > 0)
      throw new Refusal('A background process would see the real secrets too. Stop it first.');
  }

  /** Stages what background processes have written. */
  collect(): Promise<Harvest> {
    return this.lock.runExclusive(() => this.harvestAndReport());
  }

  /** The draft as it is now, with all that background processes have written. */
  async snapshot(): Promise<Snapshot> {
    if (this.needsHarvest) await this.lock.runExclusive(() => this.harvest());
    return this.deps.changes.snapshot();
  }

  async identify({ overlay }: Snapshot, signal?: AbortSignal): Promise<ContentId> {
    const { workspace, store } = this.deps;
    return inFileThread('identify', { workspace, store, overlay: await stampsOf(overlay) }, signal);
  }

  /** The ignored files and folders that the model's commands have written, and that no check sees. */
  async built(): Promise<string[]> {
    return (await this.workReplica?.built()) ?? [];
  }

  /**
   * Runs a check on exactly the workspace plus a snapshot, after the installs that its changes call for. `inspect` may
   * look at what the check wrote, which is then thrown away.
   */
  check<T>(
    command: string,
    snapshot: Snapshot,
    { access, isBackground, accessForInstall, ...options }: CheckOptions,
    inspect: (
      result: CheckResult,
      replica: Pick<Replica, 'writtenReports' | 'built' | 'unmappedPrograms'>,
    ) => Promise<T>,
  ): Promise<T> {
    return this.inTurnForCheck(access, async () => {
      const { replica, setup, id } = await this.prepare('check', access, options.signal, snapshot);
      assert(id);
      const installs: Step[] = [];
      const missedInstalls: string[] = [];
      for (const { command: install, staysInside, digest } of installsFor(this.deps.workspace, snapshot.differences)) {
        const given = staysInside && (await accessForInstall(install, this.installed.has(digest)));
        if (!given) {
          missedInstalls.push(install);
          continue;
        }
        this.installed.add(digest);
        const own = await this.deps.confinement.setupFor('check', given);
        installs.push({ command: install, setup: { ...own, scratch: setup.scratch } });
      }
      const steps = { installs, check: { command, setup }, hasSecrets: access.hasSecrets ?? true };
      const result = await runCheck(replica, steps, isBackground ? options : this.shown(options));
      return inspect({ ...result, id, installs: installs.map((install) => install.command), missedInstalls }, replica);
    });
  }

  async hasSandbox(): Promise<boolean> {
    return (await this.deps.confinement.sandboxFor({})) !== undefined;
  }

  /** Whether commands have a /tmp of their own. The macOS sandbox cannot give them one. */
  async hasPrivateTmp(): Promise<boolean> {
    const sandbox = await this.deps.confinement.sandboxFor({});
    return sandbox !== undefined && sandbox.kind !== 'seatbelt';
  }

  /** Lets `read` look at a folder that holds the draft. */
  readDraft<T>(signal: AbortSignal, read: (folder: string) => T): Promise<T> {
    return this.inTurnForCheck({}, async () => read((await this.prepare('check', {}, signal)).replica.cwd));
  }

  /** Runs a command on the user's real files. Only their click, or a hook of theirs, may lead here. */
  runInWorkspace(command: string, options: CommandOptions & { input?: string }): Promise<ProcessResult> {
    const cwd = this.deps.workspace;
    const place = { cwd, env: { ...this.deps.confinement.env, PWD: cwd } };
    return runInShell(command, place, {
      ...(options.input === undefined ? this.shown(options) : options),
      isCi: false,
      mayLeaveDaemons: true,
    });
  }

  async dispose(): Promise<void> {
    await this.background.stopAll();
    await this.checkLock.waitForUnlock();
    await this.lock.runExclusive(async () => {
      try {
        if (this.needsHarvest) await this.harvest();
      } finally {
        for (const replica of this.replicas.values()) await replica.release();
        this.replicas.clear();
      }
    });
  }

  private noteStart(command: string, replica: Replica, setup: CommandSetup): void {
    this.needsHarvest = true;
    this.removals.commandStarts(command, (line, options) => replica.run(line, setup, options));
  }

  /** A check runs beside the model's commands only where the two can share no port and no service. */
  private inTurnForCheck<T>(access: Access, work: () => Promise<T>): Promise<T> {
    return this.checkLock.runExclusive(async () => {
      const sandbox = await this.deps.confinement.sandboxFor(access);
      const usesService = localPortsOf(access.destinations ?? []).length > 0;
      return sandbox?.kind === 'bubblewrap' && !usesService ? work() : this.lock.runExclusive(work);
    });
  }

  private async prepare(
    purpose: Purpose,
    access: Access,
    signal: AbortSignal,
    snapshot?: Snapshot,
  ): Promise<{ replica: Replica; setup: CommandSetup; id: ContentId | undefined }> {
    const { changes, confinement } = this.deps;
    if (purpose === 'work') this.requireFitFor(access);
    const { isBound, secrets, ...setup } = await confinement.setupFor(purpose, access);
    if (purpose === 'work') await this.harvest();
    const replica = await this.replicaFor(purpose, isBound);
    this.budget.bytes = this.deps.budgetBytes();
    if (purpose === 'work') changes.beginAfresh();
    const { overlay } = snapshot ?? (await changes.snapshot());
    const sync = (): Promise<ContentId | undefined> =>
      replica.sync(overlay, signal, { ...secrets, hidden: setup.hidden });
    return { replica, setup, id: await (purpose === 'work' ? this.background.whilePaused(sync) : sync()) };
  }

  /** A change of sandbox can call for the other kind of replica. */
  private async replicaFor(purpose: Purpose, isBound: boolean): Promise<Replica> {
    const { workspace, alias, pool, store, events } = this.deps;
    const earlier = this.replicas.get(purpose);
    if (earlier?.options.isBound === isBound && !earlier.isLost) return earlier;
    if (earlier && !earlier.isLost && purpose === 'work') await this.background.stopAll().then(() => this.harvest());
    this.replicas.delete(purpose);
    await earlier?.release();
    const replica = await Replica.lease(
      { workspace, alias, pool: pool(), store, purpose, isBound },
      { changes: this.removals, events, folders: this.deps.folders, budget: this.budget },
    );
    this.replicas.set(purpose, replica);
    return replica;
  }

  private async harvest(): Promise<Harvest> {
    const replica = this.workReplica;
    if (!this.needsHarvest || !replica) return NO_HARVEST;
    const willWriteMore = this.background.running > 0;
    const harvest = await this.background
      .whilePaused(() => replica.harvest(this.deps.keepsChanges()))
      .finally(() => this.removals.harvestEnded(willWriteMore));
    this.needsHarvest = willWriteMore;
    this.unreported = droppedIn(this.unreported, harvest);
    return harvest;
  }

  private async harvestAndReport(): Promise<Harvest> {
    const harvest = await this.harvest();
    const { unreported } = this;
    this.unreported = droppedIn();
    return { ...harvest, ...unreported, warning: await this.removals.takeWarning() };
  }

  private shown(options: ProcessOptions): ProcessOptions {
    return { ...options, onOutput: (output) => this.deps.events.show({ type: 'output', output }) };
  }
}

function withNeedsOf(command: string, access: Access): Access {
  return { ...access, runsPython: runsPython(command) };
}
