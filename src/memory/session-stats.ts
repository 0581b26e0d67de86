// What one session's log adds to the insights. Each record has an id that a fork shares, so that it counts once.

import * as z from 'zod';
import { ATTEMPT_RESULTS, canWin, resultOfAttempt } from '../protocol/events/attempts.js';
import type { LoggedEvent } from '../protocol/events/events.js';
import { experimentIn, type Experiment } from '../protocol/events/learning.js';

const record = { id: z.string(), at: z.string() };

const attemptSchema = z.object({
  id: z.string(),
  model: z.string(),
  outcome: z.string(),
  result: z.enum(ATTEMPT_RESULTS).optional(),
  canWin: z.boolean(),
  lines: z.number(),
  ms: z.number(),
  costUsd: z.number().optional(),
});

export const statsSchema = z.object({
  /** A model's requests in one run. */
  usage: z.array(
    z.object({
      ...record,
      model: z.string(),
      requests: z.number(),
      costUsd: z.number(),
      unpriced: z.number(),
      latenciesMs: z.array(z.number()),
    }),
  ),
  /** The user's decision on some hunks of one file. */
  decisions: z.array(z.object({ ...record, model: z.string(), isAccepted: z.boolean(), hunks: z.number() })),
  comparisons: z.array(
    z.object({
      ...record,
      task: z.string(),
      /** The best first. */
      attempts: z.array(attemptSchema),
      /** `winner` and `usersChoice` are ids of attempts. */
      winner: z.string().optional(),
      usersChoice: z.string().optional(),
      suggestion: z.object({ text: z.string(), status: z.enum(['open', 'applied', 'dismissed']) }).optional(),
    }),
  ),
  lessons: z.array(
    z.object({ ...record, problem: z.string(), text: z.string(), answer: z.enum(['kept', 'dismissed']).optional() }),
  ),
  experiments: z.array(z.object({ ...record, experiment: z.custom<Experiment>((value) => typeof value === 'object') })),
});
export type SessionStats = z.infer<typeof statsSchema>;

/** Counts only what happened after the time `since`. */
export function statsIn(all: LoggedEvent[], since: string): SessionStats {
  const events = all.filter(({ at }) => at > since);
  return {
    usage: usageIn(events),
    decisions: decisionsIn(all).filter(({ at }) => at > since),
    comparisons: comparisonsIn(events),
    lessons: lessonsIn(events),
    experiments: events.flatMap((event) =>
      event.type === 'experiment' ? { id: event.hash, at: event.at, experiment: experimentIn(event) } : [],
    ),
  };
}

function usageIn(events: LoggedEvent[]): SessionStats['usage'] {
  const sums = new Map<string, SessionStats['usage'][number]>();
  let run = 0;
  for (const event of events) {
    if (event.type === 'run-start' || event.type === 'session') run++;
    if (event.type !== 'charge') continue;
    const { model, hash: id, at, costUsd, latencyMs } = event;
    const sum = sums.get(`${run} ${model}`) ?? { id, at, model, requests: 0, costUsd: 0, unpriced: 0, latenciesMs: [] };
    sum.requests++;
    sum.costUsd += costUsd ?? 0;
    sum.unpriced += Number(costUsd === undefined);
    if (latencyMs !== undefined) sum.latenciesMs.push(latencyMs);
    sums.set(`${run} ${model}`, sum);
  }
  return [...sums.values()];
}

/** A file's hunks are credited to the model that changed it last. A decision that was undone does not count. */
function decisionsIn(events: LoggedEvent[]): SessionStats['decisions'] {
  const authors = new Map<string, string>();
  const decisions = new Map<string, SessionStats['decisions'][number]>();
  const monitors = new Map<string, string | undefined>();
  let writer: string | undefined;
  let decided: string | undefined;
  for (const event of events) {
    if (event.type === 'agent' && event.role === 'monitor') monitors.set(event.id, undefined);
    if (event.type === 'agent-step' && event.event.type === 'reply') {
      // A monitor works beside any run, and what it writes is in the draft only once it is taken.
      if (monitors.has(event.id)) monitors.set(event.id, event.event.model);
      else writer = event.event.model;
    }
    if (event.type === 'reply' || event.type === 'taken') writer = event.model;
    if (event.type === 'offer-closed' && event.answer === 'taken') writer = monitors.get(event.id);
    if (event.type === 'run-end') writer = undefined;
    // A decision is followed by the change that it leaves, which is no model's doing.
    if (event.type === 'change' && writer && !event.followsWorkspace && event.path !== decided)
      authors.set(event.path, writer);
    if (event.type !== 'change') decided = event.type === 'decision' ? event.path : undefined;
    if (event.type !== 'decision') continue;

    const id = `${event.batch} ${event.path}`;
    const model = authors.get(event.path);
    const [step] = event.steps;
    if (event.decision === 'undo') decisions.delete(id);
    else if (model && step && event.decision !== 'try') {
      const hunks = step.before.hunks.length - step.after.hunks.length;
      decisions.set(id, { id, at: event.at, model, isAccepted: ['accept', 'keep'].includes(event.decision), hunks });
    }
  }
  return [...decisions.values()];
}

function comparisonsIn(events: LoggedEvent[]): SessionStats['comparisons'] {
  const choices = events.filter((event) => event.type === 'taken');
  const answers = events.filter((event) => event.type === 'suggestion');
  return events
    .filter((event) => event.type === 'comparison')
    .map(({ id, at, task, attempts, winner, review }) => {
      const taken = choices.findLast(({ comparison }) => comparison === id);
      const status = answers.findLast(({ comparison }) => comparison === id)?.answer ?? 'open';
      return {
        id,
        at,
        task,
        winner,
        attempts: attempts.map((attempt) =>
          attemptSchema.parse({
            ...attempt,
            result: resultOfAttempt(attempt),
            canWin: canWin(attempt),
            lines: attempt.addedLines + attempt.removedLines,
          }),
        ),
        usersChoice: taken?.isUsersChoice && taken.id,
        suggestion: review?.suggestion === undefined ? undefined : { text: review.suggestion, status },
      };
    });
}

function lessonsIn(events: LoggedEvent[]): SessionStats['lessons'] {
  const answers = new Map(events.flatMap((event) => (event.type === 'lesson' ? [[event.id, event] as const] : [])));
  return events
    .filter((event) => event.type === 'lessons-proposed')
    .flatMap(({ at, lessons }) =>
      lessons.map(({ id, problem, text }) => ({
        id,
        at,
        problem,
        text: answers.get(id)?.text ?? text,
        answer: answers.get(id)?.answer,
      })),
    );
}
