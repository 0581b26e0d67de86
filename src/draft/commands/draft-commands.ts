import assert from 'node:assert/strict';
import * as l10n from '@vscode/l10n';
import { Refusal } from '../../base/errors.js';
import { localPortsOf } from '../../exec/network/destinations.js';
import { runsPython, type PythonEnvironment } from '../../exec/python/environment.js';
import { type ProcessOptions, type ProcessResult } from '../../exec/run-process.js';
import type { Access } from '../../exec/sandbox/sandbox.js';
import { runInShell } from '../../exec/shell.js';
import { platform } from '../../platform/platform.js';
import type { Argv } from '../../platform/types.js';
import type { LeftOut } from '../../protocol/events/events.js';
import { stampsOf, type Snapshot } from '../changes/snapshot.js';
import { droppedIn, NO_HARVEST, type Harvest } from '../replica/harvest.js';
import type { CommandSetup } from '../replica/replica-shell.js';
import type { Replica } from '../replica/replica.js';
import { gainsSecretFragment } from '../replica/secrets/stand-in.js';
import { installsFor, runsInstall } from '../review/installs.js';
import { inFileThread } from '../thread/connect.js';
import { DELIBERATE_EDIT } from '../uncommitted/command-intent.js';
import { RemovalWatch } from '../uncommitted/removal-watch.js';
import type { ContentId } from '../work/content-id.js';
import { startAgentProcess, type AgentProcess } from './agent-process.js';
import { BackgroundProcesses } from './background-processes.js';
import { runCheck, runConfined, type ConfinedCheckResult, type ConfinedResult, type Step } from './confined-run.js';
import { DraftReplicas, type DraftReplicasDependencies, type ReadyReplica } from './draft-replicas.js';
import { appPortsAmong } from './running-app.js';

export interface DraftCommandsDependencies extends DraftReplicasDependencies {
  /** While this is false, what commands change is thrown away. */
  keepsChanges: () => boolean;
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

/** Runs commands on the draft, each as one step with its sync and its harvest. */
export class DraftCommands {
  readonly background: BackgroundProcesses;
  readonly replicas: DraftReplicas;
  private readonly removals: RemovalWatch;
  private reportedLeftOut = 0;
  /** Pieces of the values in the secret files that the last command saw. */
  private secretFragments: string[] = [];
  /** The id of the latest background process that was given the real secrets. */
  private processWithSecrets: number | undefined;
  /** Whether a check keeps the model's commands waiting. */
  private isChecking = false;
  /** The digests of the installs that have run with the network. */
  private readonly installed = new Set<string>();
  /** Whether a process may have written to the work replica since its last harvest. */
  private needsHarvest = false;
  /** The same since its last thorough harvest. */
  private needsAudit = false;
  /** What harvests have dropped since the model last heard of one. */
  private unreported = droppedIn();
  /** How many calls of an external agent are under way. */
  private agentCalls = 0;

  constructor(private readonly deps: DraftCommandsDependencies) {
    this.background = new BackgroundProcesses(deps.events);
    this.removals = new RemovalWatch(deps.workspace, deps.changes, deps.events);
    const { background, removals: staging } = this;
    this.replicas = new DraftReplicas(deps, {
      background,
      staging,
      harvest: (options) => this.harvest(options),
      needsAudit: () => this.needsAudit,
    });
  }

  /** The replica that holds what the model's commands did to ignored paths, if any has run. */
  get workReplica(): Replica | undefined {
    const replica = this.replicas.work.current;
    return replica?.isUsed ? replica : undefined;
  }

  /** Whether a change adds a value from one of the secret files that commands see. */
  addsSecretValue(before: Buffer | undefined, after: Buffer): boolean {
    return gainsSecretFragment(this.secretFragments, before, after);
  }

  get python(): PythonEnvironment | undefined {
    return this.deps.confinement.python;
  }

  /** Runs a command of the model's and stages what it changed, however it ended. */
  run(command: string, options: CommandOptions, access: Access = {}): Promise<CommandResult> {
    if (this.isChecking)
      this.deps.events.show({ type: 'output', output: l10n.t('Waiting for the check of your files to end…') });
    return this.replicas.exclusively('work', async () => {
      const { replica, setup } = await this.ready(withNeedsOf(command, access), options.signal);
      const refs = async (): Promise<string> => (/\bgit\b/.test(command) ? replica.refs(setup) : '');
      const refsBefore = await refs();
      this.noteStart(command, replica, setup);
      const result = await runConfined(replica, { command, setup }, this.shown(options));
      const leftOut = this.replicas.leftOut.slice(this.reportedLeftOut);
      this.reportedLeftOut += leftOut.length;
      const harvest = await this.harvestAndReport();
      if ((access.destinations?.length || !setup.sandbox) && runsInstall(command))
        for (const { digest } of installsFor(this.deps.workspace, this.deps.changes.all())) this.installed.add(digest);
      const appPorts = setup.sandbox ? await appPortsAmong(setup.network.usedPorts, this.deps.workspace) : [];
      return { ...result, ...harvest, appPorts, hasMovedRefs: refsBefore !== (await refs()), leftOut };
    });
  }

  /** Starts a process that goes on in the work replica, where later commands keep its files up to date. */
  start(command: string, signal: AbortSignal, access: Access = {}, env?: NodeJS.ProcessEnv): Promise<number> {
    return this.replicas.exclusively('work', async () => {
      const { replica, setup } = await this.ready(withNeedsOf(command, access), signal);
      this.noteStart(command, replica, setup);
      const id = this.background.start(command, (options) => replica.run(command, setup, { ...options, env }));
      if (access.hasSecrets) this.processWithSecrets = id;
      return id;
    });
  }

