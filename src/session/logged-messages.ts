// Whether the log has a message of the user's. A host keeps each message until it does.
import type { AgentLog } from '../loop/agent-log.js';
import type { Attached } from '../protocol/events/attachments.js';
import type { LoggedEvent } from '../protocol/events/events.js';

export const ANSWER_EVENTS: LoggedEvent['type'][] = ['answer', 'plan', 'approval'];

/** Resolves to whether an event of one of these types is logged after `since`, with its attachments, before `over`. */
export function whenLogged(
  log: AgentLog,
  over: Promise<void>,
  types: LoggedEvent['type'][],
  { since = log.state.lastSeq, attachments = [] }: Attached & { since?: number },
): Promise<boolean> {
  // The attachments are an event of their own, which can fail alone.
  const isLogged = (): boolean =>
    log.timeline.since(since + 1).some((event, at, events) => {
      const { type } = event.type === 'agent-step' ? event.event : event;
      return types.includes(type) && (attachments.length === 0 || events[at + 1]?.type === 'attached');
    });
  if (isLogged()) return Promise.resolve(true);
  return new Promise<boolean>((resolve) => {
    const unsubscribe = log.subscribe(() => isLogged() && end());
    const end = (): void => {
      unsubscribe();
      resolve(isLogged());
    };
    void over.then(end);
  });
}

/** Whether these events got a message with this text at or after this time, and did not withdraw it. */
export function holdsText(events: readonly LoggedEvent[], text: string, since: string): boolean {
  const recent = events.filter(({ at }) => at >= since);
  const withdrawn = new Set(recent.flatMap((event) => (event.type === 'withdrawn' ? event.id : [])));
  const kept = recent.filter((event) => event.type !== 'queued' || !withdrawn.has(event.queued.id));
  const said = kept.flatMap((event) => wordsIn(event) ?? []).filter(Boolean);
  return said.some((words) => text.trim().endsWith(words));
}

/** The user's own words in an event, if it has any. */
function wordsIn(event: LoggedEvent): string | undefined {
  switch (event.type) {
    case 'task':
      return event.message;
    case 'queued':
      return event.queued.message;
    case 'goal-start':
      return event.origin || event.resumed ? undefined : event.text;
    case 'plan-agreed':
      return event.text;
    case 'answer':
      return event.answer;
    case 'plan':
    case 'approval':
      return event.feedback;
    default:
      return undefined;
  }
}
