import filler from '../../../prompts/filler.md';
import { portableId, replayableArguments } from '../calls.js';
import { dataUrlOf } from '../images.js';
import type { Message, ModelRequest } from '../provider.js';
import type { Target } from './api-format.js';
import { EncodedList, encodeItems, encodeOnce } from './encoded-body.js';

type Assistant = Extract<Message, { role: 'assistant' }>;

/** Gemini wants its signature on each call, and takes this for a call that another model made. */
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };

/** A request in the shape of the Chat Completions API. */
export function toChatRequest({ system, messages, tools }: ModelRequest, target: Target): Record<string, unknown> {
  const { model, host, provider, isStrict } = target;
  const foreignIds = new Set(
    messages.filter((message) => message.role === 'assistant' && message.opaque?.provider !== provider).flatMap(idsIn),
  );
  const idOf = (id: string): string => (foreignIds.has(id) ? portableId(id, isStrict) : id);
  const toChatMessage = (message: Message): object => {
    if (message.role === 'assistant') return toAssistant(message, target, idOf);
    return message.role === 'tool'
      ? { role: 'tool', tool_call_id: idOf(message.callId), content: message.text }
      : { role: 'user', content: contentOf(message) };
  };
  const formOf = (message: Message): string =>
    foreignIds.size === 0 ? provider : JSON.stringify([provider, idsIn(message).map(idOf)]);
  return {
    model,
    stream: true,
    stream_options: { include_usage: true },
    messages: new EncodedList([
      encodeItems([{ role: 'system', content: system }]),
      ...(isStrict ? takingTurns(messages) : messages).map((message) =>
        encodeOnce(message, formOf(message), () => [toChatMessage(message)]),
      ),
    ]),
    ...(tools.length > 0 && { tools: tools.map((spec) => ({ type: 'function', function: spec })) }),
    // Claude caches a prompt only when asked to.
    ...(host === 'openrouter.ai' && model.includes('anthropic/') && { cache_control: { type: 'ephemeral' } }),
  };
}

function idsIn(message: Message): string[] {
  if (message.role === 'assistant') return message.calls.map(({ id }) => id);
  return message.role === 'tool' ? [message.callId] : [];
}

function contentOf({ text, images = [] }: Message & { role: 'user' }): unknown {
  const parts = images.map((image) => ({ type: 'image_url', image_url: { url: dataUrlOf(image) } }));
  return parts.length > 0 ? [{ type: 'text', text }, ...parts] : text;
}

function takingTurns(messages: readonly Message[]): Message[] {
  const turns: Message[] = [];
  for (const message of messages) {
    const last = message.role === 'user' ? turns.at(-1) : undefined;
    if (last?.role === 'tool') turns.push({ role: 'assistant', text: filler.trim(), calls: [] });
    if (last?.role === 'user' && message.role === 'user') {
      last.text += `\n\n${message.text}`;
      last.images = [...(last.images ?? []), ...(message.images ?? [])];
    } else turns.push({ ...message });
  }
  return turns;
}

function toAssistant(
  { text, calls, opaque }: Assistant,
  { provider, host }: Target,
  idOf: (id: string) => string,
): object {
  const isOwn = opaque?.provider === provider;
  const { extras, ...reasoning } = isOwn ? opaque.data : {};
  const isGemini = host === 'generativelanguage.googleapis.com';
  const toolCalls = calls.map((call, index) => ({
    id: idOf(call.id),
    type: 'function',
    function: { name: call.name, arguments: replayableArguments(call) },
    extra_content: (Array.isArray(extras) && (extras[index] as unknown)) || (isGemini && !isOwn ? UNSIGNED : undefined),
  }));
  return {
    ...(host === 'api.deepseek.com' && { reasoning_content: '' }),
    ...reasoning,
    role: 'assistant',
    content: text || null,
    ...(calls.length > 0 && { tool_calls: toolCalls }),
  };
}
