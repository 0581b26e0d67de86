import { once } from 'node:events';
import { Mutex } from 'async-mutex';
import { Refusal } from '../base/errors.js';
import type { Action } from '../guard/action.js';
import type { Grants } from '../guard/grants.js';
import type { Guard, PermissionDecision } from '../guard/guard.js';
import { grantFor, type Trust, type TrustRequest } from '../guard/trust.js';
import type { Events, Plan } from '../protocol/events/events.js';
import type { ApprovalAnswer, Assessment } from '../protocol/events/permissions.js';
import type { Evidence } from '../protocol/events/verdicts.js';

export interface ApprovalRequest extends Assessment {
  kind: 'tool' | 'plan';
  callId: string;
  tool: string;
  /** For `shell`, the command. */
  subject: string;
  /** Present if `kind` is 'tool'. */
  action?: Action;
  /** Present if `kind` is 'plan'. */
  plan?: Plan;
  /** What has led to the question, where the subject does not show that. */
  why?: string | undefined;
  /** For a handoff, the verdict on the work that it may commit. */
  verdict?: Pick<Evidence, 'outcome' | 'summary' | 'findings'> | undefined;
  /** Present if it is not the main agent that asks. */
  agent?: { id: string; role: string; model?: string | undefined };
}

/** True is for once. Feedback is a no with a comment. An edited plan approves that, and to anything else means no. */
export type Approval = boolean | 'session' | 'always' | Plan | { feedback: string };

/** 'session' and 'always' also allow the identical command, the host, the service or the tool in this workspace. */
export type Approve = (request: ApprovalRequest) => Approval | Promise<Approval>;

/** Must put the command to a person, each time: it runs on their real files. */
export type ApproveHandoff = Approve;

/** An action, and the call that wants it. */
export type PermissionRequest = Pick<ApprovalRequest, 'callId' | 'tool' | 'subject' | 'why' | 'verdict'> & {
  action: Action;
};

export type Clearance = Assessment & Pick<PermissionDecision, 'leavesSandbox'>;

/** The user's no. Its message is for the model. */
export class NotApproved extends Refusal {
  constructor(
    message: string,
    readonly assessment: Assessment,
  ) {
    super(message, { fault: 'denied' });
  }
}

interface AskOptions {
  /** Overrules the guard on whether the user is asked. What it denies stays denied. */
  asks?: 'always' | 'never' | undefined;
}

export interface ApprovalParts {
  guard: Guard;
  grants: Grants;
  /** What the workspace's policy brings that needs the user's trust. */
  brought: () => TrustRequest | undefined;
  host: { approve?: Approve; approveHandoff?: ApproveHandoff; trust?: Trust };
  events: Events;
  /** Wraps each wait for the user, the time in line included. */
  waiting?: (<T>(answer: Promise<T>) => Promise<T>) | undefined;
}

/** Gets the guard's ruling on an action, and puts calls and questions to the user, one at a time. */
export class Approvals {
  constructor(
    private readonly parts: ApprovalParts,
    private readonly turn = new Mutex(),
    private readonly trustAnswers = new Map<string, Promise<boolean>>(),
  ) {}

  /** For another agent, whose questions wait in the same line. With no `host`, it may do only what needs no asking. */
  forAgent(events: Events, host: ApprovalParts['host'] | undefined, waiting?: ApprovalParts['waiting']): Approvals {
    return host
      ? new Approvals({ ...this.parts, events, host, waiting }, this.turn, this.trustAnswers)
      : new Approvals({ ...this.parts, events, host: {}, brought: () => undefined });
  }

  /** Throws if it is denied. No rule covers a handoff. */
  async permit(action: Action, signal: AbortSignal): Promise<PermissionDecision> {
    signal.throwIfAborted();
    await this.offerPolicy(signal);
    const permission = await this.parts.guard.permit(action);
    if (permission.kind === 'denied') throw new Refusal(permission.reason, { fault: 'denied' });
    return action.kind === 'handoff' ? { kind: 'ask' } : permission;
  }

