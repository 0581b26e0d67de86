import assert from 'node:assert/strict';
import * as l10n from '@vscode/l10n';
import { Mutex } from 'async-mutex';
import { localPortsOf } from '../exec/network/destinations.js';
import { withContactedPorts, type HostPorts } from '../exec/network/host-traffic.js';
import { refusalsOf } from '../exec/network/refusals.js';
import { describeEnd, hasSucceeded, runProcess, type ProcessOptions, type ProcessResult } from '../exec/run-process.js';
import type { Access } from '../exec/sandbox/sandbox.js';
import { systemShell } from '../exec/shell.js';
import { Refusal } from '../store/errors.js';
import type { Events, LeftOut } from '../store/events.js';
import type { Refusals } from '../store/permissions.js';
import { BackgroundProcesses } from './background-processes.js';
import type { ChangeSet } from './change-set.js';
import type { Confinement } from './confinement.js';
import type { ContentId } from './content-id.js';
import { installsFor, runsInstall } from './installs.js';
import { droppedIn, NO_HARVEST, type Harvest } from './replica/harvest.js';
import type { Purpose } from './replica/pool.js';
import type { Terms } from './replica/replica-shell.js';
import { Replica } from './replica/replica.js';
import type { SizeBudget } from './replica/size-budget.js';
import { stampsOf, type Snapshot } from './snapshot.js';
import { inFileThread } from './thread/connect.js';
import { RemovalWatch } from './uncommitted/removal-watch.js';
import type { WindowFolders } from './window-folders.js';

export interface DraftCommandsParts {
  workspace: string;
  /** The workspace's path as the user opened it, which may lead through a link. */
  alias: string;
  /** The folder of this workspace's replicas. */
  pool: string;
  confinement: Confinement;
  folders: WindowFolders;
  budgetBytes: () => number | undefined;
  changes: ChangeSet;
  /** While this is false, what commands change is thrown away. */
  keepsChanges: () => boolean;
  events: Events;
}

export interface CommandOptions {
  timeoutMs: number;
  signal: AbortSignal;
}

export interface CheckOptions extends Omit<ProcessOptions, 'onOutput'> {
  access: Access;
  /** Its output is not shown as it comes, since the model's commands may be running beside it. */
  isBackground?: boolean | undefined;
  /** What an install may reach, or nothing if it is to be left out. `wasAllowed`: the user has let one like it run. */
  accessForInstall: (command: string, wasAllowed: boolean) => Promise<Access | undefined>;
}

interface ConfinedResult extends ProcessResult {
  refusals?: Refusals | undefined;
  /** It failed, and seems to have written where the sandbox does not let it. */
  isWriteRefused?: boolean | undefined;
}

export interface CommandResult extends ConfinedResult, Harvest {
  /** Whether it made a commit or moved a ref, which it did in the replica alone. */
  hasMovedRefs: boolean;
  /** What this command is the first to have run without. */
  leftOut: LeftOut[];
}

export interface CheckResult extends ConfinedResult {
  /** What it ran on. */
  id: ContentId;
  installs: string[];
  /** The installs that its changes call for, and that did not run. */
  missedInstalls: string[];
  /** In a sandbox, the ports on which it ran servers of its own. */
  ownPorts: number[];
  /** Without a sandbox, what it may have reached of this machine's servers. */
  hostPorts?: HostPorts | undefined;
  ms: number;
}

const INSTALL_TIMEOUT_MS = 600_000;
const WRITE_REFUSED = /EROFS|read-only file system/i;

/** Runs commands on the draft, in replicas that it leases on first need and holds for the session. */
export class DraftCommands {
  readonly background: BackgroundProcesses;
  private readonly replicas = new Map<Purpose, Replica>();
  private readonly budget: SizeBudget = { bytes: undefined, leftOut: [] };
  private readonly removals: RemovalWatch;
  private toldOfLeftOut = 0;
  /** Sync, command and harvest are one step. */
  private readonly lock = new Mutex();
  private readonly checkLock = new Mutex();
  /** The digests of the installs that have run with the network. */
  private readonly installed = new Set<string>();
  /** Whether a process may have written to the work replica since its last harvest. */
  private needsHarvest = false;
  /** What harvests have dropped since the model last heard of one. */
  private untold = droppedIn();

  constructor(private readonly parts: DraftCommandsParts) {
    this.background = new BackgroundProcesses(parts.events);
    this.removals = new RemovalWatch(parts.workspace, parts.changes, parts.events);
  }

