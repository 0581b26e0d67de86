import type { StoredDecision } from '../events/changes.js';
import type { SessionEvent } from '../events/events.js';
import type { ProposedLesson } from '../events/learning.js';

/** What a session has left running or left to do. No rewind changes these, and a reload ends them. */
export class PendingWork {
  /** Commands by process id. */
  readonly processes = new Map<number, string>();
  readonly installs = new Set<string>();
  /** Whether the last thing that happened is a decision, which the chat then offers to undo. */
  hasJustDecided = false;

  /** The files that decisions have written. */
  readonly written = new Set<string>();
  /** For each file, the batches of the decisions that wrote it and were not undone. */
  private readonly writes = new Map<string, Set<string>>();

  /** Those that wait for the user's review, by their ids. They outlast a reload. */
  readonly lessons = new Map<string, ProposedLesson>();

  apply(event: SessionEvent): void {
    if (event.type === 'session') for (const list of [this.processes, this.installs]) list.clear();
    if (event.type === 'process-start') this.processes.set(event.id, event.command);
    if (event.type === 'process-end') this.processes.delete(event.id);
    if (event.type === 'install-due') this.installs.add(event.command);
    if (event.type === 'user-command-start') this.installs.delete(event.command);
    if (event.type === 'decision') this.hasJustDecided = event.decision !== 'undo';
    if (event.type === 'decision' && event.write) this.noteWrite(event);
    if (event.type === 'lessons-proposed') for (const lesson of event.lessons) this.lessons.set(lesson.id, lesson);
    if (event.type === 'lesson') this.lessons.delete(event.id);
    // A check that follows a decision leaves its Undo in sight.
    if (['task', 'goal-start', 'request', 'rewind'].includes(event.type)) this.hasJustDecided = false;
  }

  private noteWrite({ path, batch, decision }: StoredDecision): void {
    const batches = this.writes.get(path) ?? new Set();
    if (decision === 'undo') batches.delete(batch);
    else batches.add(batch);
    this.writes.set(path, batches);
    if (batches.size > 0) this.written.add(path);
    else this.written.delete(path);
  }
}
