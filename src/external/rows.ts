// Logs what an external agent says and does in one turn, with the events that Tiller's own loop logs.
import path from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import type { AgentProcess } from '../draft/commands/agent-process.js';
import { pathWithin } from '../draft/files/paths.js';
import { shortened } from '../loop/history.js';
import { replyPulse } from '../loop/reply-pulse.js';
import type { ToolStatus } from '../protocol/events/events.js';
import type { Run } from '../protocol/run.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { AgentCall } from './call.js';

/** A call that has a row. */
export interface StartedCall {
  call: AgentCall;
  subject: string;
  /** Relative to the workspace, unless they are outside it. */
  paths: string[];
}

interface Dependencies {
  context: AgentContext;
  run: Run;
  agent: string;
  process: AgentProcess;
  onCallEnd: (started: StartedCall) => void;
}

const MAX_OUTPUT_CHARACTERS = 24_000;
const MAX_IMAGE_CHARACTERS = 5_000_000;
const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/;

export class Rows {
  /** A command that fails from now on has been stopped. */
  isCancelling = false;
  private readonly calls = new Map<string, AgentCall>();
  private readonly open = new Map<string, StartedCall & { release?: (() => void) | undefined }>();
  private readonly closed = new Set<string>();
  private readonly denied = new Set<AgentCall>();
  private streamed = { text: '', reasoning: '' };
  private messageId: string | undefined;
  private pulse: ReturnType<typeof replyPulse>;

  constructor(private readonly deps: Dependencies) {
    this.pulse = replyPulse(deps.context.log);
  }

  get running(): StartedCall[] {
    return [...this.open.values()];
  }

  /** Whether the agent has begun a command and has not said that it is over, whatever its row says. */
  get hasLiveCommand(): boolean {
    return [...this.calls.values()].some(({ name, status }) => name === 'shell' && status === 'in_progress');
  }

  get hasDeniedCall(): boolean {
    return this.denied.size > 0;
  }

