import type { QueuedMessage, SessionEvent } from '../events/events.js';

/** The steers and follow-ups that the model has not got. */
export interface Queue {
  readonly waiting: readonly QueuedMessage[];
  /**
   * Messages that were handed back after a crash, a run that threw or a check alone, so that no result of a task or goal
   * reported them. The editor puts them into its input box. A host without one queues them again.
   */
  readonly unreported: readonly QueuedMessage[];
  /** Whether the current run has a result that reports the messages which it hands back. */
  readonly hasResult: boolean;
}

export const EMPTY_QUEUE: Queue = { waiting: [], unreported: [], hasResult: false };

export function reduceQueue(queue: Queue, event: SessionEvent): Queue {
  const { waiting, unreported, hasResult } = queue;
  switch (event.type) {
    case 'session':
    case 'run-start':
      return { ...queue, hasResult: false };
    case 'task':
    case 'goal-start':
    case 'request':
      // A host that goes on without queueing the unreported messages again has shown them to the user.
      return { waiting, unreported: [], hasResult: true };
    case 'queued': {
      const { queued } = event;
      const edited = waiting.findIndex(({ id }) => id === queued.id);
      const requeued = unreported.find(({ kind, message }) => kind === queued.kind && message === queued.message);
      return {
        waiting: edited < 0 ? [...waiting, queued] : waiting.with(edited, queued),
        unreported: unreported.filter((message) => message !== requeued),
        hasResult,
      };
    }
    case 'steer':
    case 'follow-up':
    case 'withdrawn':
      return { ...queue, waiting: waiting.filter(({ id }) => id !== event.id) };
    case 'returned':
      return {
        waiting: waiting.filter(({ id }) => !event.messages.some((message) => message.id === id)),
        unreported: hasResult && !event.isUnreported ? unreported : [...unreported, ...event.messages],
        hasResult,
      };
    default:
      return queue;
  }
}
