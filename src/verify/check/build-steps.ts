import { randomUUID } from 'node:crypto';
import type { Events, RecordedEvent } from '../../protocol/events/events.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import type { Approvals } from '../../tools/approvals.js';

/** Whether the user let a build step run before each check, as a fold over the event log. The user is asked once. */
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

  /** The command line for this check, with the build step if the user has allowed that. */
  lineFor(command: string): string {
    return this.answers.get(command) ?? command;
  }

  /** Offers to run the build step before a check that reads stale output. True if the user has just agreed. */
  async offer(command: string, findings: Finding[], signal: AbortSignal): Promise<boolean> {
    const { command: joined, message } = findings.find(({ kind }) => kind === 'stale-output') ?? {};
    if (joined === undefined || this.answers.has(command)) return false;
    const action = { kind: 'check', command: joined, isUnseen: true } as const;
    const permission = { callId: randomUUID(), tool: 'check', subject: joined, action, why: message };
    const asks = this.requiresApproval() ? 'always' : undefined;
    const isJoined = await this.approvals.isAllowed(permission, signal, { asks });
    this.events.record({ type: 'build-step', command, joined, isJoined });
    return isJoined;
  }
}
