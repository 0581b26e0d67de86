import type { CommandEnd, SessionEvent } from '../../store/events.js';

export interface GoalStanding {
  command: string;
  attempt: number;
  maxAttempts: number;
  /** 'outdated': it passed, but the draft has changed since. */
  phase: 'checking' | 'repairing' | 'passed' | 'outdated' | 'blocked' | 'interrupted';
  failure?: { end: CommandEnd; failing?: number | undefined };
}

/** Where a session's latest goal stands, as a fold over its events. */
export class GoalProgress {
  standing: GoalStanding | undefined;
  /** Whether the latest run was for the goal. */
  isLatestRun = false;
  /** What the draft holds at each path that has had a change. */
  private readonly drafts = new Map<string, string>();
  private hasChangedSinceCheck = false;

  apply(event: SessionEvent): void {
    if (event.type === 'task') this.isLatestRun = false;
    if (event.type === 'change') this.notice(event.path, JSON.stringify(event.draft ?? null));
    if (event.type === 'check-start') this.hasChangedSinceCheck = false;
    if (event.type === 'goal-start') {
      this.isLatestRun = true;
      this.standing = { command: event.command, attempt: 0, maxAttempts: event.maxAttempts, phase: 'checking' };
    }
    this.standing &&= { ...this.standing, ...stepOf(event, this.standing) };
    if (this.standing?.phase === 'passed' && this.hasChangedSinceCheck) this.standing.phase = 'outdated';
  }

  /** An accept moves hunks to the workspace and leaves the draft as it was checked. Any other change does not. */
  private notice(path: string, draft: string): void {
    if (this.drafts.get(path) !== draft) this.hasChangedSinceCheck = true;
    this.drafts.set(path, draft);
  }
}

function stepOf(event: SessionEvent, { phase }: GoalStanding): Partial<GoalStanding> {
  switch (event.type) {
    case 'check-start':
      return { phase: 'checking' };
    case 'check':
      return { phase: 'repairing', failure: event.passed ? undefined : { end: event.end, failing: event.failing } };
    case 'attempt':
      return { attempt: event.attempt };
    case 'goal-end':
      if (event.status === 'achieved') return { phase: 'passed' };
      return event.status === 'blocked' ? { phase: 'blocked', attempt: event.attempts } : {};
    case 'run-end':
      return phase === 'checking' || phase === 'repairing' ? { phase: 'interrupted' } : {};
    default:
      return {};
  }
}
