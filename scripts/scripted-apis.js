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
      if (type === 'message') {
        const urls = [content].flat().flatMap((part) => part.image_url ?? []);
        messages.push({ role, content: withImages(content[0].text ?? content, urls) });
      }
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

/** Blocks are numbered by their kind: thinking, text, and then the calls. */
export const ANTHROPIC = {
  frame: (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`,
  errorBody: (message) => ({ type: 'error', error: { type: 'api_error', message } }),
  keepsOwnMessages: true,
  messagesOf: ({ system = [], messages }) => [
    { role: 'system', content: system[0]?.text ?? '' },
    ...messages.flatMap(({ role, content }) => (role === 'user' ? fromUserBlocks(content) : fromReplyBlocks(content))),
  ],
  beginning: ({ usage: { input, cached = 0, cacheWritten = 0 } }) => {
    const cache = { cache_read_input_tokens: cached, cache_creation_input_tokens: cacheWritten };
    const usage = { input_tokens: input - cached - cacheWritten, output_tokens: 1, ...cache };
    return [{ type: 'message_start', message: { role: 'assistant', content: [], usage } }];
  },
  reasoning: (thinking, { signature = 'signed' }) =>
    block(0, { type: 'thinking', thinking: '', signature: '' }, [
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature },
    ]),
  textStart: { type: 'content_block_start', index: 1, content_block: { type: 'text', text: '' } },
  text: (text) => (text ? { type: 'content_block_delta', index: 1, delta: { type: 'text_delta', text } } : []),
  ending: ({ calls, usage, isCutOff }) => [
    { type: 'content_block_stop', index: 1 },
    ...calls.flatMap(({ id, name, arguments: json }, index) =>
      block(index + 2, { type: 'tool_use', id, name, input: {} }, [{ type: 'input_json_delta', partial_json: json }]),
    ),
    {
      type: 'message_delta',
      delta: { stop_reason: isCutOff ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn' },
      usage: { input_tokens: null, output_tokens: usage.output },
    },
    { type: 'message_stop' },
  ],
};

export const OLLAMA = {
  contentType: 'application/x-ndjson',
  frame: (event) => `${JSON.stringify(event)}\n`,
  errorBody: (error) => ({ error }),
  keepsOwnMessages: true,
  messagesOf: ({ messages }) =>
    messages.map(({ images = [], content, tool_calls: calls, ...message }) => ({
      ...message,
      content: withImages(
        content,
        images.map((base64) => `data:image/png;base64,${base64}`),
      ),
      tool_calls: calls?.map(({ id, function: { name, arguments: input } }) => chatCall(id, name, input)),
    })),
  reasoning: (thinking) => ({ message: { content: '', thinking }, done: false }),
  text: (content) => (content ? { message: { content }, done: false } : []),
  ending: ({ calls, usage, isCutOff }) => [
    ...calls.map(({ id, name, arguments: json }) => ({
      message: { content: '', tool_calls: [{ id, function: { index: 0, name, arguments: JSON.parse(json) } }] },
      done: false,
    })),
    { done: true, done_reason: isCutOff ? 'length' : 'stop', prompt_eval_count: usage.input, eval_count: usage.output },
  ],
};

function block(index, start, deltas) {
  return [
    { type: 'content_block_start', index, content_block: start },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

function fromUserBlocks(blocks) {
  const messages = [];
  for (const { type, text, tool_use_id: id, content, source } of blocks) {
    if (type === 'tool_result') messages.push({ role: 'tool', tool_call_id: id, content });
    if (type === 'text') messages.push({ role: 'user', content: text });
    if (type === 'image')
      messages.at(-1).content = withImages(messages.at(-1).content, [
        `data:${source.media_type};base64,${source.data}`,
      ]);
  }
  return messages;
}

function fromReplyBlocks(blocks) {
  const calls = blocks
    .filter(({ type }) => type === 'tool_use')
    .map(({ id, name, input }) => chatCall(id, name, input));
  return { role: 'assistant', content: blocks.map(({ text }) => text).join('') || null, tool_calls: calls };
}

function chatCall(id, name, input) {
  return { id, function: { name, arguments: JSON.stringify(input) } };
}

function withImages(content, urls) {
  if (urls.length === 0) return content;
  const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  return [...parts, ...urls.map((url) => ({ type: 'image_url', image_url: { url } }))];
}
