// Which rows of the transcript still offer their next step.
import type { Item } from '../../protocol/transcript/items.js';

/** The notice of how the latest work ended, unless other work follows it. A remark, as of a compaction, is no work. */
export function openOutcome(items: Item[]): Item | undefined {
  const last = items.findLast(({ kind }) => kind !== 'remark' && kind !== 'warning');
  return last?.kind === 'outcome' ? last : undefined;
}

/** The rows of declined things that the user has not answered for again. */
export function openDistrusts(items: Item[]): Item[] {
  const latest = new Map<string, Item>();
  for (const item of items) {
    if (item.kind !== 'remark') continue;
    if (item.about === 'distrusted') latest.set(item.subject, item);
    else if (item.about === 'trusted') latest.delete(item.subject);
  }
  return [...latest.values()];
}
