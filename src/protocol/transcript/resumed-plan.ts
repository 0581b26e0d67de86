import type { Item } from '../page.js';

/** A plan that is asked again after a reload takes the place of the rows which say that its run was stopped. */
export function removeInterruption(items: Item[]): void {
  const last = items.at(-1);
  if (last?.kind !== 'outcome' || last.outcome !== 'stopped') return;
  items.pop();
  const call = items.findLast((item) => item.kind !== 'tool' || item.state !== 'skipped' || item.name === 'plan');
  if (call?.kind === 'tool' && call.state === 'skipped') items.splice(items.lastIndexOf(call), 1);
}
