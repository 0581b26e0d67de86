import type OpenAI from 'openai';
import type { ToolCall } from '../store/events.js';
import type { Message, ModelRequest } from './provider.js';

/** A request in the shape of the Chat Completions API. `provider` names the one whose opaque data may go along. */
export function toChatRequest(
  request: ModelRequest,
  model: string,
  provider: string,
): OpenAI.ChatCompletionCreateParamsStreaming {
  const tools = request.tools.map((spec) => ({ type: 'function' as const, function: spec }));
  return {
    model,
    stream: true,
    stream_options: { include_usage: true },
    messages: [
      { role: 'system', content: request.system },
      ...request.messages.map((message) => toChatMessage(message, provider)),
    ],
    ...(tools.length > 0 && { tools }),
  };
}

function toChatMessage(message: Message, provider: string): OpenAI.ChatCompletionMessageParam {
  switch (message.role) {
    case 'user':
      return { role: 'user', content: message.text };
    case 'tool':
      return { role: 'tool', tool_call_id: message.callId, content: message.text };
    case 'assistant':
      return {
        ...(message.opaque?.provider === provider && message.opaque.data),
        role: 'assistant',
        content: message.text || null,
        ...(message.calls.length > 0 && { tool_calls: message.calls.map(toChatCall) }),
      };
  }
}

/** Servers refuse a history that holds broken JSON, even if they sent it themselves. */
function toChatCall({ id, name, arguments: text }: ToolCall): OpenAI.ChatCompletionMessageToolCall {
  return { id, type: 'function', function: { name, arguments: isJson(text) ? text : '{}' } };
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
