import heldPrompt from '../../prompts/held.md';
import redactedPrompt from '../../prompts/redacted.md';
import { messageOf, Refusal } from '../base/errors.js';
import { nextTurn } from '../base/next-turn.js';
import { hasSucceeded } from '../exec/run-process.js';
import type { Action } from '../protocol/action.js';
import type { Events, ToolCall } from '../protocol/events/events.js';
import type { Risk } from '../protocol/events/permissions.js';
import { hasMarker, REDACTED } from '../secrets/secret-markers.js';
import { fill } from '../text/template.js';
import type { Approvals, PermissionRequest } from './approvals.js';
import { failureOf, type CallOutcome } from './failures.js';
import type { HeldCalls } from './held-calls.js';
import type { NamedInput, Tool, ToolContext, ToolOutput, ToolRegistry, ToolResult } from './tool.js';
import { validate, type ValidCall } from './validate.js';

/** Code that runs around every call. Text that it returns is added to the result; `before` blocks the call by throwing. */
export interface ToolHook {
  before?(call: ValidCall, risk: Risk, signal: AbortSignal): string | undefined | Promise<string | undefined>;
  after?(
    call: ValidCall,
    output: ToolResult,
    signal: AbortSignal,
    place: { isLastOfReply: boolean },
  ): string | undefined | Promise<string | undefined>;
}

/** Decides whether a call may run now, before the user is asked about it. */
export interface Gate {
  /** Throws if the call must wait. What it returns is put to the user along with the call. */
  admit(request: PermissionRequest, tool: Tool, signal: AbortSignal): Promise<Pick<PermissionRequest, 'verdict'>>;
  afterCall(signal: AbortSignal): Promise<void>;
}

/** In `parallel`, neighbouring reads run side by side. Calls that change something keep their order in both. */
export type ToolExecution = 'parallel' | 'sequential';

interface Dependencies extends Pick<ToolContext, 'files' | 'commands' | 'ownsDraft'> {
  registry: ToolRegistry;
  approvals: Approvals;
  held: HeldCalls;
  hooks: ToolHook[];
  gates: Gate[];
  /** `settle` resolves once every secret that a result could show is known. */
  secrets: { settle(): Promise<void>; redact(text: string): string; unseal(text: string): string };
  events: Events;
}

export interface CallOptions extends Pick<ToolContext, 'run' | 'toolsInReply' | 'maxCharacters'> {
  execution: ToolExecution;
  /** The pipeline sets this for each call. */
  isLastOfReply?: boolean;
  /** Whether a steer waits that the model had not seen when it made the call. */
  isSteered: () => Promise<boolean>;
}

/** `name` is the tool's own, which the model may not have used. */
type NamedOutcome = CallOutcome & { name: string };

const MAX_RESULT_CHARACTERS = 50_000;
const MAX_SIDE_BY_SIDE = 8;
const LONG_CALL_CHARACTERS = 2 ** 20;

/** The one way from a model's call to a tool. Every call gets exactly one result, logged in the order of the calls. */
export class ToolPipeline {
  constructor(private readonly deps: Dependencies) {}

  async run(calls: ToolCall[], options: CallOptions): Promise<void> {
    for (const group of this.groupsOf(calls, options.execution)) {
      const running = group.map((call) => ({
        call,
        outcome: this.pass(call, { ...options, isLastOfReply: call === calls.at(-1) }),
      }));
      for (const { call, outcome } of running) this.record(call, await outcome);
      const { signal } = options.run;
      await Promise.all(this.deps.gates.map((gate) => gate.afterCall(signal))).catch((error: unknown) => {
        // The calls that are left still need their results.
        if (!signal.aborted) process.emitWarning(`A task's check could not be settled: ${messageOf(error)}`);
      });
    }
  }

  private async pass(toolCall: ToolCall, options: CallOptions): Promise<NamedOutcome> {
    const { registry, approvals, gates, held, hooks, secrets, events } = this.deps;
    const { signal } = options.run;
    const context: (string | undefined)[] = [];
    let { name } = toolCall;
    let next: NamedInput | undefined;
    let outcome: CallOutcome;
    // Logging and parsing a very long call each take a while, so they get separate turns of the event loop.
    const isLong = toolCall.arguments.length > LONG_CALL_CHARACTERS;
    try {
      // 1. Validate the input.
      if (isLong) await nextTurn();
      const call = validate(toolCall, registry);
      const { id: callId, tool, input, ignored } = call;
      ({ name } = tool);
      ({ next } = call);
      if (ignored.length > 0) context.push(`[${tool.name} has no ${ignored.join(' or ')}, so that was ignored.]`);
      const request = { callId, tool: tool.name, subject: tool.subject(input), action: tool.action(input) };
      events.record({
        type: 'tool-start',
        callId,
        name: tool.name,
        subject: request.subject,
        paths: tool.paths?.(input),
      });
      // 2. Check permission.
      const decision = await approvals.permit(request.action, signal);
      requireUnredacted(call, request.action);
      tool.precondition?.(input, this.deps);
      const isOutdated = async (): Promise<boolean> =>
        (request.action.kind !== 'read' || tool.asksUser === true) && options.isSteered();
      // The gate may take as long as a check, so a steer is looked for on both sides of it.
      const admitted = (await isOutdated()) ? undefined : await admit(gates, request, tool, signal);
      if (!admitted || (await isOutdated()))
        return { name, status: 'held', content: fill(heldPrompt, { number: held.nextNumber }) };
      // 3. Assess the risk, and put it to the user where permission is theirs to give.
      const clearance = await approvals.clear({ ...request, ...admitted }, decision, signal);
      // 4. Before-hooks.
      const parts: ValidCall[] = [];
      const announce = async (simple: NamedInput[] | undefined): Promise<void> => {
        const more = simple?.map((one) => this.partOf(call, one)) ?? [call];
        parts.push(...more);
        for (const hook of hooks)
          for (const part of more) context.push(await hook.before?.(part, clearance.risk, signal));
      };
      await announce(tool.asSimpleCalls?.(input));
      // 5. Execute.
      await secrets.settle();
      const output = resultOf(await tool.execute(input, this.contextFor(call, { clearance, announce }, options)));
      // 6. After-hooks.
      const last = options.isLastOfReply && !next ? parts.at(-1) : undefined;
      for (const hook of hooks)
        for (const part of parts)
          context.push(await hook.after?.(part, output, signal, { isLastOfReply: part === last }));
      outcome = { status: 'ok', ...output };
    } catch (error) {
      // 7. Handle failure.
      outcome = failureOf(error, signal);
    }
    // 8. Add context for the model.
    if (next) context.push(await this.passNext(toolCall.id, next, outcome, options));
    const texts = [bounded(secrets.redact(outcome.content)), ...new Set(context)];
    return { ...outcome, name, content: texts.filter(Boolean).join('\n\n').toWellFormed() };
  }

