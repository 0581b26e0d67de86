import type { SessionEvent } from '../../store/events.js';

/** What a session has left running or left to do. No rewind changes these, and a reload ends them. */
export class Leftovers {
  /** Commands by process id. */
  readonly processes = new Map<number, string>();
  readonly installs = new Set<string>();
  /** Whether the last thing that happened is a decision, which the chat then offers to undo. */
  hasJustDecided = false;

  apply(event: SessionEvent): void {
    if (event.type === 'session') for (const list of [this.processes, this.installs]) list.clear();
    if (event.type === 'process-start') this.processes.set(event.id, event.command);
    if (event.type === 'process-end') this.processes.delete(event.id);
    if (event.type === 'install-due') this.installs.add(event.command);
    if (event.type === 'user-command-start') this.installs.delete(event.command);
    if (event.type === 'decision') this.hasJustDecided = event.decision !== 'undo';
    if (event.type === 'run-start' || event.type === 'rewind') this.hasJustDecided = false;
  }
}
