import type Anthropic from '@anthropic-ai/sdk';
import type { Usage } from '../../protocol/events/events.js';
import { CallAssembler } from '../calls.js';
import type { ReplyReader, Target } from '../http/api-format.js';
import { contentFilterError } from '../http/errors.js';
import type { ModelRequest, Reply, StreamOptions } from '../provider.js';
import type { StreamPhase } from '../stream-timeout.js';
import { StreamedWords } from '../streamed-words.js';
import type { AnthropicData } from './request.js';

type Counts = Partial<Omit<Anthropic.MessageDeltaUsage, 'server_tool_use'>>;

/** Puts a reply together from the events of the Messages API. */
export class AnthropicReply implements ReplyReader {
  phase: StreamPhase = 'waiting';
  /** The SDK closes the connection of a stream that is not read to its end. */
  readonly isComplete = false;
  private readonly blocks = new Map<number, Anthropic.ContentBlock>();
  private readonly inputs = new Map<number, string>();
  private readonly counts: Counts = {};
  private readonly words: StreamedWords;
  private isCutOff = false;

  constructor(
    private readonly options: StreamOptions,
    private readonly target: Target,
  ) {
    this.words = new StreamedWords(options);
  }

  add(event: Anthropic.RawMessageStreamEvent): void {
    switch (event.type) {
      case 'message_start':
        return this.count(event.message.usage);
      case 'content_block_start':
        if (event.content_block.type === 'thinking' && this.words.soFar.reasoning) this.words.think('\n\n');
        return void this.blocks.set(event.index, { ...event.content_block });
      case 'content_block_delta':
        this.phase = 'streaming';
        return this.take(event.index, event.delta);
      case 'message_delta': {
        const reason = event.delta.stop_reason;
        if (reason === 'refusal') throw contentFilterError();
        this.isCutOff = reason === 'max_tokens' || reason === 'model_context_window_exceeded';
        if (reason) this.phase = 'finished';
        return this.count(event.usage);
      }
      default:
    }
  }

  toReply(request: ModelRequest): Reply {
    const { text } = this.words.soFar;
    const { isCutOff, target } = this;
    const calls = new CallAssembler();
    const kept: NonNullable<AnthropicData['blocks']> = [];
    for (const [index, block] of this.blocks) {
      if (block.type === 'tool_use') {
        calls.add({ index, id: block.id, name: block.name, arguments: this.inputs.get(index) || block.input });
        kept.push({ type: 'tool_use' });
      } else if (block.type === 'text') kept.push({ type: 'text', text: block.text });
      else if (block.type === 'redacted_thinking' || (block.type === 'thinking' && block.signature)) kept.push(block);
    }
    const endsInCall = [...this.blocks.values()].at(-1)?.type === 'tool_use';
    const data: AnthropicData = {
      ...(kept.some(({ type }) => type.endsWith('thinking')) && { blocks: kept }),
      ...(!target.uses('earlier-thinking') && { dropsEarlier: true }),
    };
    return {
      text,
      calls: calls.finish(request, isCutOff && endsInCall),
      reasoning: this.words.soFar.reasoning,
      isCutOff,
      usage: usageOf(this.counts),
      opaque: Object.keys(data).length > 0 ? { provider: target.provider, data } : undefined,
    };
  }

  private take(index: number, delta: Anthropic.RawContentBlockDelta): void {
    const block = this.blocks.get(index);
    if (delta.type === 'text_delta' && block?.type === 'text') {
      block.text += delta.text;
      this.words.say(delta.text);
    } else if (delta.type === 'thinking_delta' && block?.type === 'thinking') {
      block.thinking += delta.thinking;
      this.words.think(delta.thinking);
    } else if (delta.type === 'signature_delta' && block?.type === 'thinking') block.signature = delta.signature;
    else if (delta.type === 'input_json_delta') {
      this.inputs.set(index, (this.inputs.get(index) ?? '') + delta.partial_json);
      this.options.onCallText?.(delta.partial_json);
    }
  }

  /** Each count is a running total, and an event has null for those that it does not report. */
  private count(counts: Counts = {}): void {
    Object.assign(this.counts, Object.fromEntries(Object.entries(counts).filter(([, value]) => value)));
  }
}

/** The API's `input_tokens` leaves out what was read from the cache and what was written to it. */
function usageOf(counts: Counts): Usage | undefined {
  const cached = counts.cache_read_input_tokens ?? 0;
  const cacheWritten = counts.cache_creation_input_tokens ?? 0;
  const input = (counts.input_tokens ?? 0) + cached + cacheWritten;
  if (input === 0) return undefined;
  return { input, output: counts.output_tokens ?? 0, ...(cached && { cached }), ...(cacheWritten && { cacheWritten }) };
}
