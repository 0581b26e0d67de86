// A server on loopback that speaks the models' APIs and follows a script. It is for the demo and the tests, and is no model.
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ANTHROPIC, CHAT, OLLAMA, RESPONSES } from './scripted-apis.js';

export { chunk } from './scripted-apis.js';

const APIS = {
  '/v1/chat/completions': CHAT,
  '/v1/responses': RESPONSES,
  '/v1/messages': ANTHROPIC,
  '/api/chat': OLLAMA,
};

/**
 * `replyTo(request, turn)` gives one of:
 * - `{ reasoning?, text?, calls?: [name, arguments][], wordMs?, until?, usage?, isCutOff? }`. The stream stops after the
 *   text until `until` resolves.
 * - `{ status, message | body, headers? }`, an error.
 * - `{ chunks, wordMs?, hold? }`, sent as they are, a string as raw bytes. With `hold` the stream is never closed.
 *
 * Requests for a summary, a review, a check or a test call go to `replyAside` and take no turn. `pages` are fixed answers, by path.
 * A request's `messages` are in the chat API's form, and `ownMessages` are those that came through another API.
 */
export async function startScriptedModel(replyTo, { model = 'scripted', key, replyAside = asideReply, pages } = {}) {
  const [requests, sideRequests, faults] = [[], [], []];
  const server = http.createServer(async (incoming, response) => {
    if (key && incoming.headers.authorization !== `Bearer ${key}` && incoming.headers['x-api-key'] !== key)
      return fail(response, { status: 401, message: 'Wrong key.' });
    const page = { '/v1/models': { data: [{ id: model }] }, ...pages }[incoming.url.split('?')[0]];
    if (page) return fail(response, { status: 200, body: page });
    const api = APIS[incoming.url.split('?')[0]];
    if (!api) return fail(response, { status: 404, message: 'No such route.' });

    const body = await json(incoming).catch(() => undefined);
    if (!body) return response.destroy();
    const request = { ...body, messages: api.messagesOf(body), path: incoming.url, headers: incoming.headers };
    if (api.keepsOwnMessages) request.ownMessages = body.messages;
    const isAside =
      isProbe(request) || /^You (write notes|write commit|review|choose)/.test(request.messages[0].content);
    const turn = (isAside ? sideRequests : requests).push(request) - 1;
    const fault = faultIn(request.messages);
    if (fault) faults.push(fault);
    const reply = fault ? { status: 400, message: fault } : await (isAside ? replyAside : replyTo)(request, turn);
    const usage = { input: Math.ceil(JSON.stringify(body).length / 4), output: 20 };
    return reply.status
      ? fail(response, { body: api.errorBody?.(reply.message), ...reply })
      : stream(response, api, { usage, ...reply }, turn);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    sideRequests,
    faults,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function isProbe({ tools }) {
  return (tools?.[0].function ?? tools?.[0])?.name === 'ping';
}

function asideReply(request) {
  return isProbe(request) ? { calls: [['ping', { word: 'hello' }]] } : { text: 'Scripted notes.' };
}

async function stream(response, api, reply, turn) {
  const { reasoning, text = '', calls = [], wordMs, until, chunks, hold } = reply;
  const { frame = (data) => `data: ${JSON.stringify(data)}\n\n`, contentType = 'text/event-stream' } = api;
  const send = (events = []) => {
    for (const event of [events].flat()) response.write(typeof event === 'string' ? event : frame(event));
  };
  response.writeHead(200, { 'content-type': contentType }).flushHeaders();
  if (chunks) {
    for (const data of chunks) {
      send(data);
      if (wordMs) await sleep(wordMs);
    }
    return hold || response.end();
  }
  send(api.beginning?.(reply));
  if (reasoning) send(api.reasoning(reasoning, reply));
  send(api.textStart);
  for (const piece of wordMs ? text.split(/(?<= )/) : [text]) {
    if (response.destroyed) return undefined;
    send(api.text(piece));
    if (wordMs) await sleep(wordMs);
  }
  await until;
  const made = calls.map(([name, input], index) => ({
    id: `call_${turn}_${index}`,
    name,
    arguments: JSON.stringify(input),
  }));
  send(api.ending({ ...reply, text, calls: made }));
  return response.end();
}

/** Like a hosted server, it wants each call answered at once, under an id of its own, and no result without a call. */
function faultIn(messages) {
  const answered = messages.flatMap((message, at) => (message.role === 'tool' ? `${at} ${message.tool_call_id}` : []));
  const asked = messages.flatMap((message, at) =>
    (message.tool_calls ?? []).map(({ id }, index) => `${at + 1 + index} ${id}`),
  );
  if (String(asked) !== String(answered)) return `Results were due at ${asked}, and came at ${answered}.`;
  if (messages.some(({ role, content, tool_calls: calls }) => role === 'assistant' && !content && !calls?.length))
    return 'A reply is empty.';
  if (messages.at(-1).role === 'assistant') return 'The last message is a reply.';
  return new Set(asked.map((call) => call.split(' ')[1])).size < asked.length ? 'An id is used twice.' : undefined;
}

function fail(response, { status, message, body = { error: { message } }, headers }) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
