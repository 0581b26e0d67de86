import { Refusal } from '../base/errors.js';
import type { LoggedEvent, SessionEvent } from '../protocol/events/events.js';
import { Timeline } from '../protocol/timeline.js';
import type { AgentSession, GoalResult, RunResult } from '../session/types.js';
import { WaitingMessages } from './waiting-messages.js';

/** Follows a session's events, to take up its latest task or goal as what it was. */
export class Thread {
  readonly waiting = new WaitingMessages();
  private readonly timeline = new Timeline();

  apply(event: SessionEvent): void {
    if (!('seq' in event)) return;
    this.timeline.append(event);
    this.waiting.apply(event);
  }

  /** `words` steer work that is unfinished, and after any other are a new task. */
  takeUp(
    session: AgentSession,
    words: string | undefined,
    maxAttempts?: number,
  ): () => Promise<RunResult | GoalResult> {
    const events = this.timeline.inForce();
    const start = latestStartIn(events);
    const isGoal = events[start]?.type === 'goal-start';
    const isFinished = start < 0 || hasFinished(events.slice(start), isGoal);
    if (isFinished && words) return () => session.run(words);
    if (isFinished && !isGoal && this.waiting.all.length === 0)
      throw new Refusal('Its latest task is finished. Say what should be done next.');
    return async () => {
      // The user may have mended it by hand. Their words are then a new task, which `goOn` finds out.
      const mayBeMended = words !== undefined && (await session.lastVerdict())?.stale;
      if (words) session.injectSteer(words);
      if (isGoal && !mayBeMended) return session.goal(undefined, { maxAttempts });
      return this.asGoalIfOne(await session.goOn({ maxAttempts }), session);
    };
  }

  /** A run that went on with a goal of the user's has a goal's result. */
  private async asGoalIfOne(result: RunResult, session: AgentSession): Promise<RunResult | GoalResult> {
    const events = this.timeline.inForce();
    const end = events.findLast((event) => event.type === 'goal-end');
    if (!end || events[latestStartIn(events)]?.type !== 'goal-start') return result;
    const { status, message, attempts, impasse } = end;
    const { spending, unsent } = result;
    const isDecided = ['achieved', 'qualified', 'blocked'].includes(status);
    const outcome = isDecided
      ? { verdict: await session.lastVerdict(), impasse }
      : { cause: 'cause' in result ? result.cause : undefined };
    return { status, achieved: status === 'achieved', attempts, message, ...outcome, spending, unsent };
  }
}

function latestStartIn(events: LoggedEvent[]): number {
  return events.findLastIndex((event) => event.type === 'task' || (event.type === 'goal-start' && !event.origin));
}

/** By the last run that did some of the work. One that only ran a check for the user finishes nothing. */
function hasFinished(events: LoggedEvent[], isGoal: boolean): boolean {
  if (isGoal) return events.findLast((event) => event.type === 'goal-end')?.status === 'achieved';
  const lastWork = Math.max(
    0,
    events.findLastIndex(({ type }) => type === 'request' || type === 'goal-start'),
  );
  return events.slice(lastWork).find((event) => event.type === 'run-end')?.status === 'done';
}
