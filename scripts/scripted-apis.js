// How the scripted server spells a reply in each API. `messagesOf` gives a request's history in the chat API's form.

export function chunk(delta, finishReason = null) {
  return { choices: [{ index: 0, delta, finish_reason: finishReason }] };
}

export const CHAT = {
  messagesOf: ({ messages }) => messages,
  reasoning: (text) => chunk({ reasoning_content: text }),
  text: (content) => chunk({ content }),
  ending: ({ calls, usage: { input, output, cached }, isCutOff }) => [
    ...calls.map(({ id, ...call }, index) => chunk({ tool_calls: [{ index, id, type: 'function', function: call }] })),
    chunk({}, isCutOff ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop'),
    {
      choices: [],
      usage: { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: { cached_tokens: cached } },
    },
    'data: [DONE]\n\n',
  ],
};

export const RESPONSES = {
  messagesOf({ instructions, input }) {
    const messages = [{ role: 'system', content: instructions }];
    for (const { type, role, content, call_id: id, name, arguments: text, output } of input) {
      if (type === 'message') messages.push({ role, content: content[0].text ?? content });
      if (type === 'function_call_output') messages.push({ role: 'tool', tool_call_id: id, content: output });
      if (type !== 'function_call') continue;
      if (messages.at(-1).role !== 'assistant') messages.push({ role: 'assistant', content: null });
      (messages.at(-1).tool_calls ??= []).push({ id, function: { name, arguments: text } });
    }
    return messages;
  },
  reasoning: (delta) => ({ type: 'response.reasoning_summary_text.delta', delta }),
  text: (delta) => ({ type: 'response.output_text.delta', delta }),
  ending({ reasoning, text, calls, usage: { input, output, cached }, isCutOff }) {
    const items = [
      reasoning && { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: `sealed ${reasoning}` },
      text && { type: 'message', id: 'msg_1', role: 'assistant', content: [{ type: 'output_text', text }] },
      ...calls.map(({ id, ...call }) => ({ type: 'function_call', id: `fc_${id}`, call_id: id, ...call })),
    ].filter(Boolean);
    const response = {
      output: items,
      usage: { input_tokens: input, output_tokens: output, input_tokens_details: { cached_tokens: cached } },
      incomplete_details: isCutOff ? { reason: 'max_output_tokens' } : null,
    };
    return [
      ...items.map((item) => ({ type: 'response.output_item.done', item })),
      { type: isCutOff ? 'response.incomplete' : 'response.completed', response },
    ];
  },
};
