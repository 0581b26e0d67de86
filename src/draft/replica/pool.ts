import fs from 'node:fs';
import path from 'node:path';
import { unlessMissing } from '../../base/errors.js';
import { tryLock } from '../../store/lock.js';
import { namesIn } from '../../store/names-in.js';
import { removeTree } from './reset.js';

/** The model's commands run in `work` replicas, and never in those for a `check`. */
export type Purpose = 'work' | 'check';

export interface Lease {
  folder: string;
  /** Whether the replica is worth keeping for the next session. If not, releasing it deletes it. */
  isKept: boolean;
  release(): Promise<void>;
}

/** How many replicas of each purpose stay on disk when no session holds them. */
const KEPT = 2;
/** The folder of a replica's lock. Its time is that of the replica's last use. */
const HOLDERS = 'holders';

/** Takes the first folder of a workspace's pool that no living process holds. */
export function lease(pool: string, purpose: Purpose, isBound: boolean): Lease {
  for (let slot = 0; ; slot++) {
    // A replica that is not bound has had paths rewritten in it, so the two kinds are never mixed.
    const folder = path.join(pool, `${purpose}-${isBound ? 'bound' : 'plain'}-${slot}`);
    const letGo = hold(folder);
    if (!letGo) continue;
    const isKept = slot < KEPT;
    const release = async (): Promise<void> => {
      if (isKept) letGo();
      else await empty(folder).finally(letGo);
    };
    return { folder, isKept, release };
  }
}

/** Deletes the replicas of these pools that nobody has held for `idleMs`, and returns how many bytes that frees. */
export async function removeIdleReplicas({ pools, idleMs }: { pools: string[]; idleMs: number }): Promise<number> {
  let bytes = 0;
  for (const folder of pools.flatMap((pool) => namesIn(pool).map((name) => path.join(pool, name)))) {
    const lastUsed = unlessMissing(() => fs.statSync(path.join(folder, HOLDERS)).mtimeMs) ?? 0;
    const letGo = namesIn(folder).length > 1 && Date.now() - Math.floor(lastUsed) >= idleMs && hold(folder);
    if (letGo) bytes += await empty(folder).finally(letGo);
  }
  return bytes;
}

function hold(folder: string): (() => void) | undefined {
  const holders = path.join(folder, HOLDERS);
  fs.mkdirSync(holders, { recursive: true });
  const release = tryLock(path.join(holders, 'lock'));
  if (!release) return undefined;
  return () => {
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
  for (const name of new Set(['manifest.jsonl', ...namesIn(folder).filter((other) => other !== HOLDERS)])) {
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