  /** The replica that holds what the model's commands did to ignored paths, if any has run. */
  get workReplica(): Replica | undefined {
    const replica = this.replicas.get('work');
    return replica?.isLost ? undefined : replica;
  }

  /** Runs a command of the model's and stages what it changed, however it ended. */
  run(command: string, options: CommandOptions, access: Access = {}): Promise<CommandResult> {
    if (this.lock.isLocked() && this.checkLock.isLocked())
      this.parts.events.show({ type: 'output', output: l10n.t('Waiting for the check of your files to end…') });
    return this.lock.runExclusive(async () => {
      const { replica, terms } = await this.prepare('work', access, options.signal);
      const refs = async (): Promise<string> => (/\bgit\b/.test(command) ? replica.refs(terms) : '');
      const refsBefore = await refs();
      this.needsHarvest = true;
      this.removals.commandStarts(command, (line, given) => replica.run(line, terms, given));
      const result = await this.explained(await replica.run(command, terms, this.shown(options)), terms);
      const leftOut = this.budget.leftOut.slice(this.toldOfLeftOut);
      this.toldOfLeftOut += leftOut.length;
      const harvest = await this.harvestToTell();
      if ((access.destinations?.length || !terms.sandbox) && runsInstall(command))
        for (const { digest } of installsFor(this.parts.workspace, this.parts.changes.all()))
          this.installed.add(digest);
      return { ...result, ...harvest, hasMovedRefs: refsBefore !== (await refs()), leftOut };
    });
  }

  /** Starts a process that goes on in the work replica, where later commands keep its files up to date. */
  start(command: string, signal: AbortSignal, access: Access = {}): Promise<number> {
    return this.lock.runExclusive(async () => {
      const { replica, terms } = await this.prepare('work', access, signal);
      this.needsHarvest = true;
      this.removals.commandStarts(command, (line, given) => replica.run(line, terms, given));
      return this.background.start(command, (options) => replica.run(command, terms, options));
    });
  }

  /** Stages what background processes have written. */
  collect(): Promise<Harvest> {
    return this.lock.runExclusive(() => this.harvestToTell());
  }

  /** The draft as it is now, with all that background processes have written. */
  async snapshot(): Promise<Snapshot> {
    if (this.needsHarvest) await this.lock.runExclusive(() => this.harvest());
    return this.parts.changes.snapshot();
  }

  async identify({ overlay }: Snapshot, signal?: AbortSignal): Promise<ContentId> {
    const { workspace, pool } = this.parts;
    return inFileThread('identify', { workspace, pool, overlay: await stampsOf(overlay) }, signal);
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
    const shown = (given: ProcessOptions): ProcessOptions => (isBackground ? given : this.shown(given));
    return this.inTurnForCheck(access, async () => {
      const { signal } = options;
      const { replica, terms, id } = await this.prepare('check', access, signal, snapshot);
      assert(id);
      const allowed = new Map<string, Access>();
      const missedInstalls: string[] = [];
      for (const { command: install, staysInside, digest } of installsFor(this.parts.workspace, snapshot.differences)) {
        const given = staysInside && (await accessForInstall(install, this.installed.has(digest)));
        if (given) allowed.set(install, given);
        if (given) this.installed.add(digest);
        else missedInstalls.push(install);
      }
      const about = { id, installs: [...allowed.keys()], missedInstalls };
      let preface = '';
      // An install has the network, so its scripts get stand-ins.
      if (allowed.size > 0) await replica.swapSecrets(false);
      for (const [install, given] of allowed) {
        const own = await this.parts.confinement.termsFor('check', given);
        const limits = shown({ signal, timeoutMs: INSTALL_TIMEOUT_MS, isCi: false });
        const result = await this.explained(await replica.run(install, own, limits), own);
        preface += `[The draft changes dependencies, so "${install}" ran first: ${describeEnd(result.end)}]\n`;
        if (!hasSucceeded(result.end))
          return inspect({ ...result, ...about, output: preface + result.output, ownPorts: [], ms: 0 }, replica);
      }
      if (allowed.size > 0) await replica.swapSecrets(access.hasSecrets ?? true);
      const run = async (): Promise<ConfinedResult & { ms: number }> => {
        const startedAt = performance.now();
        const result = await replica.run(command, terms, shown(options));
        const ms = Math.round(performance.now() - startedAt);
        return { ...(await this.explained(result, terms)), ms };
      };
      const { result, hostPorts } = terms.sandbox ? { result: await run() } : await withContactedPorts(run);
      const { ownPorts } = terms.network;
      return inspect({ ...result, ...about, output: preface + result.output, ownPorts, hostPorts }, replica);
    });
  }

