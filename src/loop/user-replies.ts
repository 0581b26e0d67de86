import type { LoggedEvent } from '../protocol/events/events.js';
import { truncated } from '../protocol/truncate.js';

const MAX_TOPIC_CHARACTERS = 200;

/** Collects the user's words that reach the model only in a tool's result, which a compaction may remove. */
export class UserReplies {
  private readonly tasks = new Map<string, string>();
  private readonly collected: string[] = [];

  apply(event: LoggedEvent): void {
    if (event.type === 'agent') this.tasks.set(event.id, event.task);
    else if (event.type === 'answer') this.add('My answer to', event.question, event.answer);
    else if (event.type === 'plan') this.add('My reply to the plan', event.steps.join('; '), event.feedback);
    else if (event.type === 'approval') this.add('My reason for denying', event.subject, event.feedback);
    else if (event.type === 'agent-steered')
      this.add('My steer of the agent with the task', this.tasks.get(event.id), event.message);
  }

  /** The replies since the last call, in the words of a message. */
  take(): string | undefined {
    return this.collected.splice(0).join('\n') || undefined;
  }

  private add(lead: string, topic = '', words: string | undefined): void {
    if (words) this.collected.push(`${lead} ${JSON.stringify(truncated(topic, MAX_TOPIC_CHARACTERS))}: ${words}`);
  }
}
