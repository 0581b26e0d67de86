import * as z from 'zod';
import { messageOf, Refusal } from '../base/errors.js';
import type { DraftCommands } from '../draft/commands/draft-commands.js';
import { describeEnd, hasSucceeded, type ProcessResult } from '../exec/run-process.js';
import type { Hook } from '../guard/policy-file.js';
import type { Policy } from '../guard/policy.js';
import { matches } from '../guard/rules.js';
import type { Events } from '../protocol/events/events.js';
import type { HookMoment, Risk } from '../protocol/events/permissions.js';
import type { ToolHook } from './pipeline.js';
import type { ToolResult } from './tool.js';
import type { ValidCall } from './validate.js';

interface Dependencies {
  /** Each hook is told which session calls it. */
  session: { runId: string; cwd: string };
  policy: () => Policy;
  commands: DraftCommands;
  events: Events;
}

/** A misspelt "block" must not let a call through. */
const answerSchema = z.strictObject({ block: z.union([z.string(), z.boolean()]), context: z.string() }).partial();
const MAX_CHARACTERS = 4000;
const AFTER_STOP_MS = 3000;

interface Answer {
  outcome: 'passed' | 'blocked' | 'failed';
  /** The context, the reason for blocking, or what went wrong. */
  message?: string | undefined;
}

/** The user's own commands around each call and at the end of a run. Each reads JSON, and may print some. */
export class CommandHooks implements ToolHook {
  constructor(private readonly deps: Dependencies) {}

  async before({ tool, input }: ValidCall, risk: Risk, signal: AbortSignal): Promise<string> {
    const context: (string | undefined)[] = [];
    for await (const { outcome, message } of this.answers('before', { tool: tool.name, input, risk }, signal)) {
      if (outcome !== 'passed')
        throw new Refusal(`A hook of the user's ${outcome === 'failed' ? 'failed' : 'blocked it'}. ${message ?? ''}`, {
          fault: 'denied',
        });
      context.push(message);
    }
    return context.filter(Boolean).join('\n\n');
  }

  async after({ tool, input }: ValidCall, { content, display }: ToolResult, signal: AbortSignal): Promise<string> {
    const context: (string | undefined)[] = [];
    const patch = display?.kind === 'diff' ? display.patch : undefined;
    const payload = { tool: tool.name, input, result: content, patch };
    // A call that has run keeps its result, also when the run is being stopped.
    for await (const { outcome, message } of signal.aborted ? [] : this.answers('after', payload, signal)) {
      if (outcome === 'blocked') throw new Refusal(`The call ran, but a hook withholds its result. ${message ?? ''}`);
      context.push(outcome === 'failed' ? `[A hook of the user's failed afterwards. ${message ?? ''}]` : message);
    }
    return context.filter(Boolean).join('\n\n');
  }

  /** End hooks also run after a stop, but briefly. Their context goes to the model with the next request. */
  async end(payload: { status: string; answer: string; changedFiles: string[] }, stopped: AbortSignal): Promise<void> {
    const signal = stopped.aborted ? AbortSignal.timeout(AFTER_STOP_MS) : stopped;
    for await (const { outcome, message: text } of this.answers('end', payload, signal))
      if (outcome !== 'failed' && text) this.deps.events.record({ type: 'note', text });
  }

  private async *answers(
    moment: HookMoment,
    payload: Record<string, unknown> & { tool?: string },
    signal: AbortSignal,
  ): AsyncGenerator<Answer> {
    const { session, policy, commands, events } = this.deps;
    const applies = ({ tools = ['*'] }: Hook): boolean =>
      tools.some((pattern) => matches(pattern, payload.tool?.toLowerCase() ?? ''));
    for (const { command, timeoutSeconds } of policy().hooks[moment].filter(applies)) {
      const input = JSON.stringify({ hook: moment, ...session, ...payload });
      const result = await commands.runInWorkspace(command, { input, timeoutMs: timeoutSeconds * 1000, signal });
      if (result.end.kind === 'stopped' && moment !== 'before') return;
      signal.throwIfAborted();
      const { outcome, message } = answerIn(result);
      const answer = { outcome, message: message?.trim().slice(0, MAX_CHARACTERS).toWellFormed() };
      events.record({ type: 'hook', moment, command, ...answer });
      yield answer;
    }
  }
}

function answerIn({ end, output, whole }: ProcessResult): Answer {
  if (!hasSucceeded(end)) return { outcome: 'failed', message: `It ended with: ${describeEnd(end)}.\n${output}` };
  if (whole === undefined) return { outcome: 'failed', message: 'It printed too much.' };
  try {
    const { block, context } = answerSchema.parse(JSON.parse(whole.trim() || '{}'));
    if (block === undefined || block === false) return { outcome: 'passed', message: context };
    return { outcome: 'blocked', message: block === true ? context : block };
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    return { outcome: 'failed', message: `It must print nothing, or JSON with "block" or "context". ${reason}` };
  }
}
