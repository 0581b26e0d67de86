import type { CommandEnd, SessionEvent } from '../events/events.js';

export interface GoalStanding {
  text: string;
  command: string;
  attempt: number;
  maxAttempts: number;
  /** Once it is 'decided', its verdict says the rest. 'passed' is for a goal from before there were verdicts. */
  phase: 'checking' | 'repairing' | 'interrupted' | 'decided' | 'passed';
  failure?: { end: CommandEnd; failing?: number | undefined };
}

/** Where a session's latest goal stands, as a fold over its events. */
export class GoalProgress {
  standing: GoalStanding | undefined;
  /** Whether the goal is out of attempts, so that the user's next words are for it. */
  isBlocked = false;
  private hasVerdict = false;
  private isTask = false;
  /** The check of a task did not run, which its verdict says. */
  private isUncheckedTask = false;

  apply(event: SessionEvent): void {
    if (event.type === 'verdict') {
      const { command, outcome, hunks } = event.evidence;
      this.hasVerdict = true;
      this.isUncheckedTask = this.isTask && outcome === 'not-run';
      if (outcome === 'passed' && !hunks && command === this.standing?.command) this.isBlocked = false;
    }
    if (event.type === 'task' || event.type === 'goal-left') this.isBlocked = false;
    if (event.type === 'goal-end') this.isBlocked = event.status === 'blocked';
    if (event.type === 'goal-start') {
      const { text, command, maxAttempts, origin } = event;
      this.standing = { text, command, attempt: 0, maxAttempts, phase: origin === 'model' ? 'repairing' : 'checking' };
      this.hasVerdict = this.isBlocked = this.isUncheckedTask = false;
      this.isTask = origin === 'plan';
    }
    const { standing } = this;
    if (standing?.phase === 'checking' || standing?.phase === 'repairing')
      this.standing = { ...standing, ...this.stepOf(event) };
  }

  reset(): void {
    [this.standing, this.isBlocked] = [undefined, false];
  }

  private stepOf(event: SessionEvent): Partial<GoalStanding> {
    switch (event.type) {
      case 'check-start':
        return { phase: 'checking' };
      case 'check':
        if (event.scope && event.scope !== 'failing' && event.scope !== 'again') return {};
        return { failure: event.passed ? undefined : { end: event.end, failing: event.failing } };
      case 'request':
        return { phase: 'repairing' };
      case 'attempt':
        return { phase: 'repairing', attempt: event.attempt };
      case 'goal-end':
        if (this.isUncheckedTask) return { phase: 'decided' };
        if (!['achieved', 'qualified', 'blocked'].includes(event.status)) return {};
        return { phase: this.hasVerdict ? 'decided' : event.status === 'achieved' ? 'passed' : 'interrupted' };
      case 'run-end':
      case 'session':
      case 'rewind':
        return { phase: 'interrupted' };
      default:
        return {};
    }
  }
}
