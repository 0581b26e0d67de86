import { EventEmitter } from 'node:events';

/** The ids of the queued messages that the user is editing. The model gets none of them meanwhile. */
export class Holds {
  private readonly ids = new Set<string>();
  private readonly changes = new EventEmitter().setMaxListeners(0);

  has(id: string): boolean {
    return this.ids.has(id);
  }

  set(id: string, isHeld: boolean): void {
    if (isHeld) this.ids.add(id);
    else this.ids.delete(id);
    this.changes.emit('change', id);
  }

  /** Returns what ends the subscription. */
  subscribe(listener: (id: string) => void): () => void {
    this.changes.on('change', listener);
    return () => void this.changes.off('change', listener);
  }
}
