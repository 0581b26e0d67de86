import { inFileThread } from '../draft/thread/connect.js';
import { replicaPools } from '../store/home.js';

/** Deletes the replicas in a home that no session has held for `idleMs`, and returns how many bytes that frees. */
export function cleanUpReplicas({ home, idleMs = 0 }: { home?: string; idleMs?: number } = {}): Promise<number> {
  return inFileThread('removeIdleReplicas', { pools: replicaPools(home), idleMs });
}
