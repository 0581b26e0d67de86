/** Longer than a double click, and than the wait before a held key repeats. */
export const REPEAT_MS = 550;

/** A decision brings the next hunk under the cursor, where a double click or a held key would decide it unseen. */
export class RepeatGuard {
  private askedAt = -Infinity;

  async unlessRepeated(decide: () => Promise<void>): Promise<void> {
    const isRepeat = performance.now() - this.askedAt < REPEAT_MS;
    this.askedAt = performance.now();
    if (!isRepeat) await decide();
  }
}
