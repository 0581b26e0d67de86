import { once } from 'node:events';
import { Mutex } from 'async-mutex';
import type { Action, Guard, Risk } from '../guard/guard.js';
import { Refusal } from '../store/errors.js';
import type { Events } from '../store/events.js';
import type { ValidCall } from './validate.js';

export interface ApprovalRequest {
  kind: 'tool' | 'plan';
  callId: string;
  tool: string;
  /** For `shell`, the command. */
  subject: string;
  risk: Risk;
}

/** 'always' also allows the same command in this workspace from now on. */
export type Approve = (request: ApprovalRequest) => boolean | 'always' | Promise<boolean | 'always'>;

/** Must put the command to a person, each time: it runs on their real files. */
export type ApproveHandoff = (request: ApprovalRequest) => boolean | Promise<boolean>;

export interface ApprovalParts {
  guard: Guard;
  approve: Approve | undefined;
  approveHandoff: ApproveHandoff | undefined;
  events: Events;
}

/** Puts calls to the user, one at a time. */
export class Approvals {
  private readonly turn = new Mutex();

  constructor(private readonly parts: ApprovalParts) {}

  /** Throws unless the answer is yes. */
  async require({ id, tool, input }: ValidCall, action: Action, risk: Risk, signal: AbortSignal): Promise<void> {
    const { guard, events } = this.parts;
    const approve = action.kind === 'handoff' ? this.parts.approveHandoff : this.parts.approve;
    const request = { kind: 'tool', callId: id, tool: tool.name, subject: tool.subject(input), risk } as const;
    const answer = await this.turn.runExclusive(() => {
      signal.throwIfAborted();
      const answered = new AbortController();
      const given = Promise.resolve().then(() => approve?.(request));
      return Promise.race([once(signal, 'abort', answered), given]).finally(() => answered.abort());
    });
    signal.throwIfAborted();
    events.record({ type: 'approval', callId: id, answer: answer === 'always' ? answer : answer ? 'once' : 'no' });
    if (!answer) throw new Refusal('The user did not approve it. Do not try it in another form.', { fault: 'denied' });
    if (answer === 'always') guard.remember(action);
  }
}
