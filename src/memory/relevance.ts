// Which lessons go into a prompt.

import { tokensIn } from '../model/tokens.js';
import type { RecordedEvent } from '../protocol/events/events.js';
import type { Lesson } from './lessons-file.js';

export const DEFAULT_LESSON_TOKENS = 400;

const MAX_QUERY_CHARACTERS = 2000;
/** A match this much weaker than the best is a matter of chance. */
const MIN_SHARE_OF_BEST = 0.25;
const STOP_WORDS = new Set(
  'a an and are as at be by do for from in is it its make never not of on or so that the this to use when with 的 了 在 是 和 用 要 不要 把 请'.split(
    ' ',
  ),
);

/** The words of the work at hand, as a fold over the event log. */
export class Topic {
  private words: string[] = [];

  get text(): string {
    return this.words.map((part) => part.slice(0, MAX_QUERY_CHARACTERS)).join('\n');
  }

  apply(event: RecordedEvent): void {
    if (event.type === 'task') this.words = [event.message];
    if (event.type === 'goal-start' && !event.origin && !event.resumed) this.words = [event.text, event.command];
    // The prompt is made ready before a steer is delivered.
    if (event.type === 'queued') this.words.push(event.queued.message);
    if (event.type === 'attempt') this.words.push(event.failing?.join('\n') ?? '');
    if (event.type === 'attached') this.words.push(...event.attachments.map(({ label }) => label));
  }

  reset(): void {
    this.words = [];
  }
}

/** Returns all lessons if they fit, since a lesson on style seldom shares a word with the task that needs it. */
export async function relevantLessons(lessons: Lesson[], topic: string, maxTokens: number): Promise<string[]> {
  const textsOf = (some: Lesson[]): string[] => some.map(({ text }) => text);
  const all = within(maxTokens, textsOf(lessons));
  if (all.length === lessons.length) return all;
  const always = textsOf(lessons.filter(({ isAlways }) => isAlways));
  const others = textsOf(lessons.filter(({ isAlways }) => !isAlways));
  return within(maxTokens, [...always, ...(await matching(others, topic))]);
}

function within(maxTokens: number, texts: string[]): string[] {
  let room = maxTokens;
  return texts.filter((text) => {
    const tokens = tokensIn(`- ${text}\n`);
    if (tokens > room) return false;
    room -= tokens;
    return true;
  });
}

/** By BM25 over stemmed words, the best first. */
async function matching(texts: string[], topic: string): Promise<string[]> {
  const [{ default: MiniSearch }, { stemmer }] = await Promise.all([import('minisearch'), import('stemmer')]);
  const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });
  const index = new MiniSearch<{ id: number; text: string }>({
    fields: ['text'],
    // The parts of a path or an identifier are words too.
    tokenize: (text) =>
      [...segmenter.segment(text.replace(/(?<=\p{Ll})(?=\p{Lu})|[._]/gu, ' '))].flatMap(({ segment, isWordLike }) =>
        isWordLike ? segment : [],
      ),
    processTerm: (word) => (STOP_WORDS.has(word.toLowerCase()) ? undefined : stemmer(word)),
  });
  index.addAll(texts.map((text, id) => ({ id, text })));
  const found = index.search(topic);
  return found.flatMap(({ id, score }) =>
    score >= (found[0]?.score ?? 0) * MIN_SHARE_OF_BEST ? (texts[id as number] ?? []) : [],
  );
}
