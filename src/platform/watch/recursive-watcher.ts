import type { TreeWatcher, WatchListener, WatchOptions } from '../types.js';
import type { EventSource } from './event-source.js';
import { locate } from './location.js';
import { Subscription } from './subscription.js';

const MARKER_TIMEOUT_MS = 2000;
/** After this many failures with no marker seen between them, the tree is no longer watched. */
const MAX_FAILURES = 3;
/** A source without order gets this many markers to fall quiet. */
const MAX_MARKERS = 3;

interface Options extends WatchOptions {
  markerTimeoutMs?: number;
}

/**
 * One watch for a whole tree, as macOS and Windows offer it. While the tree cannot be watched, this refuses every
 * folder, and each flush looks whether that has changed.
 */
export class RecursiveWatcher implements TreeWatcher {
  private subscription: Subscription | undefined;
  private failuresLeft = MAX_FAILURES;

  constructor(
    private readonly source: EventSource,
    private readonly root: string,
    private readonly listener: WatchListener,
    private readonly options: Options,
  ) {
    this.followRoot();
  }

  add(folder: string, _at: string, device: number): boolean {
    if (this.subscription?.location.device !== device) return false;
    this.subscription.folders.add(folder);
    return true;
  }

  remove(folder: string): void {
    this.subscription?.folders.remove(folder);
  }

  /** Without order, a marker can overtake the events of a burst. So only a marker that comes alone ends the wait. */
  async flush(): Promise<void> {
    this.followRoot();
    const { subscription } = this;
    if (!subscription) return;
    const { markerTimeoutMs = MARKER_TIMEOUT_MS } = this.options;
    for (let markers = 0; markers < MAX_MARKERS; markers++) {
      const countBefore = subscription.eventCount;
      const result = await subscription.awaitMarker(markerTimeoutMs);
      if (result === 'lost' || this.subscription !== subscription) return;
      this.failuresLeft = MAX_FAILURES;
      if (this.source.isOrdered || subscription.eventCount === countBefore) return;
    }
    subscription.loseAll();
  }

  close(): void {
    this.failuresLeft = 0;
    this.unsubscribe();
  }

  /** Subscribes to the folder that the root's path now leads to. No event tells of a change to a link on that path. */
  private followRoot(): void {
    if (this.failuresLeft <= 0) return;
    const location = locate(this.root, this.options.markerFolder);
    if (location?.identity === this.subscription?.location.identity) return;
    this.unsubscribe();
    try {
      if (location && this.source.covers(location.top))
        this.subscription = new Subscription(this.source, location, this.listener, () => this.fail());
    } catch {
      this.fail();
    }
  }

  private fail(): void {
    this.failuresLeft--;
    this.unsubscribe();
  }

  private unsubscribe(): void {
    this.subscription?.stop();
    this.subscription = undefined;
  }
}
