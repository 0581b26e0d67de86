// A scripted model for agents that bring their own prompts and tools. It is no model.
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { ANTHROPIC, CHAT, RESPONSES } from '../../scripts/scripted-apis.js';
import { afterTest } from '../support/clean-up.js';

const APIS = { '/v1/messages': ANTHROPIC, '/v1/responses': RESPONSES, '/v1/chat/completions': CHAT };
const USAGE = { input: 100, output: 10, cached: 0 };

/**
 * Each request with tools gets the next of `script`: `{ text }`, or `{ calls }` as a list of names with arguments.
 * `requests` has those requests as JSON text. Any other, as for a title, gets a word.
 */
export async function startModel(script) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const api = APIS[request.url.split('?')[0]];
    const body = await json(request).catch(() => undefined);
    if (!api || !body) return response.writeHead(404).end();
    const turn = body.tools?.length ? requests.push(JSON.stringify(body)) : 0;
    const { text = '', calls = [] } = turn ? (script.shift() ?? { text: 'Done.' }) : { text: 'Title' };
    const reply = {
      text,
      usage: USAGE,
      calls: calls.map(([name, input], at) => ({ id: `call_${turn}_${at}`, name, arguments: JSON.stringify(input) })),
    };
    const { frame = (data) => `data: ${JSON.stringify(data)}\n\n` } = api;
    // Codex takes no text before its item has begun, and shows the item when it is done.
    const events = [api.beginning?.(reply), api.textStart, api !== RESPONSES && api.text(text), api.ending(reply)];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of events.flat().filter(Boolean))
      response.write(typeof event === 'string' ? event : frame(withIds(event, turn)));
    return response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, script, requests };
}

function withIds(event, turn) {
  if (event.message) return { ...event, message: { ...event.message, id: `msg_${turn}`, model: 'scripted' } };
  if (event.item?.type === 'message') return { ...event, item: { ...event.item, id: `msg_${turn}` } };
  if (!event.response) return event;
  const usage = { ...event.response.usage, total_tokens: USAGE.input + USAGE.output };
  return { ...event, response: { ...event.response, id: `response_${turn}`, usage } };
}
