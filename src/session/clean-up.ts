import path from 'node:path';
import { realPathOnceMade } from '../base/absolute-paths.js';
import { inFileThread } from '../draft/thread/connect.js';
import { defaultHome } from '../store/home.js';

/** A host that starts a session deletes the replicas that have not been used for so long. */
export const REPLICA_LIFE_MS = 14 * 24 * 60 * 60 * 1000;

/** Deletes the replicas of a home that no session has held for `idleMs`, and returns how many bytes that frees. */
export function cleanUpReplicas({ home, idleMs = 0 }: { home?: string; idleMs?: number } = {}): Promise<number> {
  return inFileThread('removeIdleReplicas', { store: realPathOnceMade(path.resolve(home ?? defaultHome())), idleMs });
}
