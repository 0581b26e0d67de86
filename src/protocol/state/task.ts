import { beginsTask, type Goal, type Mode, type Phase, type SessionEvent } from '../events/events.js';
import type { Plan } from '../events/plan.js';
import type { Evidence } from '../events/verdicts.js';
import { asksForPlan } from '../mode/asks-for-plan.js';

/** What the session knows of its checks. It outlasts each task. */
interface KnownChecks {
  /** The checks that the user has been asked about, and whether they agreed. */
  readonly answers: ReadonlyMap<string, boolean>;
  /** The checks that the user has named or edited. */
  readonly users: readonly string[];
  /** What the user has run in place of a check that could not reach its tests. Later tasks use it. */
  readonly substitute?: string | undefined;
  /** The latest check that could not reach its tests, until it or a substitute does. */
  readonly unusable?: string | undefined;
}

/** The phase and the plan of the latest task. A goal of the user's has neither. */
export interface TaskState {
  /** The user's words, and the check that they named. */
  readonly request?: { text: string; check: string | undefined } | undefined;
  readonly phase?: Phase | undefined;
  /** The approved plan. A plan without steps is implicit: the first change stood for it. */
  readonly plan?: Plan | undefined;
  /** A plan that has no answer. It waits until its run ends, unless the session was closed or killed in that run. */
  readonly proposedPlan?: Plan | undefined;
  /** For a task of the user's in quick mode, how it came to that mode. */
  readonly quick?: 'inferred' | 'chosen' | undefined;
  /** The user has asked to see a plan, or has sent one back. */
  readonly isPlanWanted?: boolean;
  /** The user edited the plan, and the model has not replied since. */
  readonly isPlanUnread?: boolean;
  /** The task's check has given a result, so the task takes no further plan, which could name another check. */
  readonly isCheckFixed?: boolean;
  /** The plan's check was not allowed. */
  readonly isCheckDeclined?: boolean;
  /** The plan has no check because none was found. The work may yet bring one. */
  readonly lacksCheck?: boolean;
  readonly leavesOut?: Goal['leavesOut'];
  /** The plan's steps or the model's own, and how many the model says are done. */
  readonly checklist?: { steps: string[]; done: number } | undefined;
  /** The user has asked for a better answer, and for nothing else since. */
  readonly isRewording?: boolean;
  /** The user started the current run only to run a check. */
  readonly isVerifyRun?: boolean;
  readonly checks: KnownChecks;
}

export const NO_TASK: TaskState = { checks: { answers: new Map(), users: [] } };

export function needsPlan({ phase }: TaskState): boolean {
  return phase === 'discuss' || phase === 'plan';
}

/** Undefined if the mode is to be inferred. While a plan is in dispute, a question about it must not open the gate. */
export function modeOfNextTask({ phase }: TaskState, chosen: Mode | undefined): Mode | undefined {
  return chosen ?? (phase === 'plan' ? 'normal' : undefined);
}

/** The command that verifies the task. It is empty if there is none, and undefined if the task is not verified. */
export function checkOf(task: TaskState): string | undefined {
  return needsPlan(task) ? undefined : (task.request?.check ?? (task.plan && (task.plan.check ?? '')));
}

/** The goal that verifies the task, without its limits. */
export function goalOf(task: TaskState): Omit<Goal, 'maxAttempts' | 'timeoutMs'> | undefined {
  const command = checkOf(task);
  if (!task.request || command === undefined) return undefined;
  return { text: task.request.text, command, origin: 'plan', allowsOldFailures: true, leavesOut: task.leavesOut };
}

