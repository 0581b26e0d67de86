import type { SessionEvent } from '../events/events.js';
import type { AnswerEvidence, NeededHunks } from '../events/verdicts.js';

/** What the latest work has come to. Whether its verdict is stale depends on the files, so `lastVerdict` tells that. */
export interface ResultState {
  /** What the check did on the draft, until its verdict is given. */
  readonly firstResult?: { passed: boolean; summary: string } | undefined;
  readonly neededHunks?: NeededHunks | undefined;
  /** Whether another task has begun, a run was stopped or the goal was abandoned since the latest verdict. */
  readonly isVerdictPast: boolean;
  /** The reply or verdict that the user can rate. It `isAnswer` if it is words alone. */
  readonly rateable?: { seq: number; isAnswer: boolean; evidence?: AnswerEvidence } | undefined;
  readonly runStart: number;
  readonly hasRunChangedFiles: boolean;
}

export const NO_RESULT: ResultState = { isVerdictPast: false, runStart: 0, hasRunChangedFiles: false };

export function reduceResult(result: ResultState, event: SessionEvent): ResultState {
  const { rateable } = result;
  switch (event.type) {
    case 'run-start':
      return { ...result, runStart: event.seq, hasRunChangedFiles: false };
    case 'change':
      return { ...result, hasRunChangedFiles: true };
    case 'task':
      return { ...result, rateable: undefined, isVerdictPast: true };
    case 'goal-left':
      return { ...result, isVerdictPast: true };
    case 'goal-start':
      return event.origin ? result : { ...result, rateable: undefined };
    case 'experiment-start':
      return { ...result, rateable: undefined };
    case 'reply':
      if (!event.text.trim() || event.calls.length > 0 || event.cut) return result;
      return { ...result, rateable: { seq: event.seq, isAnswer: !result.hasRunChangedFiles } };
    case 'answer-verdict':
      return rateable?.seq === event.reply
        ? { ...result, rateable: { ...rateable, evidence: event.evidence } }
        : result;
    case 'first-result':
      return { ...result, firstResult: { passed: event.passed, summary: event.summary } };
    case 'run-end':
      return { ...result, firstResult: undefined, isVerdictPast: result.isVerdictPast || event.status === 'aborted' };
    case 'request':
    case 'run-lost':
      return { ...result, firstResult: undefined };
    case 'verdict': {
      // A verdict is rated through the reply that ended the work, if its run has one.
      const seq = rateable && rateable.seq > result.runStart ? rateable.seq : event.seq;
      const cleared = { firstResult: undefined, neededHunks: undefined, isVerdictPast: false };
      return { ...result, ...cleared, rateable: { seq, isAnswer: false } };
    }
    case 'need':
      return { ...result, neededHunks: event };
    default:
      return result;
  }
}