  /** The rest of a split call passes through as a call of its own. Its result becomes part of the first part's result. */
  private async passNext(
    id: string,
    { name, input }: NamedInput,
    before: CallOutcome,
    options: CallOptions,
  ): Promise<string> {
    const hasFailed = before.status !== 'ok' || (before.display?.kind === 'exit' && !hasSucceeded(before.display.end));
    if (hasFailed || (await options.isSteered())) return '[The rest of the command line was not run.]';
    const call = { id: `${id}+`, name, arguments: JSON.stringify(input) };
    const outcome = await this.pass(call, { ...options, isSteered: () => Promise.resolve(false) });
    this.record(call, outcome, true);
    return outcome.content;
  }

  private partOf(call: ValidCall, { name, input }: NamedInput): ValidCall {
    return { ...call, tool: this.deps.registry.get(name) ?? call.tool, input };
  }

  private contextFor(
    { id: callId, tool }: ValidCall,
    own: Pick<ToolContext, 'clearance' | 'announce'>,
    options: CallOptions,
  ): ToolContext {
    const { files, commands, ownsDraft, approvals } = this.deps;
    const { run, toolsInReply, maxCharacters } = options;
    const { signal } = run;
    return {
      callId,
      files,
      commands,
      ownsDraft,
      run,
      signal,
      toolsInReply,
      maxCharacters,
      ...own,
      require: (action, subject) => approvals.require({ callId, tool: tool.name, subject, action }, signal),
      release: (number) => this.release(number, options),
    };
  }

  /** Passes a held call through again. Its result becomes part of the result of the call that released it. */
  private async release(number: number, options: CallOptions): Promise<string> {
    const { held, secrets } = this.deps;
    const call = held.get(number);
    if (!call) return `No such call is held. Those that are: ${held.numbers().join(', ') || 'none'}.`;
    if (await options.isSteered()) return 'Still held, because the user has sent another message.';
    const asMade = { ...call, arguments: secrets.unseal(call.arguments) };
    const outcome = await this.pass(asMade, { ...options, isSteered: () => Promise.resolve(false) });
    this.record(call, outcome, true);
    return outcome.content;
  }

  private record({ id: callId }: ToolCall, outcome: NamedOutcome, isReleased?: true): void {
    this.deps.events.record({ type: 'tool-result', callId, ...outcome, isReleased });
  }

  private groupsOf(calls: ToolCall[], execution: ToolExecution): ToolCall[][] {
    const groups: ToolCall[][] = [];
    let reads: ToolCall[] | undefined;
    for (const call of calls) {
      const canShare = execution === 'parallel' && calls.length > 1 && this.onlyReads(call);
      if (canShare && reads && reads.length < MAX_SIDE_BY_SIDE) reads.push(call);
      else {
        groups.push([call]);
        reads = canShare ? groups.at(-1) : undefined;
      }
    }
    return groups;
  }

  private onlyReads(call: ToolCall): boolean {
    try {
      const { tool, input } = validate(call, this.deps.registry);
      return !tool.runsAlone && !tool.asksUser && tool.action(input).kind === 'read';
    } catch {
      // It is refused when its turn comes.
      return false;
    }
  }
}

async function admit(
  gates: Gate[],
  request: PermissionRequest,
  tool: Tool,
  signal: AbortSignal,
): ReturnType<Gate['admit']> {
  const admitted = {};
  for (const gate of gates) Object.assign(admitted, await gate.admit(request, tool, signal));
  return admitted;
}

function resultOf({ content, ...rest }: ToolOutput): ToolResult {
  if (typeof content === 'string') return { ...rest, content };
  const text = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
  const images = content
    .filter((block) => block.type === 'image')
    .map(({ mediaType, base64 }) => ({ mediaType, base64 }));
  return { ...rest, content: text, ...(images.length > 0 && { images }) };
}

function requireUnredacted({ input }: ValidCall, action: Action): void {
  if (action.kind !== 'read' && hasMarker(JSON.stringify(input)))
    throw new Refusal(fill(redactedPrompt, { marker: REDACTED }));
}

function bounded(content: string): string {
  const excess = content.length - MAX_RESULT_CHARACTERS;
  return excess > 0 ? `${content.slice(0, MAX_RESULT_CHARACTERS)}\n[${excess} more characters are left out.]` : content;
}
