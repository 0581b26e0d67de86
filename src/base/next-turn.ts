import { setImmediate } from 'node:timers/promises';

/** Resolves once timers and I/O have had their turn. After an I/O callback, one `setImmediate` would come before both. */
export async function nextTurn(): Promise<void> {
  await setImmediate();
  await setImmediate();
}
