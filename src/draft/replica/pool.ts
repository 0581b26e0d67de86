import fs from 'node:fs';
import path from 'node:path';
import { hasCode, unlessMissing } from '../../base/errors.js';
import { poolInStore, poolsInStore } from '../../store/home.js';
import { tryLock } from '../../store/lock.js';
import { namesIn } from '../../store/names-in.js';
import { allPools, forgetMissingRoots } from '../../store/replica-folders.js';
import { removeTree } from './reset.js';

/** The model's commands run in `work` replicas, and never in those for a `check`. */
export type Purpose = 'work' | 'check';

export interface Lease {
  folder: string;
  /** A replica that is not kept for the next session is deleted. */
  release(isKept: boolean): Promise<void>;
}

/** Replicas of one kind can take each other's place. An unbound replica has had paths rewritten in it. */
export interface ReplicaKind {
  pool: string;
  purpose: Purpose;
  isBound: boolean;
}

/** How many copies a pool holds. */
export interface PoolUse {
  all: number;
  ofKind: number;
  /** The copies of the kind that a session has left for the next. */
  free: number;
}

export const MANIFEST = 'manifest.jsonl';
/** The folder of a replica's lock. Its time is that of the replica's last use. */
const HOLDERS = 'holders';
const LOCK = 'lock';
/** The file in a pool that has the path of the store whose sessions use it. */
const STORE = 'store';

/** The folders that this process holds. If one is deleted with its lock, a background process may still write to its path. */
const held = new Set<string>();

/** Takes a folder of a workspace's pool that no living process holds, and one that has a copy if there is any. */
export function lease(kind: ReplicaKind & { store: string }): Lease {
  const { pool, store } = kind;
  fs.mkdirSync(pool, { recursive: true, mode: 0o700 });
  if (!storeOf(pool)) fs.writeFileSync(path.join(pool, STORE), store);
  const free = replicasOf(kind).filter(isFree);
  for (let slot = 0; ;) {
    const folder = free.shift() ?? path.join(pool, `${prefixOf(kind)}${slot++}`);
    const letGo = hold(folder);
    if (!letGo) continue;
    const release = async (isKept: boolean): Promise<void> => {
      if (isKept) letGo();
      else await empty(folder).finally(letGo);
    };
    return { folder, release };
  }
}

/** Changes if someone deletes a leased folder, as by clearing the cache. An open lock keeps its inode to itself. */
export function lockIdIn(folder: string): bigint | undefined {
  return unlessMissing(() => fs.statSync(path.join(folder, HOLDERS, LOCK), { bigint: true }).ino);
}

export function useOfPool(kind: ReplicaKind): PoolUse {
  const copies = replicasOf(kind).filter(hasContent);
  return {
    all: replicasIn(kind.pool).filter(hasContent).length,
    ofKind: copies.length,
    free: copies.filter(isFree).length,
  };
}

/**
 * Deletes the replicas of a store that nobody has held for `idleMs`, and returns how many bytes that frees. Those whose
 * store has been deleted go too, since a check's replica holds the real secrets.
 */
export async function removeIdleReplicas({ store, idleMs }: { store: string; idleMs: number }): Promise<number> {
  const jobs = poolsInStore(store).map((pool) => () => removePool(pool));
  for (const pool of allPools()) {
    const owner = storeOf(pool);
    if (owner === store) jobs.push(() => emptyIdle(pool, idleMs));
    else if (owner && !fs.existsSync(owner)) jobs.push(() => removePool(pool));
  }
  forgetMissingRoots();
  // A file that cannot be deleted, as one that a container left, must not keep the other pools.
  const failures: unknown[] = [];
  let bytes = 0;
  for (const job of jobs) bytes += await job().catch((error: unknown) => (failures.push(error), 0));
  // These two mean that another process is deleting the same pool.
  const failure = failures.find((error) => !hasCode(error, 'ENOENT', 'ENOTEMPTY'));
  if (failure) throw failure as Error;
  return bytes;
}

/** Frees the disk for a workspace's new replicas. What cannot be deleted is left to the clean-up, which says so. */
export async function removePoolInStore(store: string, workspace: string): Promise<void> {
  await removePool(poolInStore(store, workspace)).catch(() => undefined);
}

/** For a pool that no new session uses. It stays while an older process holds one of its replicas. */
async function removePool(pool: string): Promise<number> {
  const bytes = await emptyIdle(pool, 0);
  if (!replicasIn(pool).some(hasContent)) await fs.promises.rm(pool, { recursive: true, force: true });
  return bytes;
}

async function emptyIdle(pool: string, idleMs: number): Promise<number> {
  let bytes = 0;
  for (const folder of replicasIn(pool)) {
    const lastUsed = unlessMissing(() => fs.statSync(path.join(folder, HOLDERS)).mtimeMs) ?? 0;
    const letGo = hasContent(folder) && Date.now() - Math.floor(lastUsed) >= idleMs && hold(folder);
    if (letGo) bytes += await empty(folder).finally(letGo);
  }
  return bytes;
}

function replicasIn(pool: string): string[] {
  return namesIn(pool).flatMap((name) => (name === STORE ? [] : path.join(pool, name)));
}

function prefixOf({ purpose, isBound }: ReplicaKind): string {
  return `${purpose.charAt(0)}${isBound ? 'b' : 'u'}`;
}

function replicasOf(kind: ReplicaKind): string[] {
  return replicasIn(kind.pool).filter((folder) => path.basename(folder).startsWith(prefixOf(kind)));
}

/** A replica has a manifest on disk only while nobody holds it. */
function isFree(folder: string): boolean {
  return fs.existsSync(path.join(folder, MANIFEST));
}

function hasContent(folder: string): boolean {
  return namesIn(folder).some((name) => name !== HOLDERS);
}

function storeOf(pool: string): string | undefined {
  return unlessMissing(() => fs.readFileSync(path.join(pool, STORE), 'utf8'));
}

function hold(folder: string): (() => void) | undefined {
  if (held.has(folder)) return undefined;
  const holders = path.join(folder, HOLDERS);
  fs.mkdirSync(holders, { recursive: true });
  const release = tryLock(path.join(holders, LOCK));
  if (!release) return undefined;
  held.add(folder);
  return () => {
    held.delete(folder);
    try {
      unlessMissing(() => fs.utimesSync(holders, new Date(), new Date()));
    } finally {
      release();
    }
  };
}

/** The manifest goes first, so that a replica that is half deleted is never trusted. */
async function empty(folder: string): Promise<number> {
  let bytes = 0;
  for (const name of new Set([MANIFEST, ...namesIn(folder).filter((other) => other !== HOLDERS)])) {
    const entry = path.join(folder, name);
    const stats = unlessMissing(() => fs.lstatSync(entry));
    if (stats?.isDirectory()) bytes += await removeTree(entry);
    else {
      bytes += stats?.size ?? 0;
      fs.rmSync(entry, { force: true });
    }
  }
  return bytes;
}
