import { portableId, replayableArguments } from '../calls.js';
import type { Target } from '../http/api-format.js';
import type { Message, ModelRequest } from '../provider.js';

export function toOllamaRequest({ system, messages, tools }: ModelRequest, target: Target): object {
  const calls = messages.flatMap((message) => (message.role === 'assistant' ? message.calls : []));
  const toolNames = new Map(calls.map(({ id, name }) => [id, name]));
  return {
    model: target.model,
    stream: true,
    messages: [
      { role: 'system', content: system },
      ...messages.map((message) => toOllamaMessage(message, target.provider, toolNames)),
    ],
    ...(tools.length > 0 && { tools: tools.map((spec) => ({ type: 'function', function: spec })) }),
    think: thinkValue(target),
    options: { num_ctx: target.contextWindow },
    // With these off, a conversation that does not fit is refused, and Tiller compacts it.
    truncate: false,
    shift: false,
  };
}

/** Some models take a level, and the others only on or off. */
function thinkValue({ effort, uses }: Target): string | boolean | undefined {
  if (!effort || !uses('thinking')) return undefined;
  if (effort === 'off') return false;
  return uses('effort') ? effort : true;
}

function toOllamaMessage(message: Message, provider: string, toolNames: Map<string, string>): object {
  const { role, text: content } = message;
  if (message.role === 'user') return { role, content, images: message.images?.map(({ base64 }) => base64) };
  if (message.role === 'tool')
    return { role, content, tool_name: toolNames.get(message.callId), tool_call_id: portableId(message.callId) };
  const toolCalls = message.calls.map((call) => ({
    id: portableId(call.id),
    function: { name: call.name, arguments: JSON.parse(replayableArguments(call)) as unknown },
  }));
  return {
    role,
    content,
    thinking: message.opaque?.provider === provider ? message.opaque.data.thinking : undefined,
    ...(toolCalls.length > 0 && { tool_calls: toolCalls }),
  };
}
