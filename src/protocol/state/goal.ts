import { beginsTask, type CommandEnd, type Goal, type GoalStatus, type SessionEvent } from '../events/events.js';

type RepairAttempt = Pick<Extract<SessionEvent, { type: 'attempt' }>, 'failing' | 'content'>;

/** The session's latest goal and its repair attempts. The check of a task is a goal too, with the origin 'plan'. */
export interface GoalState {
  readonly goal?: Goal | undefined;
  /** 'active' from its start to its end. 'open' if it ended without being achieved, and no task has come since. */
  readonly status: 'active' | 'open' | 'closed';
  /** What the user is shown. Once the goal is 'decided', its verdict says the rest. */
  readonly step: 'checking' | 'repairing' | 'interrupted' | 'decided';
  /** How the latest run of the check failed. */
  readonly failure?: { end: CommandEnd; failing?: number | undefined } | undefined;
  /** How the goal last ended. */
  readonly ending?: GoalStatus | undefined;
  /** The goal is out of attempts, so the user's next message is for it. */
  readonly isBlocked: boolean;
  readonly attempts: number;
  /** The attempts that a check has judged. An attempt that was cut short is not held against a resumed goal. */
  readonly checkedAttempts: number;
  readonly latestAttempt?: RepairAttempt | undefined;
  readonly lastCheckedAttempt?: RepairAttempt | undefined;
  /** What the model has been sent back for in this task. */
  readonly sentBackFor: readonly ('failure' | 'findings')[];
  /** The user has sent a qualified goal back, and the model has not yet heard why. */
  readonly isReturned: boolean;
  /** Why the goal cannot be reached honestly, if the model's last answer says so. */
  readonly impasse?: string | undefined;
  /** The goal is a task's check that did not run, which its verdict says. */
  readonly isUncheckedTask: boolean;
}

export const NO_GOAL: GoalState = {
  status: 'closed',
  step: 'decided',
  isBlocked: false,
  attempts: 0,
  checkedAttempts: 0,
  sentBackFor: [],
  isReturned: false,
  isUncheckedTask: false,
};

const IMPASSE = /^[#*_>\s]*blocked[*_ ]*[:：][*_]*\s*([^]+)/i;

export function activeGoal({ status, goal }: GoalState): Goal | undefined {
  return status === 'active' ? goal : undefined;
}

export function reduceGoal(earlier: GoalState, event: SessionEvent): GoalState {
  const state = 'seq' in event && beginsTask(event) ? { ...earlier, sentBackFor: [], impasse: undefined } : earlier;
  const isUnderWay = state.step === 'checking' || state.step === 'repairing';
  const changes = [changeTo(state, event), isUnderWay ? stepAfter(state, event) : undefined];
  return changes.some(Boolean) ? { ...state, ...changes[0], ...changes[1] } : state;
}

function changeTo(state: GoalState, event: SessionEvent): Partial<GoalState> | undefined {
  const isActive = state.status === 'active';
  switch (event.type) {
    case 'goal-start':
      return started(state, event);
    case 'reply':
      return { impasse: event.calls.length === 0 ? impasseIn(event.text) : undefined };
    case 'attempt':
      return { attempts: event.attempt, latestAttempt: event };
    case 'check':
      if (event.end.kind === 'stopped' || event.scope === 'baseline' || event.scope === 'stand-ins') return undefined;
      return isActive ? checked(state) : undefined;
    case 'verdict': {
      const { command, outcome, hunks } = event.evidence;
      const isMended = outcome === 'passed' && !hunks && command === state.goal?.command;
      const isUncheckedTask = state.goal?.origin === 'plan' && outcome === 'not-run';
      return { ...(isActive && checked(state)), isUncheckedTask, isBlocked: state.isBlocked && !isMended };
    }
    case 'sent-back':
      return { sentBackFor: [...state.sentBackFor, event.reason], isReturned: false };
    case 'goal-end': {
      const { status: ending } = event;
      const status = ending === 'achieved' ? 'closed' : 'open';
      return { status, ending, isBlocked: ending === 'blocked', impasse: undefined };
    }
    case 'goal-left':
      return { isBlocked: false };
    // A process that was killed, or a rewind, leaves a goal without its end.
    case 'run-start':
      return isActive ? { status: 'open' } : undefined;
    case 'task':
      return { status: 'closed', isBlocked: false };
    default:
      return undefined;
  }
}

function started(state: GoalState, event: Goal & { resumed: boolean }): Partial<GoalState> {
  const { text, command, maxAttempts, timeoutMs, origin, allowsOldFailures, isOffline, leavesOut, resumed } = event;
  const { checkedAttempts, latestAttempt, lastCheckedAttempt, ending } = resumed ? state : NO_GOAL;
  return {
    goal: { text, command, maxAttempts, timeoutMs, origin, allowsOldFailures, isOffline, leavesOut },
    status: 'active',
    step: origin === 'model' ? 'repairing' : 'checking',
    failure: undefined,
    ending: undefined,
    isBlocked: false,
    attempts: checkedAttempts,
    checkedAttempts,
    // An attempt that was cut short says nothing of what the model would have changed.
    latestAttempt: latestAttempt === lastCheckedAttempt ? latestAttempt : undefined,
    lastCheckedAttempt,
    isReturned: ending === 'qualified',
    isUncheckedTask: false,
  };
}

function checked({ attempts, latestAttempt }: GoalState): Partial<GoalState> {
  return { checkedAttempts: attempts, lastCheckedAttempt: latestAttempt };
}

function stepAfter({ isUncheckedTask }: GoalState, event: SessionEvent): Partial<GoalState> | undefined {
  switch (event.type) {
    case 'check-start':
      return { step: 'checking' };
    case 'check':
      if (event.scope && event.scope !== 'failing' && event.scope !== 'again') return undefined;
      return { failure: event.passed ? undefined : { end: event.end, failing: event.failing } };
    case 'request':
    case 'attempt':
      return { step: 'repairing' };
    case 'goal-end':
      return isUncheckedTask || ['achieved', 'qualified', 'blocked'].includes(event.status) ? { step: 'decided' } : {};
    case 'run-end':
    case 'run-lost':
    case 'session':
    case 'rewind':
      return { step: 'interrupted' };
    default:
      return undefined;
  }
}

function impasseIn(answer: string): string | undefined {
  const reason = IMPASSE.exec(answer)?.[1]?.trim();
  return reason && !/^(none|nothing|no)\W*$/im.test(reason.split('\n', 1)[0] ?? '') ? reason : undefined;
}
