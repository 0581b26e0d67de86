import approvedPrompt from '../../prompts/modes/approved.md';
import checkPrompt from '../../prompts/modes/check.md';
import rewordingPrompt from '../../prompts/modes/rewording.md';
import { beginsTask, type Goal, type Phase, type Plan, type RecordedEvent } from '../protocol/events/events.js';
import type { Evidence } from '../protocol/events/verdicts.js';
import { fill } from '../text/template.js';
import { asksForPlan } from './mode/asks-for-plan.js';

/** The phase of the latest task and its gates, as a fold over the event log. A goal of the user's has neither. */
export class Workflow {
  phase: Phase | undefined;
  task: { text: string; check: string | undefined } | undefined;
  /** Set once it is approved. One without steps is implicit: the first change stood for it. */
  plan: Plan | undefined;
  /** For a task of the user's in quick mode, how it came to be. */
  quick: 'inferred' | 'chosen' | undefined;
  /** The user has asked to see a plan, or has sent one back. */
  isPlanWanted = false;
  /** The task's check has given a result, so it takes no further plan, which could name another. */
  isCheckFixed = false;
  /** The plan's check was not allowed. */
  isCheckDeclined = false;
  /** The plan has no check because none was found. The work may yet bring one. */
  lacksCheck = false;
  /** The plan's steps or the model's own, and how many it says are done. */
  checklist: { steps: string[]; done: number } | undefined;
  /** Whether the reply whose calls are running asks the user a question. */
  hasOpenQuestion = false;
  /** The checks that the user has been asked about in this session, and whether they agreed. */
  readonly checks = new Map<string, boolean>();
  /** Those that the user has named or edited. */
  readonly usersChecks = new Set<string>();
  /** What the user has run in place of a check that could not reach its tests. Later tasks use it. */
  substitute: string | undefined;
  /** The latest check that could not reach its tests, until it or a substitute does. */
  private unusableCheck: string | undefined;
  private leavesOut: string | undefined;
  /** The run is one that the user started only to run a check. */
  private isVerifyRun = false;
  /** Calls that came with a plan were not made for the user's version of it. */
  private isPlanUnread = false;
  /** The user has asked for a better answer, and for nothing else since. */
  private isRewording = false;

  get needsPlan(): boolean {
    return this.phase === 'discuss' || this.phase === 'plan';
  }

  /** A task that turns out larger than its first change can still be given a plan. */
  get takesPlan(): boolean {
    return (
      this.needsPlan || (this.plan?.steps.length === 0 && !this.quick && this.phase === 'execute' && !this.isCheckFixed)
    );
  }

  /** The command that verifies the task. It is empty if there is none, and undefined if the task is not verified. */
  get check(): string | undefined {
    return this.needsPlan ? undefined : (this.task?.check ?? (this.plan && (this.plan.check ?? '')));
  }

  /** The goal that verifies the task, without its limits. */
  get goal(): Omit<Goal, 'maxAttempts' | 'timeoutMs'> | undefined {
    const { task, check: command } = this;
    if (!task || command === undefined) return undefined;
    return { text: task.text, command, origin: 'plan', allowsOldFailures: true, leavesOut: this.leavesOut };
  }

  apply(event: RecordedEvent): void {
    if (['improve', 'task', 'steer', 'follow-up', 'goal-start'].includes(event.type))
      this.isRewording = event.type === 'improve';
    if (['run-start', 'request', 'goal-start'].includes(event.type)) this.isVerifyRun = event.type === 'run-start';
    switch (event.type) {
      case 'task':
        this.begin({ text: event.message, check: event.check });
        this.isPlanWanted ||= event.via === 'plan';
        return this.agreeOn(event.check, true);
      case 'follow-up':
        if (event.mode && this.task) this.begin({ text: event.message, check: undefined });
        return;
      case 'verdict':
        this.noteSubstitute(event.evidence);
        this.isCheckFixed ||= this.plan !== undefined && !['not-run', 'unchecked'].includes(event.evidence.outcome);
        return;
      case 'steer':
        this.isPlanWanted ||= asksForPlan(event.message);
        return;
      case 'goal-start':
        if (!event.origin) this.begin(undefined);
        if (beginsTask(event)) this.unusableCheck = undefined;
        return this.agreeOn(event.command, !event.isOffline && !event.origin);
      case 'run-end':
        // One that was cut short can still be taken up.
        if (event.status === 'done') this.isRewording = false;
        return;
      case 'phase':
        this.phase = event.phase;
        if (event.quick !== undefined || event.phase === 'discuss') this.quick = event.quick;
        return;
      case 'checklist':
        this.checklist = { steps: event.steps, done: event.done };
        return;
      case 'reply':
        [this.hasOpenQuestion, this.isPlanUnread] = [event.calls.some(({ name }) => name === 'ask'), false];
        return;
      case 'plan':
        if (event.answer === 'sent-back') {
          this.plan = undefined;
          this.isPlanWanted = true;
          return;
        }
        this.isCheckDeclined = event.declinedCheck !== undefined;
        this.lacksCheck = !event.check && !this.isCheckDeclined && !event.isUsersCheck;
        this.leavesOut = event.leavesOut;
        if (event.declinedCheck) this.checks.set(event.declinedCheck, false);
        [this.plan, this.isPlanUnread] = [{ steps: event.steps, check: event.check }, event.isEdited ?? false];
        if (!event.isImplicit) this.checklist = { steps: event.steps, done: 0 };
        return this.agreeOn(event.check, event.isUsersCheck);
      default:
        return;
    }
  }

  reset(): void {
    this.begin(undefined);
    this.isRewording = false;
    this.checks.clear();
    this.usersChecks.clear();
    this.substitute = this.unusableCheck = undefined;
  }

  /** Why no call may act now, whatever the plan, if that is so. */
  hold(): string | undefined {
    if (this.isRewording) return rewordingPrompt.trim();
    if (this.isPlanUnread)
      return 'The user edited the plan. Read their version, and make this call again if it still fits.';
    return undefined;
  }

  /** What the model must still know after a compaction. */
  reminders(): string[] {
    return this.plan?.steps.length && this.phase !== 'done' ? [describePlan(this.plan)] : [];
  }

  private noteSubstitute({ command, outcome, isOffline }: Evidence): void {
    if (outcome === 'not-run') this.unusableCheck = command;
    else if (command === this.unusableCheck) this.unusableCheck = undefined;
    else if (command && this.unusableCheck !== undefined && this.isVerifyRun) {
      this.substitute = command;
      this.unusableCheck = undefined;
      this.agreeOn(command, !isOffline);
    }
  }

  private agreeOn(check: string | undefined, isUsers = false): void {
    if (check) this.checks.set(check, true);
    if (check && isUsers) this.usersChecks.add(check);
  }

  private begin(task: Workflow['task']): void {
    // While a plan is in dispute, a question about it must not open the way.
    this.isPlanWanted = task !== undefined && (this.phase === 'plan' || asksForPlan(task.text));
    this.quick = this.leavesOut = undefined;
    this.isCheckDeclined = this.isCheckFixed = this.lacksCheck = false;
    [this.task, this.phase, this.plan, this.isPlanUnread] = [task, undefined, undefined, false];
    [this.checklist, this.hasOpenQuestion] = [undefined, false];
  }
}

export function describePlan({ steps, check }: Plan): string {
  const list = steps.map((step, index) => `${index + 1}. ${step}`).join('\n');
  return fill(approvedPrompt, { steps: list, check: check ? fill(checkPrompt, { command: check }) : '' }).trim();
}
