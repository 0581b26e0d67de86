// Work on lists of paths in slices, since a workspace can have hundreds of thousands.
import { forEachPaced } from './walk.js';

export async function filterPaced(
  paths: string[],
  takes: (path: string) => boolean,
  signal?: AbortSignal,
): Promise<string[]> {
  const taken: string[] = [];
  await forEachPaced(paths, (path) => takes(path) && taken.push(path), signal);
  return taken;
}

export async function somePaced(
  paths: string[],
  takes: (path: string) => boolean,
  signal?: AbortSignal,
): Promise<boolean> {
  let isFound = false;
  await forEachPaced(paths, (path) => (isFound ||= takes(path)), signal);
  return isFound;
}

/** Merges a few paths, in any order, into a long sorted list. */
export async function mergePaced(sorted: string[], others: string[], signal?: AbortSignal): Promise<string[]> {
  if (others.length === 0) return sorted;
  const waiting = others.toSorted().reverse();
  const merged: string[] = [];
  const add = (path: string): void => {
    while ((waiting.at(-1) ?? path) < path) merged.push(waiting.pop() as string);
    merged.push(path);
  };
  await forEachPaced(sorted, add, signal);
  return merged.concat(waiting.reverse());
}
