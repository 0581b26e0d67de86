/** Work that is done ahead of need, one piece at a time. An error is dropped, since the real work will meet it again. */
export class SpareTime {
  private timer: NodeJS.Timeout | undefined;
  private running: { stopper: AbortController; ended: Promise<void> } | undefined;

  /** Does nothing while earlier work runs. Resolves when the work has ended. */
  start(work: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    if (!this.running) {
      const stopper = new AbortController();
      const end = (): void => void (this.running = undefined);
      this.running = { stopper, ended: work(stopper.signal).then(end, end) };
    }
    return this.running.ended;
  }

  /** Takes the place of earlier work that has not started yet, and waits for work that has. */
  startAfter(ms: number, work: (signal: AbortSignal) => Promise<unknown>): void {
    clearTimeout(this.timer);
    const begin = (): void => (this.running ? this.startAfter(ms, work) : void this.start(work));
    this.timer = setTimeout(begin, ms).unref();
  }

  async stop(): Promise<void> {
    clearTimeout(this.timer);
    this.running?.stopper.abort();
    await this.running?.ended;
  }
}
