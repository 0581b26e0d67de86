import { estimateTokenCount } from 'tokenx';
import type { Message, ModelRequest, Reply } from './provider.js';

/** What a chat template puts around a message or a call. */
const FRAME_TOKENS = 4;
/** Servers count a screenshot as anything from 85 to 1,600. */
const IMAGE_TOKENS = 1000;
/** Counting a longer text would hold up the host, so evenly spaced samples stand for it. */
const MAX_COUNTED_CHARACTERS = 200_000;
const SAMPLES = 100;
const SAMPLE_CHARACTERS = 1000;

/** A session's system prompt is the same for every request. */
let lastSystem = { text: '', tokens: 0 };
const counted = new WeakMap<object, number>();

/** An estimate. Each model has a tokenizer of its own, so the router corrects it by what servers report. */
export function tokensIn(text: string): number {
  if (text.length <= MAX_COUNTED_CHARACTERS) return estimateTokenCount(text);
  const step = Math.floor(text.length / SAMPLES);
  const samples = Array.from({ length: SAMPLES }, (_, n) => text.slice(n * step, n * step + SAMPLE_CHARACTERS));
  return Math.round((estimateTokenCount(samples.join('')) * text.length) / (SAMPLES * SAMPLE_CHARACTERS));
}

/** Messages are never mutated, so each is counted once. */
export function tokensOfMessage(message: Message | Reply): number {
  const calls = 'calls' in message ? message.calls : [];
  const images = ('images' in message && message.images?.length) || 0;
  return once(message, () =>
    calls.reduce(
      (sum, call) => sum + FRAME_TOKENS + tokensIn(call.name + call.arguments),
      FRAME_TOKENS + tokensIn(message.text) + images * IMAGE_TOKENS,
    ),
  );
}

export function tokensOfRequest({ system, tools, messages }: ModelRequest): number {
  if (system !== lastSystem.text) lastSystem = { text: system, tokens: tokensIn(system) };
  const fixed = lastSystem.tokens + once(tools, () => tokensIn(JSON.stringify(tools)));
  return messages.reduce((sum, message) => sum + tokensOfMessage(message), fixed);
}

function once(key: object, count: () => number): number {
  const tokens = counted.get(key) ?? count();
  counted.set(key, tokens);
  return tokens;
}
