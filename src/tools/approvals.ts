import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { Refusal } from '../base/errors.js';
import type { Guard, PermissionDecision } from '../guard/guard.js';
import type { TrustAnswers } from '../guard/trust-answers.js';
import type { Trustable } from '../guard/trust.js';
import type { Action } from '../protocol/action.js';
import type { Events } from '../protocol/events/events.js';
import type { ApprovalAnswer, Assessment } from '../protocol/events/permissions.js';
import type { Plan } from '../protocol/events/plan.js';
import type { ApprovalRequest, Asker, TrustRequest } from '../protocol/questions.js';

/** True is for once. Feedback is a no with a comment. An edited plan approves that, and to anything else means no. */
export type Approval = boolean | 'session' | 'always' | Plan | { feedback: string };

/**
 * 'session' and 'always' also allow the identical command, the host, the service or the tool in this workspace. `over`
 * aborts when the answer is no longer awaited.
 */
export type Approve = (request: ApprovalRequest, over: AbortSignal) => Approval | Promise<Approval>;

/** Must put the command to a person, each time: it runs on their real files. */
export type ApproveHandoff = Approve;

/** The answer need not be one of the options. An empty answer leaves the choice to the model. */
export type Ask = (question: { text: string; options?: string[] }, over: AbortSignal) => string | Promise<string>;

/** The ways to ask the user. Where one is absent, the answer is no. */
export interface UserPrompts {
  approve?: Approve;
  /** For a command in the real workspace. */
  approveHandoff?: ApproveHandoff;
  /** For the hooks, allow rules and MCP servers that the workspace brings. */
  trust?: (request: TrustRequest, over: AbortSignal) => boolean | Promise<boolean>;
  /** For the model's own questions. Absent, the model is told to decide. */
  ask?: Ask;
}

export type Trust = NonNullable<UserPrompts['trust']>;

/** Wraps each wait for the user, which includes the wait behind other questions. */
export type WhileWaiting = <T>(answer: Promise<T>) => Promise<T>;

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

const SANDBOX_POLL_MS = 2000;

interface AskOptions {
  /** Overrules the guard on whether the user is asked. What it denies stays denied. */
  asks?: 'always' | 'never' | undefined;
}

interface Dependencies {
  guard: Guard;
  trust: TrustAnswers;
  /** What the workspace's policy brings that needs the user's trust. */
  brought: () => Trustable | undefined;
  host: UserPrompts;
  events: Events;
  waiting?: WhileWaiting | undefined;
}

/** Gets the guard's ruling on an action, and puts calls and questions to the user, one at a time. */
export class Approvals {
  constructor(
    private readonly deps: Dependencies,
    private readonly turn = new Mutex(),
  ) {}

  /** For a sub-agent, whose questions name it and wait in the same line. An unattended one may do only what needs no approval. */
  forAgent(
    events: Events,
    agent: Asker,
    { isUnattended, waiting }: { isUnattended?: boolean; waiting?: WhileWaiting },
  ): Approvals {
    const { guard, trust, brought, host: user } = this.deps;
    if (isUnattended) return new Approvals({ guard, trust, events, host: {}, brought: () => undefined });
    const approve: Approve = (request, over) =>
      user.approve?.({ ...request, callId: `${agent.id}/${request.callId}`, agent }, over) ?? false;
    const host: UserPrompts = { approve, trust: (request, over) => user.trust?.({ ...request, agent }, over) ?? false };
    return new Approvals({ guard, trust, brought, events, host, waiting }, this.turn);
  }

  /** Throws if it is denied. No rule covers a handoff. */
  async permit(action: Action, signal: AbortSignal): Promise<PermissionDecision> {
    signal.throwIfAborted();
    await this.offerPolicy(signal);
    const permission = await this.deps.guard.permit(action);
    if (permission.kind === 'denied') throw new Refusal(permission.reason, { fault: 'denied' });
    return action.kind === 'handoff' ? { kind: 'ask' } : permission;
  }

  /** Assesses an action that is not denied, and asks the user if need be. Throws unless it may go ahead. */
  async clear(
    request: PermissionRequest,
    { kind, leavesSandbox }: PermissionDecision,
    signal: AbortSignal,
    options?: AskOptions,
  ): Promise<Clearance> {
    const { guard, events } = this.deps;
    const { callId, action } = request;
    const assessment = await guard.assess(action);
    if (kind === 'ask') {
      if ((await this.ask(request, assessment, signal)) === 'outdated') return this.require(request, signal, options);
    } else if (!['read', 'write'].includes(action.kind))
      events.record({ type: 'permit', callId, isWaived: kind === 'waived' || undefined, ...assessment });
    if (kind === 'waived') await guard.remember(action, 'once');
    return { ...assessment, leavesSandbox };
  }

