import { portableId, replayableArguments } from '../calls.js';
import type { Target } from '../http/api-format.js';
import { dataUrlOf } from '../images.js';
import type { Message, ModelRequest } from '../provider.js';
import { effortLevel } from './effort.js';
import { EncodedList, encodeOnce } from './encoded-body.js';

/** A request in the shape of the Responses API. The server is asked to store nothing, so reasoning travels encrypted. */
export function toResponsesRequest({ system, messages, tools }: ModelRequest, target: Target): Record<string, unknown> {
  const { model, provider, maxTokens, uses } = target;
  const reasoning = { effort: effortLevel(target), summary: uses('thinking-summary') ? 'auto' : undefined };
  return {
    model,
    stream: true,
    store: false,
    ...(uses('encrypted-reasoning') && { include: ['reasoning.encrypted_content'] }),
    ...((reasoning.effort ?? reasoning.summary) && { reasoning }),
    max_output_tokens: maxTokens,
    instructions: system,
    input: new EncodedList(messages.map((message) => encodeOnce(message, provider, () => toItems(message, provider)))),
    // Strict mode, the default here, would make every optional argument required.
    ...(tools.length > 0 && { tools: tools.map((spec) => ({ type: 'function', ...spec, strict: false })) }),
  };
}

function toItems(message: Message, provider: string): unknown[] {
  if (message.role === 'user') {
    const { text, images = [] } = message;
    const parts = images.map((image) => ({ type: 'input_image', image_url: dataUrlOf(image), detail: 'auto' }));
    return [
      { type: 'message', role: 'user', content: parts.length > 0 ? [{ type: 'input_text', text }, ...parts] : text },
    ];
  }
  if (message.role === 'tool')
    return [{ type: 'function_call_output', call_id: portableId(message.callId), output: message.text }];

  const { text, calls, opaque } = message;
  const callItems = calls.map((call) => ({
    type: 'function_call',
    call_id: portableId(call.id),
    name: call.name,
    arguments: replayableArguments(call),
  }));
  const items = opaque?.provider === provider ? (opaque.data.items as { type: string }[] | undefined) : undefined;
  if (items) return items.map((item) => (item.type === 'function_call' ? { ...item, ...callItems.shift() } : item));
  const said = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text, annotations: [] }] };
  return text ? [said, ...callItems] : callItems;
}
