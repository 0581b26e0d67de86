import type { Access } from '../../exec/sandbox/sandbox.js';
import type { Events, LeftOut } from '../../protocol/events/events.js';
import type { ChangeSet } from '../changes/change-set.js';
import type { Snapshot } from '../changes/snapshot.js';
import type { ReplicaOptions } from '../replica/layout.js';
import type { Purpose } from '../replica/pool.js';
import type { CommandSetup } from '../replica/replica-shell.js';
import type { Replica, ReplicaDependencies } from '../replica/replica.js';
import type { SizeBudget } from '../replica/sync/size-budget.js';
import type { ContentId } from '../work/content-id.js';
import type { BackgroundProcesses } from './background-processes.js';
import type { Confinement } from './confinement.js';
import { ReplicaHolder } from './replica-holder.js';
import { SpareTime } from './spare-time.js';

export interface DraftReplicasDependencies extends Pick<ReplicaDependencies, 'folders'> {
  workspace: string;
  /** The workspace's path as the user opened it, which may lead through a link. */
  alias: string;
  /** The folder of this workspace's replicas. Asked only when one is needed, since finding the folder may make it. */
  pool: () => string;
  store: string;
  confinement: Confinement;
  budgetBytes: () => number | undefined;
  changes: ChangeSet;
  events: Events;
}

/** What the replicas need of the commands that run in them. */
interface Commands {
  background: BackgroundProcesses;
  staging: ReplicaDependencies['changes'];
  /** Stages what commands have written. The work replica's lock is held. */
  harvest(options: { isThorough: boolean }): Promise<unknown>;
  /** Whether a command has run since the last thorough harvest. */
  needsAudit(): boolean;
}

export interface ReadyReplica {
  replica: Replica;
  setup: CommandSetup;
  id: ContentId | undefined;
}

/** A model that answers at once, as from a script, needs no copy made for it. */
const WARM_UP_DELAY_MS = 200;
const IDLE_MS = 1000;
/** A copy shows its own progress from a quarter of a second after its start. */
const PROGRESS_DELAY_MS = 250;

/** A draft's two replicas: getting them, syncing them, and doing that work early while nobody waits. */
export class DraftReplicas {
  readonly work: ReplicaHolder;
  readonly check: ReplicaHolder;
  private readonly budget: SizeBudget = { bytes: undefined, leftOut: [] };
  private loggedLeftOut = 0;
  private readonly spareTime = { work: new SpareTime(), check: new SpareTime() };
  private isInRun = false;
  private isDisposed = false;

  constructor(
    private readonly deps: DraftReplicasDependencies,
    private readonly commands: Commands,
  ) {
    const leaveOut = (paths: LeftOut[], isBackground: boolean): void => {
      this.budget.leftOut.push(...paths);
      if (!isBackground) this.logLeftOut();
    };
    const replicaDeps = {
      changes: commands.staging,
      events: deps.events,
      folders: deps.folders,
      budget: this.budget,
      leaveOut,
      onGitReset: () => void (this.work.loss ??= 'git-reset'),
    };
    const session = { isInRun: () => this.isInRun, hasProcesses: () => commands.background.mayWrite };
    const holder = (purpose: Purpose, settle: () => Promise<unknown>): ReplicaHolder =>
      new ReplicaHolder({ ...session, stopWarmUp: () => this.spareTime[purpose].stop(), settle }, replicaDeps);
    this.work = holder('work', () => commands.harvest({ isThorough: true }));
    this.check = holder('check', () => Promise.resolve());
  }

  /** The paths that have been left out of the replicas for their size, in order. */
  get leftOut(): LeftOut[] {
    return this.budget.leftOut.slice(0, this.loggedLeftOut);
  }

  /** Runs `use` with a replica's lock, and before any work that is done ahead of need. */
  exclusively<T>(purpose: Purpose, use: () => Promise<T>): Promise<T> {
    void this.spareTime[purpose].stop();
    return this[purpose].lock.runExclusive(use);
  }

  /** Makes a replica the draft, or else the workspace plus `snapshot`. Call it with the replica's lock. */
  async ready(purpose: Purpose, access: Access, signal: AbortSignal, snapshot?: Snapshot): Promise<ReadyReplica> {
    if (this[purpose].current?.bytes) return this.takeAndSync(purpose, access, signal, snapshot);
    // Files are counted only once the workspace has been read.
    const { events } = this.deps;
    let isShown = false;
    const timer = setTimeout(() => {
      isShown = true;
      events.show({ type: 'copying', done: 0 });
    }, PROGRESS_DELAY_MS);
    return this.takeAndSync(purpose, access, signal, snapshot).finally(() => {
      clearTimeout(timer);
      if (isShown) events.show({ type: 'copying', done: 0, total: 0 });
    });
  }

  /** Syncs a replica for a command that may come. A command that does come takes up the copy where it is. */
  warmUp(purpose: Purpose = 'work'): Promise<void> {
    return this.spareTime[purpose].start((signal) => this.syncEarly(purpose, signal));
  }