  /** Assesses an action that is not denied, and asks the user if need be. Throws unless it may go ahead. */
  async clear(
    wish: PermissionRequest,
    { kind, leavesSandbox }: PermissionDecision,
    signal: AbortSignal,
  ): Promise<Clearance> {
    const { guard, events } = this.parts;
    const { callId, action } = wish;
    const assessment = await guard.assess(action);
    if (kind === 'ask') await this.ask(wish, assessment, signal);
    else if (!['read', 'write'].includes(action.kind))
      events.record({ type: 'permit', callId, isWaived: kind === 'waived' || undefined, ...assessment });
    if (kind === 'waived') await guard.remember(action, 'once');
    return { ...assessment, leavesSandbox };
  }

  /** Both of those steps, for an action that comes up outside the pipeline or in the middle of a call. */
  async require(wish: PermissionRequest, signal: AbortSignal, { asks }: AskOptions = {}): Promise<Clearance> {
    const decision = await this.permit(wish.action, signal);
    const kind = asks === 'always' ? 'ask' : asks === 'never' ? 'allowed' : decision.kind;
    return this.clear(wish, { ...decision, kind }, signal);
  }

  /** The same, for an action that the work can do without. Undefined if it is denied. */
  clearanceFor(wish: PermissionRequest, signal: AbortSignal, options?: AskOptions): Promise<Clearance | undefined> {
    return this.require(wish, signal, options).catch((error: unknown) => {
      if (error instanceof Refusal && error.fault === 'denied') return undefined;
      throw error;
    });
  }

  async isAllowed(wish: PermissionRequest, signal: AbortSignal, options?: AskOptions): Promise<boolean> {
    return (await this.clearanceFor(wish, signal, options)) !== undefined;
  }

  /** Asks about the hooks and allow rules of the workspace, if the user has not yet seen them as they are now. */
  async offerPolicy(signal: AbortSignal): Promise<void> {
    const request = this.parts.brought();
    if (request) await this.isTrusted(request, signal);
  }

  /** A yes holds until the content changes, and a no for this session. No setting answers for the user. */
  async isTrusted(request: TrustRequest, signal: AbortSignal): Promise<boolean> {
    const grant = grantFor(request);
    if (this.parts.grants.has(grant)) return true;
    const answer = this.trustAnswers.get(grant.name) ?? this.askForTrust(request, signal);
    this.trustAnswers.set(grant.name, answer);
    let isDeclined = false;
    try {
      isDeclined = !(await answer);
      return !isDeclined;
    } finally {
      if (!isDeclined) this.trustAnswers.delete(grant.name);
    }
  }

  /** Waits for the user's answer to anything. Throws if the run is stopped first. */
  async put<T>(ask: () => T | Promise<T>, signal: AbortSignal): Promise<T> {
    const asked = this.turn.runExclusive(() => {
      signal.throwIfAborted();
      const answered = new AbortController();
      return Promise.race([once(signal, 'abort', answered), Promise.resolve().then(ask)]).finally(() =>
        answered.abort(),
      );
    });
    const answer = await (this.parts.waiting?.(asked) ?? asked);
    signal.throwIfAborted();
    return answer as T;
  }

  private async ask(wish: PermissionRequest, assessment: Assessment, signal: AbortSignal): Promise<void> {
    const { guard, host, events } = this.parts;
    const { callId, subject, action } = wish;
    const approve = action.kind === 'handoff' ? host.approveHandoff : host.approve;
    const given = await this.put(() => approve?.({ kind: 'tool', ...wish, ...assessment }), signal);
    const answer = answerIn(given);
    const feedback = typeof given === 'object' && 'feedback' in given ? given.feedback : undefined;
    events.record({ type: 'approval', callId, subject, answer, feedback, ...assessment });
    if (answer === 'no') {
      const next = feedback ? `They say: ${feedback}` : 'Do not try it in another form.';
      throw new NotApproved(`The user did not approve it. ${next}`, assessment);
    }
    // The policy may have tightened while the question was open.
    await this.permit(action, signal);
    await guard.remember(action, answer);
  }

  private async askForTrust(request: TrustRequest, signal: AbortSignal): Promise<boolean> {
    const { host, grants, events } = this.parts;
    const { file, server, digest } = request;
    const isTrusted = (await this.put(() => host.trust?.(request), signal)) === true;
    events.record({ type: 'trust', file, server, digest, isTrusted });
    if (isTrusted) grants.add(grantFor(request), 'always');
    return isTrusted;
  }
}

function answerIn(given: Approval | undefined): ApprovalAnswer {
  return given === 'session' || given === 'always' ? given : given === true ? 'once' : 'no';
}
