// From feedback to proposed lessons. None counts until the user keeps it.

import { randomUUID } from 'node:crypto';
import proposePrompt from '../../prompts/propose-lessons.md';
import { shortened } from '../loop/history.js';
import type { Consult } from '../model/provider.js';
import type { LoggedEvent } from '../protocol/events/events.js';
import type { ProposedLesson } from '../protocol/events/learning.js';
import type { Timeline } from '../protocol/timeline.js';
import type { Rating } from '../store/ratings.js';
import { isNone, valueIn } from '../verify/opinion.js';
import { oneLine } from './lessons-file.js';

interface Feedback {
  text: string;
  /** The feedback says what was wrong. Other feedback only adds context, and is not worth a request by itself. */
  saysWhy: boolean;
}

const MAX_LESSONS = 3;
const MAX_LESSON_CHARACTERS = 300;
const MAX_ITEMS = 30;
const MAX_ITEM_CHARACTERS = 1500;
const BEST_POOR_RATING = 2;

/** What has gone wrong since lessons were last proposed. Empty if nothing in it says why. */
export function unreadFeedback(timeline: Timeline, ratings: Rating[]): string[] {
  const events = timeline.inForce();
  // A rewind does not make what has been read unread.
  const last = timeline.since(1).findLast((event) => event.type === 'lessons-proposed');
  const rejections = rejectionsIn(events);
  const poor = new Map(
    ratings
      .filter(({ stars, at }) => stars <= BEST_POOR_RATING && at > (last?.ratedUpTo ?? ''))
      .map(({ seq, stars }) => [seq, stars]),
  );
  /** `saysWhy` for each item. The text is the key, since a steer is logged once for each agent that receives it. */
  const items = new Map<string, boolean>();
  let task = '';
  let failure = '';
  let isUsersGoal = false;

  for (const event of events) {
    if (event.type === 'task' || (event.type === 'goal-start' && !event.origin))
      task = event.type === 'task' ? event.message : event.text;
    if (event.type === 'goal-start') isUsersGoal = !event.origin;
    if (event.type === 'goal-start' && !event.resumed) failure = '';
    if (event.type === 'note' && event.isOutput) failure = event.text;
    const add = (kind: string, text: string, saysWhy = true): void =>
      void items.set(
        `<${kind}>\nTask: ${shortened(task, 300)}\n${shortened(text, MAX_ITEM_CHARACTERS)}\n</${kind}>`,
        saysWhy,
      );

    if (poor.has(event.seq))
      add('rating', `${poor.get(event.seq) ?? ''} of 5, for: ${event.type === 'reply' ? event.text : 'the changes'}`);
    if (event.seq <= (last?.upTo ?? 0)) continue;
    const step = event.type === 'agent-step' ? event.event : event;
    if (step.type === 'steer') add('correction', step.message);
    if (step.type === 'plan' && step.feedback) add('correction', step.feedback);
    const rejection = event.type === 'decision' && rejections.get(event.batch);
    if (rejection && rejection.seq === event.seq) add('rejected', rejection.text, rejection.saysWhy);
    // The first failure of a user's goal is what they asked to have fixed, and not the model's mistake.
    if (event.type === 'goal-end' && event.status === 'achieved' && event.attempts > Number(isUsersGoal)) {
      const fix = events.filter((other) => other.type === 'reply').findLast(({ seq }) => seq < event.seq);
      add('repaired', `${failure}\nThe agent then said: ${fix?.text ?? ''}`);
    }
  }
  const kept = [...items].sort(([, a], [, b]) => Number(a) - Number(b)).slice(-MAX_ITEMS);
  return kept.some(([, saysWhy]) => saysWhy) ? kept.map(([text]) => text) : [];
}

/** One item for each rejection that was not undone, however many files it covered. */
function rejectionsIn(events: LoggedEvent[]): Map<string, Feedback & { seq: number }> {
  const rejections = new Map<string, Feedback & { seq: number }>();
  const decisions = events.filter((event) => event.type === 'decision');
  for (const { batch, decision, comment = '', path, patch = '', seq } of decisions) {
    if (decision === 'undo') rejections.delete(batch);
    if (decision !== 'reject') continue;
    const saysWhy = comment.trim() !== '';
    const before = rejections.get(batch)?.text ?? (saysWhy ? `The user says: ${comment}` : '');
    rejections.set(batch, { seq, saysWhy, text: `${before}\n${path}\n${patch}`.trim() });
  }
  return rejections;
}

/** `known` are the lessons that are kept, or have been proposed. Undefined if the model has not answered. */
export async function lessonsFrom(
  feedback: string[],
  known: string[],
  consult: Consult,
): Promise<ProposedLesson[] | undefined> {
  const answer = await consult(proposePrompt.trim(), `<known>\n${known.join('\n')}\n</known>\n${feedback.join('\n')}`);
  if (answer === '') return undefined;
  const seen = new Set(known.map((text) => text.toLowerCase()));
  const lessons = answer.split(/^(?=\W*(?:\d+\W+)?problem\W*[:：])/im).flatMap((block) => {
    const [problem = '', text = ''] = ['problem', 'lesson'].map((name) =>
      oneLine(valueIn(block.replace(/^\W*\d+/, ''), name)),
    );
    if (!problem || isNone(text) || text.length > MAX_LESSON_CHARACTERS || seen.has(text.toLowerCase())) return [];
    seen.add(text.toLowerCase());
    return { id: randomUUID(), problem, text };
  });
  return lessons.slice(0, MAX_LESSONS);
}
