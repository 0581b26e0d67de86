import filler from '../../../prompts/filler.md';
import { portableId, replayableArguments } from '../calls.js';
import type { Target } from '../http/api-format.js';
import { dataUrlOf } from '../images.js';
import type { Message, ModelRequest } from '../provider.js';
import { effortFields } from './effort.js';
import { EncodedList, encodeItems, encodeOnce } from './encoded-body.js';
import { withWrittenCalls } from './written-calls.js';

type Assistant = Extract<Message, { role: 'assistant' }>;

/** A request in the shape of the Chat Completions API. */
export function toChatRequest({ system, messages, tools }: ModelRequest, target: Target): Record<string, unknown> {
  const { model, server, provider, maxTokens, uses } = target;
  const isStrict = !uses('free-turns');
  const returnsReasoning =
    messages.some((message) => message.role === 'assistant' && message.opaque?.data.reasoning) &&
    uses('returned-reasoning');
  const form = `${provider} ${returnsReasoning}`;
  const foreignIds = new Set(
    messages.filter((message) => message.role === 'assistant' && message.opaque?.provider !== provider).flatMap(idsIn),
  );
  const idOf = (id: string): string => (foreignIds.has(id) ? portableId(id, isStrict) : id);
  const toChatMessage = (message: Message): object => {
    if (message.role === 'assistant') return toAssistant(message, target, idOf, returnsReasoning);
    return message.role === 'tool'
      ? { role: 'tool', tool_call_id: idOf(message.callId), content: message.text }
      : { role: 'user', content: contentOf(message) };
  };
  const formOf = (message: Message): string =>
    foreignIds.size === 0 ? form : JSON.stringify([form, idsIn(message).map(idOf)]);
  return {
    model,
    stream: true,
    ...(uses('usage') && { stream_options: { include_usage: true } }),
    max_tokens: maxTokens,
    ...effortFields(target),
    messages: new EncodedList([
      encodeItems([{ role: 'system', content: system }]),
      ...(isStrict ? takingTurns(messages) : messages).map((message) =>
        encodeOnce(message, formOf(message), () => [toChatMessage(message)]),
      ),
    ]),
    ...(tools.length > 0 && { tools: tools.map((spec) => ({ type: 'function', function: spec })) }),
    ...(server.cachesOnRequest?.test(model) && uses('caching') && { cache_control: { type: 'ephemeral' } }),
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
  { provider, server }: Target,
  idOf: (id: string) => string,
  returnsReasoning: boolean,
): object {
  const isOwn = opaque?.provider === provider;
  const { extras, reasoning, areCallsWritten, ...reasoningFields } = isOwn ? opaque.data : {};
  const toolCalls = calls.map((call, index) => ({
    id: idOf(call.id),
    type: 'function',
    function: { name: call.name, arguments: replayableArguments(call) },
    extra_content: (Array.isArray(extras) && (extras[index] as unknown)) || (isOwn ? undefined : server.unsignedCall),
  }));
  return {
    ...server.replyFields,
    ...reasoningFields,
    ...(returnsReasoning && { reasoning }),
    role: 'assistant',
    content: areCallsWritten ? withWrittenCalls(text, calls) : text || null,
    ...(calls.length > 0 && { tool_calls: toolCalls }),
  };
}
