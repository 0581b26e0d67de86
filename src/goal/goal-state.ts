import goalPrompt from '../../prompts/compaction/goal.md';
import { beginsTask, type Goal, type GoalStatus, type RecordedEvent } from '../protocol/events/events.js';
import { fill } from '../text/template.js';

const IMPASSE = /^[#*_>\s]*blocked[*_ ]*[:：][*_]*\s*([^]+)/i;

/** The session's latest goal and its repair rounds, as a fold over the event log. */
export class GoalState {
  goal: Goal | undefined;
  /** 'active' from its start to its end. 'open' if it ended short of being achieved, and no task has come since. */
  standing: 'active' | 'open' | 'closed' = 'closed';
  attempts = 0;
  /** The rounds that a check has judged. One that was cut short is not held against a goal that is resumed. */
  checkedAttempts = 0;
  /** What the latest of those set out to mend. */
  lastAttempt: { failing?: string[]; content?: string } | undefined;
  /** How the goal last ended. */
  ending: GoalStatus | undefined;
  /** What the model has been sent back for in this task. */
  readonly sentBackFor = new Set<'failure' | 'findings'>();
  /** The user has sent a qualified goal back, and the model has not yet heard why. */
  isReturned = false;
  /** Why the goal cannot be reached honestly, if the model's last answer says so. */
  impasse: string | undefined;
  private uncheckedAttempt: GoalState['lastAttempt'];

  get active(): Goal | undefined {
    return this.standing === 'active' ? this.goal : undefined;
  }

  apply(event: RecordedEvent): void {
    if (beginsTask(event)) this.sentBackFor.clear();
    if (event.type === 'goal-start') this.start(event);
    if (event.type === 'reply') this.impasse = event.calls.length === 0 ? impasseIn(event.text) : undefined;
    if (event.type === 'attempt') [this.attempts, this.uncheckedAttempt] = [event.attempt, event];
    if (
      this.active &&
      (event.type === 'verdict' ||
        (event.type === 'check' &&
          event.end.kind !== 'stopped' &&
          !['baseline', 'stand-ins'].includes(event.scope ?? '')))
    )
      [this.checkedAttempts, this.lastAttempt] = [this.attempts, this.uncheckedAttempt];
    if (event.type === 'sent-back') {
      this.sentBackFor.add(event.reason);
      this.isReturned = false;
    }
    if (event.type === 'goal-end') {
      this.ending = event.status;
      this.standing = event.status === 'achieved' ? 'closed' : 'open';
    }
    if (event.type === 'goal-end' || beginsTask(event)) this.impasse = undefined;
    // A process that was killed, or a rewind, leaves a goal without its end.
    if (event.type === 'run-start' && this.active) this.standing = 'open';
    if (event.type === 'task') this.standing = 'closed';
  }

  /** What the model must still know after a compaction. */
  reminders(): string[] {
    const { active } = this;
    return active && active.origin !== 'plan' ? [fill(goalPrompt, { text: active.text, command: active.command })] : [];
  }

  reset(): void {
    this.forgetGoal();
    this.sentBackFor.clear();
    this.impasse = undefined;
  }

  private start(event: Goal & { resumed: boolean }): void {
    const { text, command, maxAttempts, timeoutMs, origin, allowsOldFailures, isOffline, leavesOut, resumed } = event;
    if (!resumed) this.forgetGoal();
    this.isReturned = this.ending === 'qualified';
    this.ending = undefined;
    this.goal = { text, command, maxAttempts, timeoutMs, origin, allowsOldFailures, isOffline, leavesOut };
    [this.standing, this.attempts] = ['active', this.checkedAttempts];
  }

  private forgetGoal(): void {
    this.goal = this.lastAttempt = this.uncheckedAttempt = this.ending = undefined;
    this.isReturned = false;
    [this.standing, this.attempts, this.checkedAttempts] = ['closed', 0, 0];
  }
}

function impasseIn(answer: string): string | undefined {
  const reason = IMPASSE.exec(answer)?.[1]?.trim();
  return reason && !/^(none|nothing|no)\W*$/im.test(reason.split('\n', 1)[0] ?? '') ? reason : undefined;
}
