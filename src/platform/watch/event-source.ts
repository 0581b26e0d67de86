/** A system's way to report the changes at any depth below one folder. */
export interface EventSource {
  /** Whether events are sure to come in the order of their changes. */
  isOrdered: boolean;
  /** Whether every change on this folder's volume passes through the system. It is given a real path. */
  covers(folder: string): boolean;
  /** Returns the function that stops the events. It may throw. No event keeps the process alive. */
  subscribe(folder: string, sink: EventSink): () => void;
}

/** `names` lead from the watched folder to an entry. They may be spelled in any way that the file system accepts. */
export interface EventSink {
  /** The entry's content or status has changed. If it is a folder, what is below it has events of its own. */
  modified(names: string[]): void;
  /** The entry may have been made, removed or moved, with all that is below it. */
  replaced(names: string[]): void;
  /** Changes before now may have had no event. */
  dropped(): void;
  /** No more events will come. */
  failed(): void;
}
