import type { LoggedEvent } from '../../protocol/events/events.js';

/** Whether these events hold one of these types. Its attachments are an event of their own, which can fail alone. */
export function holdsMessage(events: LoggedEvent[], types: LoggedEvent['type'][], hasAttachments: boolean): boolean {
  return events.some(
    (event, at) =>
      types.includes(event.type === 'agent-step' ? event.event.type : event.type) &&
      (!hasAttachments || events[at + 1]?.type === 'attached'),
  );
}

/** The user's own words in an event, if it has any. */
export function wordsLoggedIn(event: LoggedEvent): string | undefined {
  switch (event.type) {
    case 'task':
      return event.message;
    case 'queued':
      return event.queued.message;
    case 'goal-start':
      return event.origin || event.resumed ? undefined : event.text;
    case 'answer':
      return event.answer;
    case 'plan':
    case 'approval':
      return event.feedback;
    default:
      return undefined;
  }
}
