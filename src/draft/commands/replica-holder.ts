import { Mutex } from 'async-mutex';
import { acquire } from '../../base/acquire.js';
import { getOrCreate } from '../../base/maps.js';
import type { HeldWork } from '../replica/held-work.js';
import type { ReplicaOptions } from '../replica/layout.js';
import { useOfPool, type ReplicaKind } from '../replica/pool.js';
import { Replica, type ReplicaDependencies } from '../replica/replica.js';
import { fitsBudget } from '../replica/sync/size-budget.js';

/** What a holder needs of the session that it serves. */
export interface ReplicaOwner {
  isInRun(): boolean;
  /** Whether a background process of the session is running. */
  hasProcesses(): boolean;
  /** Ends what is being done ahead of need, and waits for that. */
  stopWarmUp(): Promise<void>;
  /** Stages all that commands have left. The lock is held. */
  settle(): Promise<unknown>;
}

export type LossCause = 'taken' | 'replaced' | 'reopened' | 'git-reset';

type Loss = Exclude<HeldWork, 'unique'>;

/** How many replicas of one kind stay on disk when no session holds them. */
const MAX_KEPT = 2;

/** The holders of this process that have a replica, the least recently used first. */
const holders = new Set<ReplicaHolder>();

/** Keeps a holder from missing a replica that is changing hands, and making a copy that is not needed. */
interface Queue {
  /** Held by the one holder that is looking for a replica. */
  turn: Mutex;
  /** The locks of the holders that are closing. Each opens when a replica has become free. */
  closing: Set<Mutex>;
}

const queues = new Map<string, Queue>();

/**
 * One session's replica for one purpose. A session that needs one takes it from a resting session that has left nothing
 * in it. A resting session loses its installs and builds only if a further copy would exceed the size budget.
 */
export class ReplicaHolder {
  /** Held for all work on the replica. */
  readonly lock = new Mutex();
  /** Why what this session's commands had left in a replica is gone, until its model has been told. */
  loss: LossCause | undefined;
  private replica: Replica | undefined;
  /** What the replica was found to hold, until it is used again. */
  private held: HeldWork | undefined;
  private isClosed = false;

  constructor(
    private readonly owner: ReplicaOwner,
    private readonly deps: ReplicaDependencies,
  ) {}

  get current(): Replica | undefined {
    return this.replica?.isLost ? undefined : this.replica;
  }

  get isLost(): boolean {
    return this.replica?.isLost ?? false;
  }

  /** Says once why what this session's commands had left is gone, if it is. */
  takeLoss(): LossCause | undefined {
    if (this.isLost) this.noteReplacement();
    const { loss } = this;
    this.loss = undefined;
    return loss;
  }

  /** The replica that it holds, or else the cheapest to get. Call this with the lock held. */
  take(options: ReplicaOptions, signal: AbortSignal): Promise<Replica> {
    this.held = undefined;
    return this.obtain(options, signal, async () => {
      const taken = this.hasRoomForAnother(options) ? undefined : await this.takeOver(options, 'rebuildable');
      return taken ?? Replica.lease(options, this.deps);
    });
  }

  /** Like `take`, for a command that may never come. Undefined if it would cost another session anything, or exceed the budget. */
  takeIfFree(options: ReplicaOptions, signal: AbortSignal): Promise<Replica | undefined> {
    return this.obtain(options, signal, async () =>
      this.hasRoomForAnother(options) ? Replica.lease(options, this.deps) : undefined,
    );
  }

  /** For a session that ends. Its replica goes to `heir`, if that has none and is not busy, or else back to the pool. */
  close(heir?: ReplicaHolder): Promise<void> {
    this.isClosed = true;
    return this.lock.runExclusive(async () => {
      const closing = this.replica && queueFor(this.replica.options).closing.add(this.lock);
      try {
        await this.owner.settle();
        if (heir) await this.leaveTo(heir);
      } finally {
        await this.release().finally(() => closing?.delete(this.lock));
      }
    });
  }

  /** Sessions that ran side by side have each needed a copy. This deletes those that the budget has no room for, but keeps one that can change hands. */
  async trimPool(kind = this.current?.options): Promise<void> {
    if (!kind) return;
    const surplus = await queueFor(kind).turn.runExclusive(() => this.takeSurplus(kind));
    if (!surplus) return;
    await surplus.release(false);
    await this.trimPool(kind);
  }

  isOfKind({ pool, purpose, isBound }: ReplicaKind): boolean {
    const own = this.current?.options;
    return own?.pool === pool && own.purpose === purpose && own.isBound === isBound;
  }

  private isBusy(): boolean {
    return this.owner.isInRun() || this.owner.hasProcesses();
  }

  private async takeSurplus(kind: ReplicaKind): Promise<Replica | undefined> {
    const all = holdersOf(kind);
    if (all.length < 2 || fitsBudget(this.deps.budget, useOfPool(kind).all * bytesOfEach(kind))) return undefined;
    const pinned = await Promise.all(all.map((holder) => holder.isPinned()));
    for (const holder of all.filter((_, index) => !pinned[index]).slice(0, -1)) {
      const replica = await holder.giveUp('rebuildable');
      if (replica) return replica;
    }
    return undefined;
  }

