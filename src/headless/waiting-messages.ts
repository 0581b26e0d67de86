import type { QueuedMessage, RecordedEvent } from '../protocol/events/events.js';
import type { AgentSession } from '../session/types.js';

/**
 * The steers and follow-ups that the model is yet to get, as a fold over the event log. A session hands such messages
 * back, and the editor puts them into its input box. Here only the result of a task or goal can report them, so those
 * that are handed back after a crash, or after a check alone, are kept for the next run.
 */
export class WaitingMessages {
  private readonly queued = new Map<string, QueuedMessage>();
  private kept: QueuedMessage[] = [];
  private hasResult = false;

  get all(): QueuedMessage[] {
    return [...this.kept, ...this.queued.values()];
  }

  apply(event: RecordedEvent): void {
    switch (event.type) {
      case 'session':
      case 'run-start':
        this.hasResult = false;
        break;
      case 'task':
      case 'goal-start':
      case 'request':
        this.hasResult = true;
        // A host that goes on without queueing them again has shown them to the user.
        this.kept = [];
        break;
      case 'queued': {
        const { id, kind, message } = event.queued;
        const at = this.kept.findIndex((other) => other.kind === kind && other.message === message);
        if (at >= 0) this.kept.splice(at, 1);
        this.queued.set(id, event.queued);
        break;
      }
      case 'steer':
      case 'follow-up':
      case 'withdrawn':
        this.queued.delete(event.id);
        break;
      case 'returned':
        for (const { id } of event.messages) this.queued.delete(id);
        if (!this.hasResult) this.kept.push(...event.messages);
        break;
      default:
    }
  }

  /** For a run that is about to start. A steer keeps its id, by which a durable source knows it. */
  queueAgain(session: AgentSession): void {
    for (const queued of [...this.kept]) {
      if (queued.kind === 'steer') void session.steer.push(queued);
      else session.followUp(queued.message, queued);
    }
  }
}
