export interface Narrowed<T> {
  kept: T[];
  /** Whether every kept item is needed. False if `maxRuns` was reached first. */
  isMinimal: boolean;
}

/**
 * Delta debugging: leaves out halves, then quarters, and so on, as long as the rest suffices. All of `items` must be
 * known to suffice, and the empty list must be known not to. The returned items have always been seen to suffice.
 */
export async function narrow<T>(
  items: T[],
  suffices: (some: T[]) => Promise<boolean>,
  maxRuns: number,
): Promise<Narrowed<T>> {
  const tried = new Set<string>();
  let kept = items.map((_, index) => index);
  const itemsAt = (indices: number[]): T[] => indices.map((index) => items[index] as T);

  for (let size = Math.ceil(kept.length / 2); ; size = Math.ceil(size / 2)) {
    const before = kept.length;
    for (let at = 0; at < kept.length;) {
      const rest = kept.toSpliced(at, size);
      const isNew = rest.length > 0 && !tried.has(rest.join());
      if (isNew && tried.size >= maxRuns) return { kept: itemsAt(kept), isMinimal: false };
      if (isNew) tried.add(rest.join());
      if (isNew && (await suffices(itemsAt(rest)))) kept = rest;
      else at += size;
    }
    // Removing an item can free another, such as a helper whose caller is gone, so this repeats until none goes.
    if (size <= 1 && kept.length === before) return { kept: itemsAt(kept), isMinimal: true };
  }
}