  warmUpSoon(purpose: Purpose): void {
    this.spareTime[purpose].startAfter(WARM_UP_DELAY_MS, (signal) => this.syncEarly(purpose, signal));
  }

  /** The next check needs a real walk of its replica. That is done meanwhile, if there is time. */
  async afterCheck(replica: Replica): Promise<void> {
    if (!replica.isLost) await replica.requireAudit();
    this.lookAheadSoon();
  }

  /** No other session takes these replicas during a run. */
  beginRun(): void {
    this.isInRun = true;
  }

  /** For a part of a run in which other drafts do the work, and may take these replicas. */
  lending<T>(work: () => Promise<T>): Promise<T> {
    this.isInRun = false;
    return work().finally(() => this.beginRun());
  }

  endRun(): void {
    const { work, check, spareTime } = this;
    this.isInRun = false;
    spareTime.work.startAfter(IDLE_MS, async () => {
      await work.lock.runExclusive(() => this.commands.harvest({ isThorough: true }));
      // This is not awaited, since taking a replica from this draft first waits for the work that runs here.
      for (const holder of [work, check]) holder.trimPool().catch(() => undefined);
    });
  }

  /** A sub-agent leaves its replicas to its parent's draft, where the next sub-agent finds them warm. */
  async dispose(heir?: DraftReplicas): Promise<void> {
    const { work, check } = this;
    this.isDisposed = true;
    await Promise.all([this.spareTime.work.stop(), this.spareTime.check.stop()]);
    if (heir) heir.budget.bytes = heir.deps.budgetBytes();
    // A check may still need the work replica's lock.
    await check.close(heir?.check).finally(() => work.close(heir?.work));
    heir?.lookAheadSoon();
  }

  private async takeAndSync(
    purpose: Purpose,
    access: Access,
    signal: AbortSignal,
    snapshot?: Snapshot,
  ): Promise<ReadyReplica> {
    const { changes, confinement } = this.deps;
    const { background } = this.commands;
    const { isBound, secrets, ...setup } = await confinement.setupFor(purpose, access);
    const options = this.optionsFor(purpose, isBound);
    if (purpose === 'work') {
      const isReplaced = this.work.isLost || (this.work.current !== undefined && !this.work.isOfKind(options));
      if (isReplaced) await background.stopAll();
      await this.commands.harvest({ isThorough: isReplaced });
    }
    const replica = await this[purpose].take(options, signal);
    this.logLeftOut();
    const sync = async (mayHoldUnseen: boolean): Promise<ContentId | undefined> => {
      if (purpose === 'work') changes.beginAfresh();
      const { overlay } = snapshot ?? (await changes.snapshot());
      const start = (): ReturnType<Replica['sync']> =>
        replica.sync(overlay, signal, { ...secrets, hidden: setup.hidden, mayHoldUnseen });
      const synced = await (purpose === 'work' ? background.whilePaused(start) : start());
      if (synced.kind === 'synced') return synced.id;
      await this.commands.harvest({ isThorough: true });
      return sync(false);
    };
    return { replica, setup, id: await sync(purpose === 'work' && this.commands.needsAudit()) };
  }

  private lookAheadSoon(): void {
    const { check } = this;
    this.spareTime.check.startAfter(IDLE_MS, (signal) =>
      check.lock.runExclusive(() => check.current?.lookAhead(signal)),
    );
  }

  private async syncEarly(purpose: Purpose, signal: AbortSignal): Promise<void> {
    const { changes, confinement } = this.deps;
    const holder = this[purpose];
    // A running dev server would see its files change, and the next command looks at them anyway.
    const { running, mayWrite } = this.commands.background;
    if (this.isDisposed || holder.lock.isLocked() || (purpose === 'work' ? mayWrite : running > 0)) return;
    await holder.lock.runExclusive(async () => {
      // Real secrets are copied only for a check that does run.
      const { isBound, secrets, hidden } = await confinement.setupFor(purpose, { hasSecrets: false });
      const options = this.optionsFor(purpose, isBound);
      signal.throwIfAborted();
      if (holder.current && !holder.isOfKind(options)) return;
      if (purpose === 'work') await this.commands.harvest({ isThorough: true });
      const replica = await holder.takeIfFree(options, signal);
      await replica?.sync((await changes.snapshot()).overlay, signal, { ...secrets, hidden, isBackground: true });
      await replica?.lookAhead(signal);
    });
  }

  /** What a warm-up leaves out is told when a command comes. */
  private logLeftOut(): void {
    const paths = this.budget.leftOut.slice(this.loggedLeftOut);
    this.loggedLeftOut += paths.length;
    if (paths.length > 0) this.deps.events.record({ type: 'left-out', paths });
  }

  private optionsFor(purpose: Purpose, isBound: boolean): ReplicaOptions {
    const { workspace, alias, pool, store, budgetBytes } = this.deps;
    this.budget.bytes = budgetBytes();
    return { workspace, alias, pool: pool(), store, purpose, isBound };
  }
}
