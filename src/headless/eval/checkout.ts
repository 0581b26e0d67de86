import { SetUpError, withClone, type Clone } from '../batch/clone.js';
import type { Environment, Instance } from './instances.js';

/**
 * An instance's base commit, set up as its environment says. If only the set-up fails, `work` is told why and can still
 * make a prediction, for the official harness to score.
 */
export function withCheckout<T>(
  { repo, base_commit: commit }: Instance,
  { url = `https://github.com/${repo}.git`, setUp }: Environment,
  signal: AbortSignal,
  work: (clone: Clone, setUpError: string | undefined) => Promise<T>,
): Promise<T> {
  return withClone({ url, commit }, signal, async (clone) => {
    clone.ignore(['__pycache__/', '.pytest_cache/']);
    return work(clone, setUp === undefined ? undefined : await errorMessageOf(clone.setUp(setUp)));
  });
}

/** Why a step with git or the set-up has failed, if it has. */
export async function errorMessageOf(step: Promise<unknown>): Promise<string | undefined> {
  try {
    await step;
    return undefined;
  } catch (error) {
    if (error instanceof SetUpError) return error.message;
    throw error;
  }
}
