import * as z from 'zod';
import type { Usage } from '../../protocol/events/events.js';
import { CallAssembler } from '../calls.js';
import type { ReplyReader, Target } from '../http/api-format.js';
import { BetterApi, contentFilterError, streamError } from '../http/errors.js';
import type { ModelRequest, Reply, StreamOptions } from '../provider.js';
import { fingerprintTraits } from '../servers.js';
import type { StreamPhase } from '../stream-timeout.js';
import { StreamedWords } from '../streamed-words.js';
import { ThinkTags } from '../think-tags.js';
import { DONE } from './client.js';
import { WrittenCalls } from './written-calls.js';

// Servers leave out any part of a chunk, so every part is optional.
const text = z.string().nullish();
const count = z.number().nullish().catch(undefined);
const named = z.object({ name: text, arguments: z.unknown().optional() });
const callPiece = z.object({
  index: z.coerce.number().nullish().catch(undefined),
  id: z.coerce.string().nullish(),
  function: named.nullish(),
  extra_content: z.unknown().optional(),
});
const detail = z.looseObject({ type: text, index: count, text, summary: text });
const delta = z.object({
  content: z
    .union([text, z.array(z.object({ text })).transform((parts) => parts.map((part) => part.text).join(''))])
    .optional(),
  refusal: text,
  reasoning_content: text,
  reasoning: text.catch(undefined),
  reasoning_details: z.array(detail).nullish(),
  tool_calls: z.array(callPiece).nullish(),
  function_call: named.nullish(),
});
const usageSchema = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  total_tokens: count,
  prompt_cache_hit_tokens: count,
  prompt_tokens_details: z.object({ cached_tokens: count }).nullish(),
  cost: count,
});
const choice = z.object({
  delta: delta.nullish(),
  message: delta.nullish(),
  finish_reason: text,
  error: z.unknown().optional(),
});
const chunkSchema = z.object({
  choices: z.array(choice).nullish(),
  usage: usageSchema.nullish(),
  system_fingerprint: text.catch(undefined),
});

const BROKEN_OFF = /error|abort|malformed|insufficient/i;

/** Puts a reply together from Chat Completions chunks. */
export class ChatReply implements ReplyReader {
  phase: StreamPhase = 'waiting';
  isComplete = false;
  private readonly reply: Partial<Reply> = {};
  private readonly words: StreamedWords;
  private isCallDue = false;
  private readonly calls = new CallAssembler();
  private readonly tags = new ThinkTags(
    (piece) => (this.writtenCalls ? this.writtenCalls.add(piece) : this.words.say(piece)),
    (piece) => this.words.think(piece),
  );
  private writtenCalls: WrittenCalls | undefined;
  /** Reasoning goes back to the server in the same fields in which it came. */
  private readonly reasoningToReturn: {
    reasoning?: string;
    reasoning_content?: string;
    reasoning_details?: z.infer<typeof detail>[];
  } = {};

  constructor(
    private readonly options: StreamOptions,
    private readonly target: Target,
  ) {
    this.words = new StreamedWords(options);
  }

  add(event: unknown): void {
    if (event === DONE) {
      this.isComplete = true;
      if (this.phase === 'streaming') this.phase = 'finished';
      return;
    }
    const { choices, usage, system_fingerprint: fingerprint } = chunkSchema.parse(event);
    if (this.phase === 'waiting' && fingerprint) this.recognise(fingerprint);
    const { delta: added, message, finish_reason: reason, error } = choices?.[0] ?? {};
    if (usage?.prompt_tokens) Object.assign(this.reply, { usage: usageOf(usage), costUsd: usage.cost ?? undefined });
    if (error || BROKEN_OFF.test(reason ?? '')) throw streamError(error ?? reason);
    if (reason === 'content_filter') throw contentFilterError();

    // Some servers end with the whole message again.
    const change = added ?? (this.phase === 'waiting' ? message : undefined);
    if (change) this.take(change);
    if (reason === 'tool_calls') this.isCallDue = true;
    if (reason) this.phase = 'finished';
    if (reason === 'length' || reason === 'max_tokens') this.reply.isCutOff = true;
  }

