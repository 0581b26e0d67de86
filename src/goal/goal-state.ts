import goalPrompt from '../../prompts/compaction/goal.md';
import type { RecordedEvent } from '../store/events.js';
import { fill } from '../store/template.js';

export interface Goal {
  text: string;
  /** The check. It is fixed for the goal's life. */
  command: string;
  maxAttempts: number;
  timeoutMs: number;
}

/** The session's latest goal and its repair rounds, as a fold over the event log. */
export class GoalState {
  goal: Goal | undefined;
  attempts = 0;
  /** The rounds that a check has judged. One that was cut short is not held against a goal that is resumed. */
  checkedAttempts = 0;
  private isReached = false;

  apply(event: RecordedEvent): void {
    if (event.type === 'goal-start' || event.type === 'goal-end')
      this.isReached = 'status' in event && event.status === 'achieved';
    if (event.type === 'attempt') this.attempts = event.attempt;
    if (event.type === 'check') this.checkedAttempts = this.attempts;
    if (event.type !== 'goal-start') return;
    const { text, command, maxAttempts, timeoutMs } = event;
    this.goal = { text, command, maxAttempts, timeoutMs };
    this.attempts = this.checkedAttempts = event.resumed ? this.checkedAttempts : 0;
  }

  /** What the model must still know after a compaction. */
  reminders(): string[] {
    return this.goal && !this.isReached ? [fill(goalPrompt, { ...this.goal })] : [];
  }

  reset(): void {
    this.goal = undefined;
    this.attempts = this.checkedAttempts = 0;
  }
}
