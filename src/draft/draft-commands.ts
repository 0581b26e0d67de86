import { Mutex } from 'async-mutex';
import { canBind } from '../exec/bind.js';
import { repositoryNeutralEnv } from '../exec/git.js';
import { describeEnd, runProcess, type ProcessOptions, type ProcessResult } from '../exec/run-process.js';
import { systemShell } from '../exec/shell.js';
import type { Events, LeftOut } from '../store/events.js';
import { BackgroundProcesses } from './background-processes.js';
import type { ChangeSet, Overlay } from './change-set.js';
import { installsFor } from './installs.js';
import type { Harvest } from './replica/harvest.js';
import type { Purpose } from './replica/pool.js';
import { Replica } from './replica/replica.js';
import type { SizeBudget } from './replica/size-budget.js';
import { isSameVersion } from './version.js';

export interface DraftCommandsParts {
  workspace: string;
  /** The folder of this workspace's replicas. */
  pool: string;
  mayBind: boolean;
  budgetBytes: number | undefined;
  changes: ChangeSet;
  events: Events;
}

export interface CommandOptions {
  timeoutMs: number;
  signal: AbortSignal;
}

export interface CommandResult extends ProcessResult, Harvest {
  /** Whether it made a commit or moved a ref, which it did in the replica alone. */
  hasMovedRefs: boolean;
  /** What this command is the first to have run without. */
  leftOut: LeftOut[];
}

const INSTALL_TIMEOUT_MS = 600_000;

/** Runs commands on the draft, in replicas that it leases on first need and holds for the session. */
export class DraftCommands {
  readonly background: BackgroundProcesses;
  private readonly replicas = new Map<Purpose, Replica>();
  private readonly budget: SizeBudget;
  private toldOfLeftOut = 0;
  /** Sync, command and harvest are one step. */
  private readonly lock = new Mutex();
  /** Whether a process may have written to the work replica since its last harvest. */
  private needsHarvest = false;

  constructor(private readonly parts: DraftCommandsParts) {
    this.background = new BackgroundProcesses(parts.events);
    this.budget = { bytes: parts.budgetBytes, leftOut: [] };
  }

  /** The replica that holds what the model's commands did to ignored paths, if any has run. */
  get workReplica(): Replica | undefined {
    return this.held('work');
  }

  /** Runs a command of the model's and stages what it changed, however it ended. */
  run(command: string, options: CommandOptions): Promise<CommandResult> {
    return this.lock.runExclusive(async () => {
      const { replica } = await this.prepare('work', options.signal);
      const refs = async (): Promise<string | undefined> => (/\bgit\b/.test(command) ? replica.refs() : undefined);
      const refsBefore = await refs();
      this.needsHarvest = true;
      const result = await replica.run(command, this.shown(options));
      const leftOut = this.budget.leftOut.slice(this.toldOfLeftOut);
      this.toldOfLeftOut += leftOut.length;
      return { ...result, ...(await this.harvest()), hasMovedRefs: refsBefore !== (await refs()), leftOut };
    });
  }

  /** Starts a process that goes on in the work replica, where later commands keep its files up to date. */
  start(command: string, signal: AbortSignal): Promise<number> {
    return this.lock.runExclusive(async () => {
      const { replica } = await this.prepare('work', signal);
      this.needsHarvest = true;
      return this.background.start(command, (options) => replica.run(command, options));
    });
  }

  /** Stages what background processes have written. */
  collect(): Promise<Harvest> {
    return this.lock.runExclusive(() => this.harvest());
  }

  /**
   * Runs a check on exactly the workspace plus the change set, after the install that the changes call for. What it
   * writes is thrown away. `isOutdated` says that the draft changed while it ran.
   */
  check(command: string, options: CommandOptions): Promise<ProcessResult & { isOutdated: boolean }> {
    return this.lock.runExclusive(async () => {
      const { workspace, changes } = this.parts;
      const { replica, overlay } = await this.prepare('check', options.signal);
      let preface = '';
      for (const install of installsFor(workspace, changes.all()).filter(({ staysInside }) => staysInside)) {
        const { end, output } = await replica.run(install.command, {
          ...this.shown(options),
          timeoutMs: INSTALL_TIMEOUT_MS,
          isCi: false,
        });
        preface += `[The draft changes dependencies, so "${install.command}" ran first: ${describeEnd(end)}]\n`;
        if (end.kind !== 'exited' || end.code !== 0) return { end, output: preface + output, isOutdated: false };
      }
      const { end, output } = await replica.run(command, this.shown(options));
      return { end, output: preface + output, isOutdated: await this.hasChangedSince(overlay) };
    });
  }

  /** Runs a command on the user's real files. Only their click may lead here. */
  runInWorkspace(command: string, options: CommandOptions): Promise<ProcessResult> {
    const cwd = this.parts.workspace;
    const place = { cwd, env: { ...repositoryNeutralEnv(), PWD: cwd } };
    return runProcess(systemShell().argv(command), place, {
      ...this.shown(options),
      isCi: false,
      mayLeaveDaemons: true,
    });
  }

  async dispose(): Promise<void> {
    await this.background.stopAll();
    await this.lock.runExclusive(async () => {
      try {
        if (this.needsHarvest) await this.harvest();
      } finally {
        for (const replica of this.replicas.values()) if (!replica.isLost) await replica.release();
        this.replicas.clear();
      }
    });
  }

  private async prepare(purpose: Purpose, signal: AbortSignal): Promise<{ replica: Replica; overlay: Overlay }> {
    const { workspace, pool, mayBind, changes, events } = this.parts;
    await this.harvest();
    const replica =
      this.held(purpose) ??
      (await Replica.lease(
        { workspace, pool, purpose, isBound: mayBind && (await canBind()) },
        { changes, events, budget: this.budget },
      ));
    this.replicas.set(purpose, replica);
    if (purpose === 'work') changes.beginAfresh();
    const overlay = await changes.overlay();
    await replica.sync(overlay, signal);
    return { replica, overlay };
  }

  private held(purpose: Purpose): Replica | undefined {
    const replica = this.replicas.get(purpose);
    return replica?.isLost ? undefined : replica;
  }

  private async harvest(): Promise<Harvest> {
    if (!this.needsHarvest || !this.workReplica) return { staged: [], tooLarge: [], ignored: [] };
    const willWriteMore = this.background.running > 0;
    const harvest = await this.workReplica.harvest();
    this.needsHarvest = willWriteMore;
    return harvest;
  }

  /** An accept in the meantime moves a change to the workspace and leaves the draft as it was. */
  private async hasChangedSince(overlay: Overlay): Promise<boolean> {
    const { changes } = this.parts;
    for (const [file, version] of overlay) if (!isSameVersion(version, await changes.read(file))) return true;
    return changes.all().some(({ path }) => !overlay.has(path));
  }

  private shown(options: CommandOptions): ProcessOptions {
    return { ...options, onOutput: (output) => this.parts.events.show({ type: 'output', output }) };
  }
}
