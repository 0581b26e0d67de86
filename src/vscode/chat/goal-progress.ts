import type { CommandEnd, SessionEvent } from '../../store/events.js';

export interface GoalStanding {
  command: string;
  attempt: number;
  maxAttempts: number;
  /** 'outdated': it passed, but the draft has changed since. 'unwatched': it may have, while the window was closed. */
  phase: 'checking' | 'repairing' | 'passed' | 'outdated' | 'unwatched' | 'blocked' | 'interrupted';
  failure?: { end: CommandEnd; failing?: number | undefined };
}

/** Where a session's latest goal stands, as a fold over its events. */
export class GoalProgress {
  standing: GoalStanding | undefined;
  /** Whether the latest run was for the goal. */
  isLatestRun = false;
  /** When the latest check began. */
  checkedAt = 0;
  /** For each path that has had a change, the hash of what the draft holds there. */
  private readonly drafts = new Map<
    string,
    { content: string | undefined; type: string | undefined; isPending: boolean }
  >();
  private hasChangedSinceCheck = false;

  get vouchesForDraft(): boolean {
    return !this.hasChangedSinceCheck && (this.standing?.phase === 'passed' || this.standing?.phase === 'checking');
  }

  apply(event: SessionEvent): void {
    if (event.type === 'task') this.isLatestRun = false;
    if (event.type === 'check-start') [this.hasChangedSinceCheck, this.checkedAt] = [false, Date.parse(event.at)];
    if (event.type === 'change' && event.layer === 'draft') {
      // An accept moves hunks to the workspace and leaves the draft as it was checked. Any other change does not.
      const [earlier, { content, type }] = [this.drafts.get(event.path), { ...event.draft }];
      if (!earlier || earlier.content !== content || earlier.type !== type) this.hasChangedSinceCheck = true;
      this.drafts.set(event.path, { content, type, isPending: event.hunks.length > 0 });
    }
    if (event.type === 'goal-start') {
      this.isLatestRun = true;
      this.standing = { command: event.command, attempt: 0, maxAttempts: event.maxAttempts, phase: 'checking' };
    }
    this.standing &&= { ...this.standing, ...stepOf(event, this.standing) };
    this.outdate();
  }

  /** Takes the hash of what the workspace now holds at a path, and returns whether the check saw something else. */
  noticeUserEdit(path: string, content: string | undefined): boolean {
    const known = this.drafts.get(path);
    const heldChanges = content === undefined && [...this.drafts.keys()].some((other) => other.startsWith(`${path}/`));
    // An edit of a pending file reaches the draft as a change of its own.
    if (heldChanges || (known && (known.isPending || known.content === content))) return false;
    this.hasChangedSinceCheck = true;
    this.outdate();
    return true;
  }

  reset(): void {
    this.standing = undefined;
    this.isLatestRun = false;
    this.drafts.clear();
  }

  private outdate(): void {
    if (this.standing?.phase === 'passed' && this.hasChangedSinceCheck)
      this.standing = { ...this.standing, phase: 'outdated' };
  }
}

function stepOf(event: SessionEvent, { phase }: GoalStanding): Partial<GoalStanding> {
  switch (event.type) {
    case 'check-start':
      return { phase: 'checking' };
    case 'check':
      return event.passed ? { failure: undefined } : { failure: { end: event.end, failing: event.failing } };
    case 'request':
      return phase === 'checking' ? { phase: 'repairing' } : {};
    case 'attempt':
      return { phase: 'repairing', attempt: event.attempt };
    case 'goal-end':
      if (event.status === 'achieved') return { phase: 'passed' };
      return event.status === 'blocked' ? { phase: 'blocked', attempt: event.attempts } : {};
    case 'run-end':
      return phase === 'checking' || phase === 'repairing' ? { phase: 'interrupted' } : {};
    case 'session':
    case 'rewind':
      if (phase === 'passed') return { phase: 'unwatched' };
      return phase === 'checking' || phase === 'repairing' ? { phase: 'interrupted' } : {};
    default:
      return {};
  }
}
