// OpenTelemetry spans, as a fold over the events that are logged. They hold names and figures, and none of the text.
import { context, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace, type Attributes, type Span } from '@opentelemetry/api';
import type { RecordedEvent, Usage } from '../protocol/events/events.js';
import type { EventLog } from '../store/event-log.js';

/** The same log, with a span for each run, request, tool call and check. Without an SDK they do nothing. */
export function traced(log: Pick<EventLog, 'append'>, runId: string): Pick<EventLog, 'append'> {
  const spans = new AgentSpans('tiller', runId, () => undefined);
  return {
    append(event) {
      const logged = log.append(event);
      spans.apply(logged);
      return logged;
    },
  };
}

/** The open spans of one agent. */
class AgentSpans {
  private run: Span | undefined;
  private readonly open = new Map<string, Span>();
  private readonly agents = new Map<string, AgentSpans>();

  constructor(
    private readonly role: string,
    private readonly runId: string,
    private readonly parent: () => Span | undefined,
  ) {}

  apply(event: RecordedEvent): void {
    switch (event.type) {
      case 'run-start':
        this.run = this.start(`invoke_agent ${this.role}`, {
          'gen_ai.agent.name': this.role,
          'tiller.mode': event.mode,
        });
        return;
      case 'goal-end':
        return void this.run?.setAttributes({
          'tiller.goal.status': event.status,
          'tiller.goal.attempts': event.attempts,
        });
      case 'run-end':
        for (const key of this.open.keys()) this.end(key, {});
        finish(this.run, { 'tiller.status': event.status }, event.status === 'failed' ? event.cause : undefined);
        this.run = undefined;
        return;
      case 'request':
        return void this.open.set('request', this.start('chat', { 'tiller.turn': event.turn }, SpanKind.CLIENT));
      case 'retry':
        return void this.open.get('request')?.addEvent('retry', { 'tiller.delay_ms': event.delayMs });
      case 'reply':
        if (event.model) this.open.get('request')?.updateName(`chat ${event.model}`);
        return this.end('request', { ...usageOf(event), 'tiller.is_cut': event.cut });
      case 'charge':
        // Side requests can overlap, and the log does not pair their starts and ends. So they get no span.
        if (event.role !== 'main') this.run?.addEvent(`${event.role} request`, usageOf(event));
        return;
      case 'tool-start': {
        const attributes = { 'gen_ai.tool.name': event.name, 'gen_ai.tool.call.id': event.callId };
        return void this.open.set(`tool ${event.callId}`, this.start(`execute_tool ${event.name}`, attributes));
      }
      case 'tool-result':
        return this.end(`tool ${event.callId}`, { 'tiller.status': event.status }, event.fault);
      case 'check-start':
        return void this.open.set('check', this.start('check', { 'tiller.check.scope': event.scope }));
      case 'check':
        return this.end('check', { 'tiller.check.passed': event.passed, 'tiller.check.failing': event.failing });
      case 'agent':
        return void this.agents.set(
          event.id,
          new AgentSpans(event.role, this.runId, () => (event.role === 'monitor' ? undefined : this.run)),
        );
      case 'agent-step':
        return this.agents.get(event.id)?.apply(event.event);
      case 'agent-state':
        if (event.state === 'shut-down') this.agents.delete(event.id);
        return;
      default:
        return;
    }
  }

  private start(name: string, attributes: Attributes, kind = SpanKind.INTERNAL): Span {
    const parent = this.run ?? this.parent();
    const common = { 'gen_ai.operation.name': name.split(' ')[0], 'gen_ai.conversation.id': this.runId };
    const inside = parent ? trace.setSpan(ROOT_CONTEXT, parent) : context.active();
    return trace.getTracer('tiller').startSpan(name, { kind, attributes: { ...common, ...attributes } }, inside);
  }

  private end(key: string, attributes: Attributes, errorType?: string): void {
    finish(this.open.get(key), attributes, errorType);
    this.open.delete(key);
  }
}

function finish(span: Span | undefined, attributes: Attributes, errorType: string | undefined): void {
  if (errorType) span?.setAttribute('error.type', errorType).setStatus({ code: SpanStatusCode.ERROR });
  span?.setAttributes(attributes).end();
}

function usageOf({ model, usage }: { model?: string; usage?: Usage }): Attributes {
  return {
    'gen_ai.request.model': model,
    'gen_ai.usage.input_tokens': usage?.input,
    'gen_ai.usage.output_tokens': usage?.output,
    'gen_ai.usage.cache_read.input_tokens': usage?.cached,
  };
}