export function reduceTask(task: TaskState, event: SessionEvent): TaskState {
  switch (event.type) {
    case 'task': {
      const begun = begin(task, { text: event.message, check: event.check });
      const isPlanWanted = begun.isPlanWanted === true || event.via === 'plan';
      return { ...begun, isPlanWanted, checks: agreedOn(event.check, task.checks, true) };
    }
    case 'follow-up':
      if (event.mode && task.request) return begin(task, { text: event.message, check: undefined });
      return { ...task, isRewording: false };
    case 'steer':
      return { ...task, isRewording: false, isPlanWanted: task.isPlanWanted === true || asksForPlan(event.message) };
    case 'goal-start': {
      const known = beginsTask(event) ? { ...task.checks, unusable: undefined } : task.checks;
      const checks = agreedOn(event.command, known, !event.isOffline && !event.origin);
      if (!event.origin) return { checks };
      return { ...task, checks, isRewording: false, isVerifyRun: false, proposedPlan: undefined };
    }
    case 'improve':
      return { ...task, isRewording: true };
    case 'run-start':
      return { ...task, isVerifyRun: true };
    case 'request':
      return { ...task, isVerifyRun: false, proposedPlan: undefined };
    case 'run-end':
      if (event.isInterrupted) return task;
      // A rewording that was cut short can still be continued.
      return { ...task, proposedPlan: undefined, isRewording: task.isRewording && event.status !== 'done' };
    case 'phase': {
      const quick = event.quick !== undefined || event.phase === 'discuss' ? event.quick : task.quick;
      return { ...task, phase: event.phase, quick };
    }
    case 'checklist':
      return { ...task, checklist: { steps: event.steps, done: event.done } };
    case 'reply':
      return task.isPlanUnread ? { ...task, isPlanUnread: false } : task;
    case 'plan-proposed':
      return { ...task, proposedPlan: { steps: event.steps, check: event.check } };
    case 'plan':
      return { ...task, ...afterPlan(task, event), proposedPlan: undefined };
    case 'verdict': {
      const hasResult = task.plan !== undefined && !['not-run', 'unchecked'].includes(event.evidence.outcome);
      return { ...task, isCheckFixed: hasResult || task.isCheckFixed, checks: afterVerdict(task, event.evidence) };
    }
    default:
      return task;
  }
}

function begin({ phase, checks, isVerifyRun }: TaskState, request: NonNullable<TaskState['request']>): TaskState {
  // While a plan is in dispute, a question about it must not open the gate.
  return { request, checks, isVerifyRun, isPlanWanted: phase === 'plan' || asksForPlan(request.text) };
}

function afterPlan(task: TaskState, event: Extract<SessionEvent, { type: 'plan' }>): Partial<TaskState> {
  if (event.answer === 'sent-back') return { plan: undefined, isPlanWanted: true };
  const { steps, check, declinedCheck, isUsersCheck } = event;
  const answers = declinedCheck ? new Map(task.checks.answers).set(declinedCheck, false) : task.checks.answers;
  return {
    plan: { steps, check },
    isPlanUnread: event.isEdited ?? false,
    isCheckDeclined: declinedCheck !== undefined,
    lacksCheck: !check && declinedCheck === undefined && !isUsersCheck,
    leavesOut: event.leavesOut,
    checklist: event.isImplicit ? task.checklist : { steps, done: 0 },
    checks: agreedOn(check, { ...task.checks, answers }, isUsersCheck),
  };
}

function afterVerdict({ checks, isVerifyRun }: TaskState, { command, outcome, isOffline }: Evidence): KnownChecks {
  if (outcome === 'not-run') return { ...checks, unusable: command };
  if (command === checks.unusable) return { ...checks, unusable: undefined };
  if (!command || checks.unusable === undefined || !isVerifyRun) return checks;
  return agreedOn(command, { ...checks, substitute: command, unusable: undefined }, !isOffline);
}

function agreedOn(check: string | undefined, checks: KnownChecks, isUsers = false): KnownChecks {
  if (!check) return checks;
  const users = isUsers && !checks.users.includes(check) ? [...checks.users, check] : checks.users;
  return { ...checks, users, answers: new Map(checks.answers).set(check, true) };
}
