import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { hasCode } from '../../store/errors.js';

/** The model's commands run in `work` replicas, and never in those for a `check`. */
export type Purpose = 'work' | 'check';

export interface Lease {
  folder: string;
  /** Whether the replica is worth keeping for the next session. */
  isKept: boolean;
  release(): void;
}

/** How many replicas of each purpose stay on disk when no session holds them. */
const KEPT = 2;

/** Takes the first folder of a workspace's pool that no living process holds. */
export function lease(pool: string, purpose: Purpose): Lease {
  for (let slot = 0; ; slot++) {
    const folder = path.join(pool, `${purpose}-${slot}`);
    const holders = path.join(folder, 'holders');
    const mine = `${process.pid}.${randomUUID()}`;
    const release = (): void => fs.rmSync(path.join(holders, mine), { force: true });

    // Sign first and look second: of two processes that race, at least one sees the other and moves on.
    fs.mkdirSync(holders, { recursive: true });
    fs.writeFileSync(path.join(holders, mine), '');
    const others = fs.readdirSync(holders).filter((holder) => holder !== mine);
    if (others.some((holder) => isAlive(Number.parseInt(holder)))) {
      release();
      continue;
    }
    for (const holder of others) fs.rmSync(path.join(holders, holder), { force: true });
    return { folder, isKept: slot < KEPT, release };
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}