  apply(update: acp.SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        return this.hear('text', update);
      case 'agent_thought_chunk':
        return this.hear('reasoning', update);
      case 'tool_call':
        // Some agents number their calls anew in each reply.
        if (this.closed.delete(update.toolCallId)) this.calls.delete(update.toolCallId);
        return this.follow(update);
      case 'tool_call_update':
        return this.follow(update);
      case 'plan':
        return this.showPlan(update.entries);
      default:
        return undefined;
    }
  }

  /** For a call that the agent asks permission for. It gets its row now, if it has none. */
  startedFor(update: acp.ToolCallUpdate): StartedCall {
    const call = this.callFor(update);
    // The question about a plan has a row of its own.
    if (call.kind === 'switch_mode') {
      this.endReply();
      return { call, subject: call.label, paths: [] };
    }
    return this.open.get(call.id) ?? this.start(call, this.subjectOf(call) ?? call.label);
  }

  deny({ call }: StartedCall, reason: string): void {
    this.denied.add(call);
    this.finish(call, 'denied', reason);
  }

  isDenied(call: AgentCall): boolean {
    return this.denied.has(call);
  }

  /** Ends the reply, and the calls that the agent has left open. */
  end({ isCut, commandsGoOn }: { isCut: boolean; commandsGoOn: boolean }): void {
    this.endReply({ isCut });
    for (const { call } of this.running) {
      const goesOn = commandsGoOn && call.name === 'shell' && call.status === 'in_progress';
      this.finish(call, isCut && !goesOn ? 'skipped' : 'ok', call.output);
    }
  }

  private hear(type: 'text' | 'reasoning', { content, messageId }: acp.ContentChunk): void {
    const text = content.type === 'text' ? content.text : content.type === 'resource_link' ? content.uri : '';
    const isAnother = type === 'reasoning' || (messageId && messageId !== this.messageId);
    if (isAnother && this.streamed.text.trim()) this.endReply();
    if (type === 'text') this.messageId = messageId ?? undefined;
    this.streamed[type] += text;
    this.pulse('words');
    this.deps.context.log.show({ type, text: this.deps.process.forUser(text) });
  }

  private follow(update: acp.ToolCallUpdate): void {
    const call = this.callFor(update);
    if (this.closed.has(call.id) || call.kind === 'switch_mode') return;
    // opencode sends its plan only as a call.
    if (call.input.todos && !this.open.has(call.id))
      return call.status === 'completed' ? this.showPlan(call.input.todos) : undefined;
    if (!this.open.has(call.id)) {
      const subject = this.subjectOf(call);
      if (subject === undefined) return this.pulse('call');
      this.start(call, subject);
    }
    if (call.isOver)
      this.finish(call, call.status === 'completed' ? 'ok' : this.isCancelling ? 'skipped' : 'error', call.output);
    else if (call.name === 'shell' && call.status === 'in_progress' && call.output)
      this.deps.context.log.show({ type: 'output', callId: call.id, output: this.outputOf(call.output) });
  }

  private callFor(update: acp.ToolCallUpdate): AgentCall {
    const call = this.calls.get(update.toolCallId) ?? new AgentCall(update.toolCallId);
    this.calls.set(call.id, call);
    call.apply(update);
    return call;
  }

  private start(call: AgentCall, given: string): StartedCall {
    const { context, process, run } = this.deps;
    const started = { call, subject: process.forUser(given), paths: this.pathsOf(call) };
    this.endReply({ isAlwaysLogged: true });
    const paths = started.paths.length > 0 ? started.paths : undefined;
    context.log.record({ type: 'tool-start', callId: call.id, name: call.name, subject: started.subject, paths });
    run.toolCalls++;
    const command = call.name === 'shell' ? (call.command ?? given) : undefined;
    const mayWrite = ['shell', 'edit'].includes(call.name);
    this.open.set(call.id, {
      ...started,
      release: mayWrite ? context.draft.commands.noteAgentCall(command) : undefined,
    });
    return started;
  }

  private finish(call: AgentCall, given: ToolStatus, output: string): void {
    const started = this.open.get(call.id);
    if (!started) return;
    this.open.delete(call.id);
    this.closed.add(call.id);
    started.release?.();
    const content = this.outputOf(output);
    const isStopped = given === 'skipped' && call.name === 'shell';
    const stopped = isStopped ? ({ kind: 'exit', end: { kind: 'stopped' }, output: content } as const) : undefined;
    const display = given === 'ok' || given === 'error' ? call.displayWith(content) : stopped;
    const images = call.images.filter(
      (one) => IMAGE_TYPE.test(one.mediaType) && one.base64.length < MAX_IMAGE_CHARACTERS,
    );
    const { log } = this.deps.context;
    log.record({
      type: 'tool-result',
      callId: call.id,
      name: call.name,
      // A command that fails is no failure of the call.
      status: given === 'error' && display?.kind === 'exit' ? 'ok' : given,
      content,
      display,
      images: images.length > 0 ? images : undefined,
      external: { subject: started.subject },
    });
    this.pulse = replyPulse(log);
    if (this.open.size === 0) this.pulse('words');
    this.deps.onCallEnd({ ...started, paths: this.pathsOf(call) });
  }

  /** A checklist has its finished steps first. */
  private showPlan(given: { content: string; status: string }[]): void {
    const entries = given.filter(({ status }) => status !== 'cancelled');
    if (entries.length === 0) return;
    const finished = entries.filter(({ status }) => status === 'completed');
    const steps = [...finished, ...entries.filter((entry) => !finished.includes(entry))].map(({ content }) => content);
    this.endReply();
    this.deps.context.log.record({ type: 'checklist', steps, done: finished.length, isExternal: true });
  }

  /** An empty reply before a call tells the state that the wait for the model is over. */
  private endReply({ isCut = false, isAlwaysLogged = false } = {}): void {
    const { context, process, run, agent } = this.deps;
    const text = process.forUser(this.streamed.text);
    const reasoning = process.forUser(this.streamed.reasoning) || undefined;
    this.streamed = { text: '', reasoning: '' };
    if (text === '' && !reasoning && !isAlwaysLogged) return;
    const cut = isCut || undefined;
    const logged = context.log.record({
      type: 'reply',
      text,
      reasoning,
      calls: [],
      model: agent,
      cut,
      isExternal: true,
    });
    if (logged.type === 'reply' && text.trim() && !isCut) run.answer = logged.text;
  }

  private subjectOf(call: AgentCall): string | undefined {
    return call.subjectWith(this.pathsOf(call));
  }

  private pathsOf({ paths }: AgentCall): string[] {
    const { context, process } = this.deps;
    return paths.map((given) => {
      const file = path.resolve(context.cwd, process.forUser(given));
      return pathWithin(context.cwd, file) || file;
    });
  }

  private outputOf(output: string): string {
    return shortened(this.deps.process.forUser(output), MAX_OUTPUT_CHARACTERS);
  }
}
