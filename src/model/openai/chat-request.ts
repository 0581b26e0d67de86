import filler from '../../../prompts/filler.md';
import { portableId, replayableArguments } from '../calls.js';
import type { Message, ModelRequest } from '../provider.js';
import type { Target } from './wire.js';

type Assistant = Extract<Message, { role: 'assistant' }>;

/** Gemini wants its signature on each call, and takes this for a call that another model made. */
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };

/** A request in the shape of the Chat Completions API. */
export function toChatRequest({ system, messages, tools }: ModelRequest, target: Target): Record<string, unknown> {
  const { model, host, provider, isStrict } = target;
  const foreignIds = new Set(
    messages.flatMap((message) =>
      message.role === 'assistant' && message.opaque?.provider !== provider ? message.calls.map(({ id }) => id) : [],
    ),
  );
  const idOf = (id: string): string => (foreignIds.has(id) ? portableId(id, isStrict) : id);
  const toChatMessage = (message: Message): object => {
    if (message.role === 'assistant') return toAssistant(message, target, idOf);
    return message.role === 'tool'
      ? { role: 'tool', tool_call_id: idOf(message.callId), content: message.text }
      : { role: 'user', content: message.text };
  };
  return {
    model,
    stream: true,
    stream_options: { include_usage: true },
    messages: [
      { role: 'system', content: system },
      ...(isStrict ? takingTurns(messages) : messages).map(toChatMessage),
    ],
    ...(tools.length > 0 && { tools: tools.map((spec) => ({ type: 'function', function: spec })) }),
    // Claude caches a prompt only when asked to.
    ...(host === 'openrouter.ai' && model.includes('anthropic/') && { cache_control: { type: 'ephemeral' } }),
  };
}

function takingTurns(messages: readonly Message[]): Message[] {
  const turns: Message[] = [];
  for (const message of messages) {
    const last = message.role === 'user' ? turns.at(-1) : undefined;
    if (last?.role === 'tool') turns.push({ role: 'assistant', text: filler.trim(), calls: [] });
    if (last?.role === 'user') last.text += `\n\n${message.text}`;
    else turns.push({ ...message });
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