  /** `permit` and then `clear`, for an action that comes up outside the pipeline or in the middle of a call. */
  async require(request: PermissionRequest, signal: AbortSignal, { asks }: AskOptions = {}): Promise<Clearance> {
    const decision = await this.permit(request.action, signal);
    const kind = asks === 'always' ? 'ask' : asks === 'never' ? 'allowed' : decision.kind;
    return this.clear(request, { ...decision, kind }, signal, { asks });
  }

  /** Like `require`, for an action that the work can do without. Undefined if it is denied. */
  clearanceFor(request: PermissionRequest, signal: AbortSignal, options?: AskOptions): Promise<Clearance | undefined> {
    return this.require(request, signal, options).catch((error: unknown) => {
      if (error instanceof Refusal && error.fault === 'denied') return undefined;
      throw error;
    });
  }

  async isAllowed(request: PermissionRequest, signal: AbortSignal, options?: AskOptions): Promise<boolean> {
    return (await this.clearanceFor(request, signal, options)) !== undefined;
  }

  /** Asks about the hooks and allow rules of the workspace, if the user has not yet seen them as they are now. */
  async offerPolicy(signal: AbortSignal): Promise<void> {
    const request = this.deps.brought();
    if (request) await this.isTrusted(request, signal);
  }

  /** Undefined if the user has not answered for the content as it is now. */
  trustAnswerTo(request: Trustable): boolean | undefined {
    return this.deps.trust.answerTo(request);
  }

  /** Asks unless an answer stands. With `isAskedAgain`, only a yes stands. No setting answers for the user. */
  async isTrusted(request: Trustable, signal: AbortSignal, { isAskedAgain = false } = {}): Promise<boolean> {
    const { trust } = this.deps;
    const known = (): boolean | undefined => {
      const answer = trust.answerTo(request);
      return isAskedAgain && !answer ? undefined : answer;
    };
    const ask = async (user: UserPrompts, over: AbortSignal): Promise<boolean> => {
      const isTrusted = (await user.trust?.(trust.questionFor(request), over)) === true;
      if (!signal.aborted) trust.record(request, isTrusted);
      return isTrusted;
    };
    // Another agent may get the answer while this one waits for its turn.
    return known() ?? this.put((user, over) => known() ?? ask(user, over), signal);
  }

  /** Waits for the user's answer to anything. Throws if the run is stopped first, also while other questions come first. */
  async put<T>(ask: (user: UserPrompts, over: AbortSignal) => T | Promise<T>, signal: AbortSignal): Promise<T> {
    signal.throwIfAborted();
    const settled = new AbortController();
    const stopped = once(signal, 'abort', settled);
    const inTurn = this.turn.runExclusive(() => {
      signal.throwIfAborted();
      const answered = new AbortController();
      const answer = Promise.resolve().then(() => ask(this.deps.host, answered.signal));
      return Promise.race([stopped, answer]).finally(() => answered.abort());
    });
    const asked = Promise.race([stopped, inTurn]).finally(() => settled.abort());
    const answer = await (this.deps.waiting?.(asked) ?? asked);
    signal.throwIfAborted();
    return answer as T;
  }

  /** Throws for a no. The question is withdrawn as 'outdated' once the sandbox that it was asked for lack of works. */
  private async ask(
    request: PermissionRequest,
    assessment: Assessment,
    signal: AbortSignal,
  ): Promise<'allowed' | 'outdated'> {
    const { guard, host, events } = this.deps;
    const { callId, subject, action } = request;
    const approve = action.kind === 'handoff' ? host.approveHandoff : host.approve;
    const given = await this.put((_, over) => {
      const answered = approve?.({ kind: 'tool', ...request, ...assessment }, over);
      return assessment.lack?.remedy?.kind === 'command'
        ? Promise.race([answered, this.untilSandboxed(action, over)])
        : answered;
    }, signal);
    if (given === 'outdated') return given;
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
    return 'allowed';
  }

  private async untilSandboxed(action: Action, over: AbortSignal): Promise<'outdated'> {
    do await sleep(SANDBOX_POLL_MS, undefined, { signal: over, ref: false });
    while ((await this.deps.guard.assess(action)).lack);
    return 'outdated';
  }
}

function answerIn(given: Approval | undefined): ApprovalAnswer {
  return given === 'session' || given === 'always' ? given : given === true ? 'once' : 'no';
}
