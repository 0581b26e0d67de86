import type { RecordedEvent } from '../protocol/events/events.js';

const URL_IN_PROSE = /https?:\/\/((?!\]\(|,https?:)[^\s<>"`，。；）、])+/gi;
const CLOSING_PUNCTUATION = /[.,;:!?')\]*]$/;

/** The URLs in the user's own messages, as a fold over the event log. */
export class TypedUrls {
  private readonly urls = new Set<string>();

  apply(event: RecordedEvent): void {
    for (let [url] of wordsIn(event).matchAll(URL_IN_PROSE)) {
      // A full stop or a bracket after a URL may belong to the sentence.
      for (; URL.canParse(url); url = url.slice(0, -1)) {
        this.urls.add(withoutFragment(url));
        if (!CLOSING_PUNCTUATION.test(url)) break;
      }
    }
  }

  reset(): void {
    this.urls.clear();
  }

  has(url: URL): boolean {
    return this.urls.has(withoutFragment(url.href));
  }
}

/** An answer to a question is left out, since it may be an option that the model wrote. */
function wordsIn(event: RecordedEvent): string {
  if (event.type === 'task' || event.type === 'steer' || event.type === 'follow-up') return event.message;
  if (event.type === 'goal-start') return event.origin ? '' : event.text;
  return event.type === 'plan' || event.type === 'approval' ? (event.feedback ?? '') : '';
}

function withoutFragment(url: string): string {
  return Object.assign(new URL(url), { hash: '' }).href;
}
