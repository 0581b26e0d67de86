export type OnProgress = (done: number, total: number) => Promise<void> | undefined;

const INTERVAL_MS = 250;

/** Shows progress a few times a second. A copy that is over in a moment shows nothing. */
export function throttled(show: OnProgress): OnProgress {
  let shownAt = performance.now();
  let wasShown = false;
  return (done, total) => {
    if (performance.now() - shownAt < INTERVAL_MS && !(wasShown && done === total)) return undefined;
    shownAt = performance.now();
    wasShown = true;
    return show(done, total);
  };
}

/** The chat has one line for progress, so a second copy shows nothing until the first has succeeded. */
export function onlyAfter(first: Promise<unknown>, show: OnProgress): OnProgress {
  let isOver = false;
  first.then(() => (isOver = true)).catch(() => undefined);
  return (done, total) => (isOver ? show(done, total) : undefined);
}
