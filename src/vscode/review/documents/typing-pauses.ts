import { reportError } from '../../report-error.js';

const PAUSE_MS = 300;

/** Debounces work on each document until the user pauses in typing there. */
export class TypingPauses<Document> {
  private readonly timers = new Map<Document, NodeJS.Timeout>();

  after(document: Document, work: () => Promise<void>): void {
    clearTimeout(this.timers.get(document));
    const timer = setTimeout(() => {
      this.timers.delete(document);
      work().catch(reportError);
    }, PAUSE_MS);
    this.timers.set(document, timer);
  }

  isWaitingFor(document: Document): boolean {
    return this.timers.has(document);
  }

  dispose(): void {
    this.timers.forEach(clearTimeout);
  }
}
