// Takes up a session's latest task or goal as what it was, for a host that reports one result for it.
import { Refusal } from '../base/errors.js';
import type { GoalResult } from '../goal/runs.js';
import type { CommandOf } from '../protocol/commands.js';
import type { LoggedEvent } from '../protocol/events/events.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { RunResult } from '../runtime/runner.js';
import type { Verifier } from '../verify/verifier.js';
import type { Dispatcher } from './types.js';

/** Throws at once if there is nothing to resume. */
export function resume(
  { text, maxAttempts }: CommandOf<'resume'>,
  session: Dispatcher,
  { log, verifier }: AgentContext,
): Promise<RunResult | GoalResult> {
  const events = log.timeline.inForce();
  const start = latestStartIn(events);
  const isGoal = events[start]?.type === 'goal-start';
  const isFinished = start < 0 || hasFinished(events.slice(start), isGoal);
  const { waiting, unreported } = log.state.queue;
  if (isFinished && !text && !isGoal && waiting.length + unreported.length === 0)
    throw new Refusal('Its latest task is finished. Say what should be done next.');

  session.dispatch({ type: 'requeue' });
  if (isFinished && text) return session.dispatch({ type: 'task', text });
  const goOn = async (): Promise<RunResult | GoalResult> => {
    // The user may have mended the check by hand. Their words are then a new task, which 'continue' finds out.
    const mayBeMended = text !== undefined && (await verifier.latest())?.stale;
    if (text) session.dispatch({ type: 'steer', text });
    if (isGoal && !mayBeMended) return session.dispatch({ type: 'goal', maxAttempts });
    return asGoalIfOne(await session.dispatch({ type: 'continue', maxAttempts }), log.timeline.inForce(), verifier);
  };
  return goOn();
}

/** A run that went on with a goal of the user's has a goal's result. */
async function asGoalIfOne(
  result: RunResult,
  events: LoggedEvent[],
  verifier: Verifier,
): Promise<RunResult | GoalResult> {
  const end = events.findLast((event) => event.type === 'goal-end');
  if (!end || events[latestStartIn(events)]?.type !== 'goal-start') return result;
  const { status, message, attempts, impasse } = end;
  const { spending, unsent } = result;
  const isDecided = ['achieved', 'qualified', 'blocked'].includes(status);
  const outcome = isDecided
    ? { verdict: await verifier.latest(), impasse }
    : { cause: 'cause' in result ? result.cause : undefined };
  return { status, achieved: status === 'achieved', attempts, message, ...outcome, spending, unsent };
}

function latestStartIn(events: LoggedEvent[]): number {
  return events.findLastIndex((event) => event.type === 'task' || (event.type === 'goal-start' && !event.origin));
}

/** The last run that did some of the work decides. A run that only ran a check for the user finishes nothing. */
function hasFinished(events: LoggedEvent[], isGoal: boolean): boolean {
  if (isGoal) return events.findLast((event) => event.type === 'goal-end')?.status === 'achieved';
  const lastWork = Math.max(
    0,
    events.findLastIndex(({ type }) => type === 'request' || type === 'goal-start'),
  );
  return events.slice(lastWork).find((event) => event.type === 'run-end')?.status === 'done';
}
