import { Mutex } from 'async-mutex';
import { canBind } from '../exec/bind.js';
import type { ProcessResult } from '../exec/run-process.js';
import type { Events } from '../store/events.js';
import type { ChangeSet } from './change-set.js';
import { IgnoreRules } from './ignore-rules.js';
import type { Purpose } from './replica/pool.js';
import { Replica, type Harvest } from './replica/replica.js';

export interface DraftCommandsParts {
  workspace: string;
  /** The folder of this workspace's replicas. */
  pool: string;
  mayBind: boolean;
  changes: ChangeSet;
  events: Events;
}

export interface CommandOptions {
  timeoutMs: number;
  signal: AbortSignal;
}

const PROGRESS_INTERVAL_MS = 250;

/** Runs commands on the draft, in replicas that it leases on first need and holds for the session. */
export class DraftCommands {
  private readonly replicas = new Map<Purpose, Replica>();
  /** Sync, command and harvest are one step. */
  private readonly lock = new Mutex();

  constructor(private readonly parts: DraftCommandsParts) {}

  /** The replica that holds what the model's commands did to ignored paths, if any has run. */
  get workReplica(): Replica | undefined {
    return this.replicas.get('work');
  }

  /** Runs a command of the model's and stages what it changed, however it ended. */
  run(command: string, options: CommandOptions): Promise<ProcessResult & Harvest> {
    return this.lock.runExclusive(async () => {
      const rules = await IgnoreRules.load(this.parts.workspace);
      const replica = await this.prepare('work', rules, options.signal);
      const result = await this.execute(replica, command, options);
      return { ...result, ...(await replica.harvest(rules, this.parts.changes)) };
    });
  }

  /** Runs a check on exactly the workspace plus the change set. What it writes is thrown away. */
  check(command: string, options: CommandOptions): Promise<ProcessResult> {
    return this.lock.runExclusive(async () => {
      const rules = await IgnoreRules.load(this.parts.workspace);
      return this.execute(await this.prepare('check', rules, options.signal), command, options);
    });
  }

  dispose(): Promise<void> {
    return this.lock.runExclusive(async () => {
      for (const replica of this.replicas.values()) await replica.release();
      this.replicas.clear();
    });
  }

  private async prepare(purpose: Purpose, rules: IgnoreRules, signal: AbortSignal): Promise<Replica> {
    const { workspace, pool, mayBind, changes, events } = this.parts;
    const replica = this.replicas.get(purpose) ?? new Replica(workspace, pool, purpose, mayBind && (await canBind()));
    this.replicas.set(purpose, replica);

    let shownAt = performance.now();
    let wasShown = false;
    const onProgress = (done: number, total: number): void => {
      if (performance.now() - shownAt < PROGRESS_INTERVAL_MS && !(wasShown && done === total)) return;
      [shownAt, wasShown] = [performance.now(), true];
      events.show({ type: 'copying', done, total });
    };
    await replica.sync(await changes.overlay(), { rules, signal, onProgress });
    return replica;
  }

  private execute(replica: Replica, command: string, options: CommandOptions): Promise<ProcessResult> {
    return replica.run(command, {
      ...options,
      onOutput: (output) => this.parts.events.show({ type: 'output', output }),
    });
  }
}
