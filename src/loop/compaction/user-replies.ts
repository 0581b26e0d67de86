import repliesPrompt from '../../../prompts/compaction/replies.md';
import type { LoggedEvent } from '../../protocol/events/events.js';
import { fill } from '../../text/template.js';

const MAX_TOPIC_CHARACTERS = 300;

/** The user's words that reach the model only in a tool's result, which a compaction removes. Undefined if there are none. */
export function userRepliesIn(events: readonly LoggedEvent[]): string | undefined {
  const tasks = new Map(events.flatMap((event) => (event.type === 'agent' ? [[event.id, event.task] as const] : [])));
  const replies = events.flatMap((logged) => {
    const event = logged.type === 'agent-step' ? logged.event : logged;
    switch (event.type) {
      case 'answer':
        return reply('To your question', event.question, event.answer);
      case 'plan':
        return reply('To the plan', event.steps.join('; '), event.feedback);
      case 'approval':
        return reply('Denying', event.subject ?? '', event.feedback);
      case 'agent-steered':
        return reply('To the agent with the task', tasks.get(event.id) ?? '', event.message);
      default:
        return [];
    }
  });
  return replies.length > 0 ? fill(repliesPrompt, { replies: replies.join('\n') }) : undefined;
}

function reply(lead: string, topic: string, words: string | undefined): string[] {
  const start = topic.length > MAX_TOPIC_CHARACTERS ? `${topic.slice(0, MAX_TOPIC_CHARACTERS).toWellFormed()}…` : topic;
  return words ? [`- ${lead} ${JSON.stringify(start)}: ${words}`] : [];
}
