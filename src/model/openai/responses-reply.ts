import * as z from 'zod';
import { CallAssembler } from '../calls.js';
import type { ReplyReader, Target } from '../http/api-format.js';
import { contentFilterError, streamError } from '../http/errors.js';
import type { ModelRequest, Reply, StreamOptions } from '../provider.js';
import type { StreamPhase } from '../stream-timeout.js';
import { DONE } from './client.js';

const text = z.string().nullish();
/** Loose, since items go back as they came. */
const itemSchema = z.looseObject({
  type: z.string(),
  call_id: text,
  name: text,
  encrypted_content: text,
  content: z.array(z.looseObject({ text, refusal: text })).nullish(),
});
const responseSchema = z.object({
  output: z.array(itemSchema).nullish(),
  error: z.unknown().optional(),
  incomplete_details: z.object({ reason: text }).nullish(),
  usage: z
    .object({
      input_tokens: z.number(),
      output_tokens: z.number(),
      input_tokens_details: z.object({ cached_tokens: z.number().nullish() }).nullish(),
    })
    .nullish(),
});
const eventSchema = z.looseObject({
  type: z.string(),
  delta: text.catch(undefined),
  item: itemSchema.nullish(),
  response: responseSchema.nullish(),
});

/** Puts a reply together from the events of the Responses API. */
export class ResponsesReply implements ReplyReader {
  phase: StreamPhase = 'waiting';
  private readonly items: z.infer<typeof itemSchema>[] = [];
  private reasoning = '';
  private streamed = '';
  private end: z.infer<typeof responseSchema> = {};

  constructor(
    private readonly options: StreamOptions,
    private readonly target: Target,
  ) {}

  get isComplete(): boolean {
    return this.phase === 'finished';
  }

  add(data: unknown): void {
    if (data === DONE) return;
    const event = eventSchema.parse(data);
    const delta = event.delta ?? '';
    if (delta && this.phase === 'waiting') this.phase = 'streaming';
    switch (event.type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        this.streamed += delta;
        return this.options.onText(delta);
      case 'response.reasoning_summary_part.added':
        return this.reasoning ? this.think('\n\n') : undefined;
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        return this.think(delta);
      case 'response.function_call_arguments.delta':
        return this.options.onCallText?.(delta);
      case 'response.output_item.done':
        if (event.item) this.items.push(event.item);
        return;
      case 'response.completed':
      case 'response.incomplete':
        if (event.response?.incomplete_details?.reason === 'content_filter') throw contentFilterError();
        this.end = event.response ?? {};
        this.phase = 'finished';
        return;
      case 'response.failed':
      case 'error':
        throw streamError(event.response?.error ?? event);
    }
  }

  toReply(request: ModelRequest): Reply {
    const { provider } = this.target;
    const { output, usage, incomplete_details: incomplete } = this.end;
    const items = output?.length ? output : this.items;
    const isCutOff = Boolean(incomplete?.reason);
    const calls = new CallAssembler();
    for (const [index, item] of items.entries()) {
      if (item.type === 'function_call')
        calls.add({ index, id: item.call_id, name: item.name, arguments: item.arguments });
    }
    const said = items.flatMap((item) => (item.type === 'message' && item.content) || []);
    const cached = usage?.input_tokens_details?.cached_tokens;
    // An item is valid only with the reasoning that led to it, and reasoning only if it is encrypted and leads somewhere.
    const thoughts = items.filter(({ type }) => type === 'reasoning');
    const canGoBack =
      !isCutOff &&
      thoughts.length > 0 &&
      thoughts.every((item) => item.encrypted_content) &&
      items.at(-1)?.type !== 'reasoning';
    return {
      text: this.streamed || said.map((part) => part.text ?? part.refusal).join(''),
      calls: calls.finish(request, isCutOff),
      reasoning: this.reasoning || undefined,
      isCutOff,
      usage: usage ? { input: usage.input_tokens, output: usage.output_tokens, ...(cached && { cached }) } : undefined,
      opaque: canGoBack ? { provider, data: { items } } : undefined,
    };
  }

  private think(piece: string): void {
    this.reasoning += piece;
    this.options.onReasoning?.(piece);
  }
}
