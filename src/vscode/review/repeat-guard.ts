/** Longer than a double click, and than the wait before a held key repeats. */
export const REPEAT_MS = 550;

/** A decision brings the next hunk under the cursor, where a double click or a held key would decide it unseen. */
export class RepeatGuard {
  private askedAt = -Infinity;
  private isBusy = false;

  async unlessRepeated(decide: () => Promise<void>): Promise<void> {
    const isRepeat = performance.now() - this.askedAt < REPEAT_MS;
    this.askedAt = performance.now();
    if (!isRepeat) await decide();
  }

  /** For a key or button that names no hunk. Until the last such decision is over, the next hunk is not shown yet. */
  unlessRepeatedOrBusy(decide: () => Promise<void>): Promise<void> {
    return this.unlessRepeated(async () => {
      if (this.isBusy) return;
      this.isBusy = true;
      await decide().finally(() => (this.isBusy = false));
    });
  }
}
