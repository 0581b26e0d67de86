import { setTimeout as sleep } from 'node:timers/promises';

const CATCH_UP_MS = 2000;
const LOOK_EVERY_MS = 25;

/** Gives the editor a moment to catch up: looks until there is a result, or no more reason to wait. */
export async function eventually<T>(look: () => T | Promise<T>, isWorthWaiting = () => true): Promise<T | undefined> {
  for (let waited = 0; waited < CATCH_UP_MS && isWorthWaiting(); waited += LOOK_EVERY_MS) {
    const result = await look();
    if (result) return result;
    await sleep(LOOK_EVERY_MS);
  }
  return undefined;
}
