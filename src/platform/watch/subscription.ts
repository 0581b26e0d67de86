import type { WatchListener } from '../types.js';
import type { EventSource } from './event-source.js';
import type { Location } from './location.js';
import { isMarkerName, newMarkerName, touchMarker } from './marker.js';
import { WatchedFolders } from './watched-folders.js';

/** 'lost' means that the listener has been told to trust nothing, so that no event needs to be waited for. */
export type MarkerResult = 'seen' | 'lost';

/** The events of one location, from their start until they fail or are stopped. */
export class Subscription {
  readonly folders: WatchedFolders;
  /** The number of events so far, without those of markers. */
  eventCount = 0;
  /** By the name of the marker. */
  private readonly waiting = new Map<string, (result: MarkerResult) => void>();
  private readonly unsubscribe: () => void;

  /** Throws if the source does. `onFailure` must call `stop`. */
  constructor(
    source: EventSource,
    readonly location: Location,
    listener: WatchListener,
    private readonly onFailure: () => void,
  ) {
    this.folders = new WatchedFolders(listener, location.rootNames);
    this.unsubscribe = source.subscribe(location.top, {
      modified: (names) => {
        this.folders.noteModified(names);
        this.countEvent(names);
      },
      replaced: (names) => {
        this.folders.noteReplaced(names);
        this.countEvent(names);
      },
      dropped: () => this.loseAll(),
      failed: onFailure,
    });
  }

  /** Writes a marker and waits for its event. It is a failure if the marker cannot be written or does not come back. */
  awaitMarker(timeoutMs: number): Promise<MarkerResult> {
    const name = newMarkerName();
    return new Promise((resolve) => {
      const timer = setTimeout(this.onFailure, timeoutMs);
      this.waiting.set(name, (result) => {
        clearTimeout(timer);
        this.waiting.delete(name);
        resolve(result);
      });
      try {
        touchMarker(this.location.markerFolder, name);
      } catch {
        this.onFailure();
      }
    });
  }

  loseAll(): void {
    this.folders.loseAll();
    for (const finish of this.waiting.values()) finish('lost');
  }

  stop(): void {
    this.unsubscribe();
    this.loseAll();
  }

  private countEvent(names: string[]): void {
    const name = names.at(-1) ?? '';
    if (isMarkerName(name)) this.waiting.get(name.toLowerCase())?.('seen');
    else this.eventCount++;
  }
}