  toReply(request: ModelRequest): Reply {
    const { provider } = this.target;
    this.tags.end();
    const areCallsWritten = this.takeWrittenCalls();
    const extras = this.calls.extras();
    if (this.isCallDue && extras.length === 0 && !this.words.soFar.text.trim())
      throw streamError('it announced a tool call and sent none');
    const { reasoning, ...fields } = this.reasoningToReturn;
    // OpenRouter and vLLM repeat in `reasoning` what they send in another field.
    const returned = fields.reasoning_details || fields.reasoning_content ? fields : { ...fields, reasoning };
    const data = { ...returned, ...(extras.some(Boolean) && { extras }), ...(areCallsWritten && { areCallsWritten }) };
    return {
      ...this.reply,
      ...this.words.soFar,
      calls: this.calls.finish(request, this.reply.isCutOff),
      opaque: { provider, data },
    };
  }

  private recognise(fingerprint: string): void {
    const { nativeApi, leavesCallsInText } = fingerprintTraits(fingerprint);
    if (nativeApi && this.target.uses('native-api')) throw new BetterApi(nativeApi);
    if (leavesCallsInText)
      this.writtenCalls ??= new WrittenCalls(
        (piece) => this.words.say(piece),
        (piece) => this.options.onCallText?.(piece),
      );
  }

  /** A server that has read calls out of the reply knows the model's form for them, so the rest is text. */
  private takeWrittenCalls(): boolean {
    if (this.calls.extras().length > 0) this.writtenCalls?.release();
    const written = this.writtenCalls?.end() ?? [];
    for (const call of written) this.calls.add(call);
    return written.length > 0;
  }

  private take(change: z.infer<typeof delta>): void {
    const {
      content,
      refusal,
      reasoning_content: thought,
      reasoning,
      reasoning_details: details,
      function_call,
    } = change;
    const pieces = change.tool_calls ?? (function_call ? [{ function: function_call }] : []);
    const hasToken = content || refusal || thought || reasoning || details?.length || pieces.length > 0;
    if (this.phase === 'waiting' && hasToken) this.phase = 'streaming';

    if (typeof thought === 'string')
      this.reasoningToReturn.reasoning_content = (this.reasoningToReturn.reasoning_content ?? '') + thought;
    if (reasoning) this.reasoningToReturn.reasoning = (this.reasoningToReturn.reasoning ?? '') + reasoning;
    for (const piece of details ?? []) addDetail((this.reasoningToReturn.reasoning_details ??= []), piece);
    this.words.think(thought || reasoning || (details ?? []).map((piece) => piece.text ?? piece.summary).join(''));
    this.tags.add(content || (refusal ?? ''));
    for (const { index, id, function: part, extra_content: extra } of pieces) {
      this.calls.add({ index, id, extra, ...part });
      this.options.onCallText?.(typeof part?.arguments === 'string' ? part.arguments : '');
    }
  }
}

/** A signature holds for a whole block, so its pieces are joined before it goes back. */
function addDetail(details: z.infer<typeof detail>[], piece: z.infer<typeof detail>): void {
  const last = details.at(-1);
  const field = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' ? 'summary' : undefined;
  if (!field || !last || last.type !== piece.type || last.index !== piece.index || last.signature)
    return void details.push(piece);
  const given = Object.entries(piece).filter(([, value]) => value);
  Object.assign(last, Object.fromEntries(given), { [field]: (last[field] ?? '') + (piece[field] ?? '') });
}

function usageOf(usage: z.infer<typeof usageSchema>): Usage {
  const input = usage.prompt_tokens ?? 0;
  // Gemini counts reasoning in the total alone.
  const output = Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - input);
  const cached = usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens;
  return cached ? { input, output, cached } : { input, output };
}
