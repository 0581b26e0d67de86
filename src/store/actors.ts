import os from 'node:os';
import { orUndefined } from '../base/errors.js';
import type { RecordedEvent } from '../protocol/events/events.js';

const BY_THE_USER = new Set<RecordedEvent['type']>([
  ...(['session', 'task', 'queued', 'withdrawn', 'steer', 'follow-up', 'answer', 'goal-left', 'rewind'] as const),
  ...(['approval', 'trust', 'writing', 'decision', 'edited', 'user-command-start', 'attached'] as const),
  ...(['suggestion', 'lesson', 'improve', 'experiment-start', 'dismissed', 'agent-steered', 'plan-agreed'] as const),
]);

/** Who caused an event: 'model', 'tiller', or 'user:' and a name. */
export function actorOf(event: RecordedEvent, user: string): string {
  // Tiller starts a subagent's session and gives it its task. The user only answers and steers it.
  if (event.type === 'agent-step')
    return ['task', 'goal-start', 'attached'].includes(event.event.type) ? 'tiller' : actorOf(event.event, user);
  if (event.type === 'taken') return event.isUsersChoice ? `user:${user}` : 'tiller';
  if (event.type === 'offer-closed') return event.answer === 'outdated' ? 'tiller' : `user:${user}`;
  if (['reply', 'tool-start', 'checklist'].includes(event.type)) return 'model';
  if (event.type === 'goal-start' && event.origin) return event.origin === 'model' ? 'model' : 'tiller';
  if (event.type === 'plan' && event.answer === 'automatic') return 'tiller';
  return BY_THE_USER.has(event.type) || event.type === 'goal-start' || event.type === 'plan'
    ? `user:${user}`
    : 'tiller';
}

/** In a container, a user may have a number and no name. */
export function accountName(): string {
  return orUndefined(() => os.userInfo().username) ?? String(process.getuid?.());
}
