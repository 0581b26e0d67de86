import { once } from 'node:events';
import type { Action, Guard, Risk } from '../guard/guard.js';
import { messageOf, Refusal } from '../store/errors.js';
import type { Events, ToolCall, ToolStatus } from '../store/events.js';
import type { ToolContext, ToolOutput, ToolRegistry } from './tool.js';
import { validate, type ValidCall } from './validate.js';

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

/** Code that runs around every call. Text that it returns is added to the result; `before` blocks the call by throwing. */
export interface ToolHook {
  before?(call: ValidCall, risk: Risk): string | undefined | Promise<string | undefined>;
  after?(call: ValidCall, output: ToolOutput): string | undefined | Promise<string | undefined>;
}

export interface PipelineParts extends Omit<ToolContext, 'signal'> {
  registry: ToolRegistry;
  guard: Guard;
  approve: Approve | undefined;
  approveHandoff: ApproveHandoff | undefined;
  hooks: ToolHook[];
  events: Events;
}

export interface CallOptions {
  signal: AbortSignal;
  /** Whether a steer waits that the model had not seen when it made the call. */
  isSteered: () => Promise<boolean>;
}

type Outcome = ToolOutput & { status: ToolStatus };

/** A call that was not let through, as opposed to one that went wrong. */
class NotRun extends Refusal {
  constructor(
    readonly status: 'denied' | 'skipped',
    reason: string,
  ) {
    super(`Not run. ${reason}`);
  }
}

const MAX_RESULT_CHARACTERS = 50_000;

/** The one way from a model's call to a tool. Every call gets exactly one logged result. */
export class ToolPipeline {
  constructor(private readonly parts: PipelineParts) {}

  async run(toolCall: ToolCall, options: CallOptions): Promise<void> {
    const { registry, guard, hooks, files, commands, events } = this.parts;
    const { signal } = options;
    const context: (string | undefined)[] = [];
    let outcome: Outcome;
    try {
      // 1. Validate the input.
      const call = validate(toolCall, registry);
      const action = call.tool.action(call.input);
      events.record({
        type: 'tool-start',
        callId: call.id,
        name: call.tool.name,
        subject: call.tool.subject(call.input),
      });
      // 2. Check permission.
      const mustAsk = await this.checkPermission(action, options);
      // 3. Assess the risk, and put it to the user where permission is theirs to give.
      const risk = guard.assess(action);
      if (mustAsk) await this.ask(call, action, risk, signal);
      // 4. Before-hooks.
      for (const hook of hooks) context.push(await hook.before?.(call, risk));
      // 5. Execute.
      const output = await call.tool.execute(call.input, { files, commands, signal });
      // 6. After-hooks.
      for (const hook of hooks) context.push(await hook.after?.(call, output));
      outcome = { status: 'ok', ...output };
    } catch (error) {
      // 7. Handle failure.
      outcome = failureOf(error, signal);
    }
    // 8. Add context for the model.
    const content = [bounded(outcome.content), ...context].filter(Boolean).join('\n\n').toWellFormed();
    events.record({ type: 'tool-result', callId: toolCall.id, name: toolCall.name, ...outcome, content });
  }

  /** Throws if the call may not run, and returns whether the user must be asked first. */
  private async checkPermission(action: Action, { signal, isSteered }: CallOptions): Promise<boolean> {
    signal.throwIfAborted();
    if (action.kind !== 'read' && (await isSteered())) {
      throw new NotRun('skipped', 'The user has sent a new message. Read it, then call again if this still fits.');
    }
    const permission = this.parts.guard.permit(action);
    if (permission.kind === 'denied') throw new NotRun('denied', permission.reason);
    // No rule and no blanket approval covers a handoff.
    return permission.kind === 'ask' || action.kind === 'handoff';
  }

  private async ask({ id, tool, input }: ValidCall, action: Action, risk: Risk, signal: AbortSignal): Promise<void> {
    const { guard, events } = this.parts;
    const approve = action.kind === 'handoff' ? this.parts.approveHandoff : this.parts.approve;
    const request = { kind: 'tool', callId: id, tool: tool.name, subject: tool.subject(input), risk } as const;
    const answered = new AbortController();
    const answer = await Promise.race([
      once(signal, 'abort', answered),
      Promise.resolve().then(() => approve?.(request)),
    ]).finally(() => answered.abort());
    signal.throwIfAborted();
    events.record({ type: 'approval', callId: id, answer: answer === 'always' ? answer : answer ? 'once' : 'no' });
    if (!answer) throw new NotRun('denied', 'The user did not approve it. Do not try it in another form.');
    if (answer === 'always') guard.remember(action);
  }
}

function failureOf(error: unknown, signal: AbortSignal): Outcome {
  if (error instanceof NotRun) return { status: error.status, content: error.message };
  if (signal.aborted) return { status: 'skipped', content: 'Not run. The user stopped the run.' };
  return { status: 'error', content: `Error: ${messageOf(error)}` };
}

function bounded(content: string): string {
  const excess = content.length - MAX_RESULT_CHARACTERS;
  return excess > 0 ? `${content.slice(0, MAX_RESULT_CHARACTERS)}\n[${excess} more characters are left out.]` : content;
}
