import type { RecordedEvent, ToolCall } from '../protocol/events/events.js';

/** The calls that a steer kept from starting, by number, as a fold over the event log. A new task drops them. */
export class HeldCalls {
  private readonly calls = new Map<number, ToolCall>();
  private latest: ToolCall[] = [];
  private count = 0;

  /** The number that the next call to be held will get. */
  get nextNumber(): number {
    return this.count + 1;
  }

  apply(event: RecordedEvent): void {
    if (event.type === 'task' || (event.type === 'goal-start' && !event.resumed && !event.origin)) this.calls.clear();
    if (event.type === 'reply') this.latest = event.calls;
    if (event.type !== 'tool-result') return;
    const call = this.latest.find(({ id }) => id === event.callId);
    if (event.status === 'held' && call) this.calls.set(++this.count, call);
    if (event.isReleased) for (const [number, { id }] of this.calls) if (id === event.callId) this.calls.delete(number);
  }

  reset(): void {
    this.calls.clear();
    this.count = 0;
  }

  get(number: number): ToolCall | undefined {
    return this.calls.get(number);
  }

  numbers(): number[] {
    return [...this.calls.keys()];
  }
}