  /** Starts an external agent in the work replica. `collect` stages what it has written, and `sync` shows it the draft. */
  startAgent(
    program: { argv: Argv; env: NodeJS.ProcessEnv },
    access: Access,
    signal: AbortSignal,
  ): Promise<AgentProcess> {
    return this.replicas.exclusively('work', async () => {
      const ready = await this.ready({ ...access, runsPython: true }, signal);
      this.noteStart('', ready.replica, ready.setup);
      return startAgentProcess(program, ready, this.background);
    });
  }

  /** For a call of an external agent: a command, or else an edit. Returns what to call at its end. */
  noteAgentCall(command: string | undefined): () => void {
    this.agentCalls++;
    this.removals.noteCommand(command ?? DELIBERATE_EDIT);
    return () => {
      this.agentCalls--;
    };
  }

  /** Makes the work replica the draft as it is now, for the processes that go on in it. A process keeps its real secrets. */
  sync(signal: AbortSignal): Promise<ReadyReplica> {
    return this.replicas.exclusively('work', () => {
      const isStillUsed = this.background.list().some(({ id }) => id === this.processWithSecrets);
      const hasSecrets = isStillUsed && this.replicas.work.current?.holdsRealSecrets;
      // What a process wrote between the harvest and the sync would be undone.
      return this.background.whilePaused(() => this.replicas.ready('work', { runsPython: true, hasSecrets }, signal));
    });
  }

  /** Like `sync`. Returns the files whose content syncs have changed since the last call, in a replica that was in use. */
  syncForAgent(signal: AbortSignal): Promise<string[]> {
    const sync = async (): Promise<string[]> => {
      const earlier = this.workReplica;
      const { replica } = await this.replicas.ready('work', { runsPython: true }, signal);
      const changed = await replica.takeChangedBySyncs();
      return replica === earlier ? changed : [];
    };
    return this.replicas.exclusively('work', () => this.background.whilePaused(sync));
  }

  /** Has the next harvest stage these files, even if git ignores them. */
  review(files: string[]): Promise<void> {
    return this.replicas.exclusively('work', async () => this.workReplica?.review(files));
  }

  /** Whether the processes in the work replica stand still during a sync. */
  get canPause(): boolean {
    return platform.hasProc && this.replicas.work.current?.options.isBound === true;
  }

  /** Refuses an access that no command of the model's can have now. */
  requireFitFor({ hasSecrets }: Access): void {
    if (hasSecrets && this.background.mayWrite)
      throw new Refusal('A background process would see the real secrets too. Stop it first.');
  }

  /** Stages what background processes have written. */
  collect(): Promise<Harvest> {
    return this.replicas.exclusively('work', () => this.harvestAndReport());
  }

  /** The draft as it is now, with all that background processes have written. */
  async snapshot({ isThorough = false } = {}): Promise<Snapshot> {
    if (this.needsHarvest || (isThorough && this.needsAudit))
      await this.replicas.exclusively('work', () => this.harvest({ isThorough }));
    return this.deps.changes.snapshot();
  }

  /** Has the next id and the next check rest on a real walk of the workspace, and not on a watcher's events. */
  requireWalk(): Promise<void> {
    const { workspace, store } = this.deps;
    return inFileThread('requireWalk', { workspace, store });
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
      const { replica, setup, id } = await this.replicas.ready('check', access, options.signal, snapshot);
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
      try {
        const result = await runCheck(replica, steps, isBackground ? options : this.shown(options));
        return await inspect(
          { ...result, id, installs: installs.map((install) => install.command), missedInstalls },
          replica,
        );
      } finally {
        await this.replicas.afterCheck(replica);
      }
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
    return this.inTurnForCheck({}, async () => read((await this.replicas.ready('check', {}, signal)).replica.cwd));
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

  async dispose(heir?: DraftCommands): Promise<void> {
    await this.background.stopAll();
    await this.replicas.dispose(heir?.replicas);
  }

  private noteStart(command: string, replica: Replica, setup: CommandSetup): void {
    this.needsHarvest = true;
    this.needsAudit = true;
    this.secretFragments = replica.secretFragments;
    this.removals.commandStarts(command, (line, options) => replica.run(line, setup, options));
  }

  /** A check runs beside the model's commands only where the two can share no port and no service. */
  private inTurnForCheck<T>(access: Access, work: () => Promise<T>): Promise<T> {
    return this.replicas.exclusively('check', async () => {
      const sandbox = await this.deps.confinement.sandboxFor(access);
      const usesService = localPortsOf(access.destinations ?? []).length > 0;
      if (sandbox?.kind === 'bubblewrap' && !usesService) return work();
      this.isChecking = true;
      return this.replicas.exclusively('work', work).finally(() => (this.isChecking = false));
    });
  }

  private ready(access: Access, signal: AbortSignal): Promise<ReadyReplica> {
    this.requireFitFor(access);
    return this.replicas.ready('work', access, signal);
  }

  /** A thorough harvest looks at every file, and so also finds what a command has written through mapped memory. */
  private async harvest({ isThorough = false } = {}): Promise<Harvest> {
    const replica = this.replicas.work.current;
    if (!replica) return NO_HARVEST;
    const isAudited = isThorough && this.needsAudit && (await replica.requireAudit());
    const willWriteMore = this.background.mayWrite;
    const runsCommands = this.background.running + this.agentCalls > 0;
    if (isThorough) this.needsAudit = willWriteMore;
    if (!this.needsHarvest && !isAudited) return NO_HARVEST;
    const harvest = await this.background
      .whilePaused(() => replica.harvest(this.deps.keepsChanges()))
      .finally(() => this.removals.harvestEnded(runsCommands));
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
