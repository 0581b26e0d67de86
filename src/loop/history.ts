import focusPrompt from '../../prompts/steer-focus.md';
import steerPrompt from '../../prompts/steer.md';
import type { Message } from '../model/provider.js';
import type { RecordedEvent } from '../store/events.js';
import { sha256 } from '../store/hash.js';
import { fill } from '../store/template.js';

/** The conversation as the model gets it: a fold over the event log that, but for a rewind, only grows at its end. */
export class History {
  readonly messages: Message[] = [];
  /** A running hash of the messages. */
  digest = '';

  apply(event: RecordedEvent): void {
    const message = messageFor(event);
    if (!message) return;
    this.messages.push(message);
    this.digest = sha256(this.digest, JSON.stringify(message));
  }

  reset(): void {
    this.messages.length = 0;
    this.digest = '';
  }
}

function messageFor(event: RecordedEvent): Message | undefined {
  switch (event.type) {
    case 'task':
    case 'follow-up':
      return { role: 'user', text: event.message };
    case 'note':
      return { role: 'user', text: event.text };
    case 'steer': {
      const focus = event.focus ? `\n\n${fill(focusPrompt, { focus: event.focus })}` : '';
      return { role: 'user', text: fill(steerPrompt, { message: event.message }) + focus };
    }
    case 'reply': {
      const { text, calls, opaque } = event;
      return text.trim() === '' && calls.length === 0 ? undefined : { role: 'assistant', text, calls, opaque };
    }
    case 'tool-result':
      return { role: 'tool', callId: event.callId, text: event.content };
    default:
      return undefined;
  }
}