  /** Lets `read` look at a folder that holds the draft. */
  readDraft<T>(signal: AbortSignal, read: (folder: string) => T): Promise<T> {
    return this.inTurnForCheck({}, async () => read((await this.prepare('check', {}, signal)).replica.cwd));
  }

  /** Runs a command on the user's real files. Only their click, or a hook of theirs, may lead here. */
  runInWorkspace(command: string, options: CommandOptions & { input?: string }): Promise<ProcessResult> {
    const cwd = this.parts.workspace;
    const place = { cwd, env: { ...this.parts.confinement.env, PWD: cwd } };
    return runProcess(systemShell().argv(command), place, {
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

  /** A check runs beside the model's commands only where the two can share no port and no service. */
  private inTurnForCheck<T>(access: Access, work: () => Promise<T>): Promise<T> {
    return this.checkLock.runExclusive(async () => {
      const { sandbox } = await this.parts.confinement.termsFor('check', access);
      const usesService = localPortsOf(access.destinations ?? []).length > 0;
      return sandbox?.kind === 'bubblewrap' && !usesService ? work() : this.lock.runExclusive(work);
    });
  }

  private async prepare(
    purpose: Purpose,
    access: Access,
    signal: AbortSignal,
    snapshot?: Snapshot,
  ): Promise<{ replica: Replica; terms: Terms; id: ContentId | undefined }> {
    const { changes, confinement } = this.parts;
    if (purpose === 'work' && access.hasSecrets && this.background.running > 0)
      throw new Refusal('A background process would see the real secrets too. Stop it first.');
    const { isBound, secrets, ...terms } = await confinement.termsFor(purpose, access);
    if (purpose === 'work') await this.harvest();
    const replica = await this.replicaFor(purpose, isBound);
    this.budget.bytes = this.parts.budgetBytes();
    if (purpose === 'work') changes.beginAfresh();
    const { overlay } = snapshot ?? (await changes.snapshot());
    return { replica, terms, id: await replica.sync(overlay, signal, { ...secrets, hidden: terms.hidden }) };
  }

  /** A change of sandbox can call for the other kind of replica. */
  private async replicaFor(purpose: Purpose, isBound: boolean): Promise<Replica> {
    const { workspace, alias, pool, events } = this.parts;
    const earlier = this.replicas.get(purpose);
    if (earlier?.options.isBound === isBound && !earlier.isLost) return earlier;
    if (earlier && !earlier.isLost && purpose === 'work') await this.background.stopAll().then(() => this.harvest());
    this.replicas.delete(purpose);
    await earlier?.release();
    const replica = await Replica.lease(
      { workspace, alias, pool, purpose, isBound },
      { changes: this.removals, events, folders: this.parts.folders, budget: this.budget },
    );
    this.replicas.set(purpose, replica);
    return replica;
  }

  private async harvest(): Promise<Harvest> {
    if (!this.needsHarvest || !this.workReplica) return NO_HARVEST;
    const willWriteMore = this.background.running > 0;
    const harvest = await this.workReplica
      .harvest(this.parts.keepsChanges())
      .finally(() => this.removals.harvestEnded(willWriteMore));
    this.needsHarvest = willWriteMore;
    this.untold = droppedIn(this.untold, harvest);
    return harvest;
  }

  private async harvestToTell(): Promise<Harvest> {
    const harvest = await this.harvest();
    const { untold } = this;
    this.untold = droppedIn();
    return { ...harvest, ...untold, warning: await this.removals.takeWarning() };
  }

  private async explained(result: ProcessResult, { sandbox, network }: Terms): Promise<ConfinedResult> {
    if (!sandbox) return result;
    const refusals = await refusalsOf(network, result.whole ?? result.output, this.parts.workspace);
    return { ...result, refusals, isWriteRefused: !hasSucceeded(result.end) && WRITE_REFUSED.test(result.output) };
  }

  private shown(options: ProcessOptions): ProcessOptions {
    return { ...options, onOutput: (output) => this.parts.events.show({ type: 'output', output }) };
  }
}
