import { randomUUID } from 'node:crypto';
import type { Events, RecordedEvent } from '../../protocol/events/events.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import type { Approvals } from '../../tools/approvals.js';

/** The checks that the user has let a build step join, or not, as a fold over the event log. Each is asked about once. */
export class BuildSteps {
  private readonly answers = new Map<string, string>();

  constructor(
    private readonly approvals: Approvals,
    private readonly events: Events,
    private readonly requiresApproval: () => boolean,
  ) {}

  apply(event: RecordedEvent): void {
    if (event.type === 'build-step') this.answers.set(event.command, event.isJoined ? event.joined : event.command);
  }

  reset(): void {
    this.answers.clear();
  }

  /** What is run for this check. */
  lineFor(command: string): string {
    return this.answers.get(command) ?? command;
  }

  /** Offers the step that makes what a check was found to read. True if it has now joined the check. */
  async offer(command: string, findings: Finding[], signal: AbortSignal): Promise<boolean> {
    const { command: joined, message } = findings.find(({ kind }) => kind === 'stale-output') ?? {};
    if (joined === undefined || this.answers.has(command)) return false;
    const action = { kind: 'check', command: joined, isUnseen: true } as const;
    const wish = { callId: randomUUID(), tool: 'check', subject: joined, action, why: message };
    const asks = this.requiresApproval() ? 'always' : undefined;
    const isJoined = await this.approvals.isAllowed(wish, signal, { asks });
    this.events.record({ type: 'build-step', command, joined, isJoined });
    return isJoined;
  }
}