  private async isPinned(): Promise<boolean> {
    if (this.held === 'unique' || this.isBusy()) return true;
    await this.owner.stopWarmUp();
    if (this.lock.isLocked()) return true;
    return this.lock.runExclusive(() => this.current?.holdsUniqueWork() ?? true);
  }

  private async obtain<Found extends Replica | undefined>(
    options: ReplicaOptions,
    signal: AbortSignal,
    otherwise: () => Promise<Found>,
  ): Promise<Replica | Found> {
    const own = this.isOfKind(options) && this.current;
    if (own) return this.hold(own);
    const endTurn = await acquire(queueFor(options).turn, signal);
    try {
      // Its replica may have been deleted, or a change of sandbox may call for the other kind.
      this.noteReplacement();
      await this.release();
      const found = (await this.findWarm(options, signal)) ?? (await otherwise());
      if (found) this.hold(found);
      return found;
    } finally {
      endTurn();
    }
  }

  private async findWarm(options: ReplicaOptions, signal: AbortSignal): Promise<Replica | undefined> {
    const taken = await this.takeOver(options, 'nothing');
    if (taken) return taken;
    if (useOfPool(options).free > 0) return Replica.lease(options, this.deps);
    const [closing] = queueFor(options).closing;
    if (!closing) return undefined;
    const release = await acquire(closing, signal);
    release();
    return this.findWarm(options, signal);
  }

  private noteReplacement(): void {
    if (!this.replica?.isUsed) return;
    this.replica.isUsed = false;
    this.loss = 'replaced';
  }

  private async leaveTo(heir: ReplicaHolder): Promise<void> {
    const replica = this.current;
    if (!replica || heir.isClosed || heir.replica || heir.lock.isLocked()) return;
    await heir.lock.runExclusive(async () => {
      if (!(await replica.vacate('rebuildable')).isVacated) return;
      this.letGo();
      replica.deps = heir.deps;
      heir.hold(replica);
    });
  }

  private async release(): Promise<void> {
    const replica = this.letGo();
    if (!replica) return;
    const { all, ofKind, free } = useOfPool(replica.options);
    const pinned = holdersOf(replica.options).filter(({ held, owner }) => held === 'unique' || owner.hasProcesses());
    await replica.release(
      ofKind - pinned.length <= 1 || (free < MAX_KEPT && fitsBudget(this.deps.budget, all * replica.bytes)),
    );
  }

  private async takeOver(options: ReplicaOptions, allowed: Loss): Promise<Replica | undefined> {
    // An unbound replica has the path in it by which its session opened the workspace.
    for (const holder of holdersOf(options).filter(({ replica }) => replica?.options.alias === options.alias)) {
      const replica = await holder.giveUp(allowed);
      if (!replica) continue;
      replica.deps = this.deps;
      return replica;
    }
    return undefined;
  }

  /** It never waits for the lock, since the session that holds that may be waiting for the caller's. */
  private async giveUp(allowed: Loss): Promise<Replica | undefined> {
    const { owner, lock, held = 'nothing' } = this;
    if (this.isBusy() || (held !== 'nothing' && held !== allowed)) return undefined;
    await owner.stopWarmUp();
    if (this.isBusy() || lock.isLocked()) return undefined;
    const vacate = async (): Promise<Replica | undefined> => {
      await owner.settle();
      const result = await this.current?.vacate(allowed);
      this.held = result?.held;
      if (!result?.isVacated) return undefined;
      if (result.held !== 'nothing') this.loss = 'taken';
      return this.letGo();
    };
    // The caller can make a copy of its own, and the owner will meet the error itself.
    return lock.runExclusive(vacate).catch(() => undefined);
  }

  /** The first copy of each kind is made whatever its size. The other purpose needs one too. */
  private hasRoomForAnother(kind: ReplicaKind): boolean {
    const { all, ofKind } = useOfPool(kind);
    return ofKind === 0 || fitsBudget(this.deps.budget, (Math.max(all, ofKind + 1) + 1) * bytesOfEach(kind));
  }

  private hold(replica: Replica): Replica {
    this.replica = replica;
    holders.delete(this);
    holders.add(this);
    return replica;
  }

  private letGo(): Replica | undefined {
    const { replica } = this;
    this.replica = undefined;
    this.held = undefined;
    holders.delete(this);
    return replica;
  }
}

function queueFor({ purpose, pool }: ReplicaKind): Queue {
  return getOrCreate(queues, `${purpose} ${pool}`, () => ({ turn: new Mutex(), closing: new Set() }));
}

function holdersOf(kind: ReplicaKind): ReplicaHolder[] {
  return [...holders].filter((holder) => holder.isOfKind(kind));
}

function bytesOfEach(kind: ReplicaKind): number {
  return Math.max(0, ...holdersOf(kind).map(({ current }) => current?.bytes ?? 0));
}
