// A Chat Completions server on loopback that follows a script. It is for the demo and the tests, and is no model.
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * `replyTo(request, turn)` gives one of:
 * - `{ text?, calls?: [name, arguments][], wordMs?, until? }`. The stream stops after the text until `until` resolves.
 * - `{ status, message }`, an error.
 * - `{ chunks, hold? }`, sent as they are. With `hold` the stream is never closed.
 */
export async function startScriptedModel(replyTo, { model = 'scripted', key } = {}) {
  const requests = [];
  const server = http.createServer(async (incoming, response) => {
    if (key && incoming.headers.authorization !== `Bearer ${key}`)
      return fail(response, { status: 401, message: 'Wrong key.' });
    if (incoming.url === '/v1/models') return sendJson(response, 200, { data: [{ id: model }] });
    if (incoming.url !== '/v1/chat/completions') return fail(response, { status: 404, message: 'No such route.' });

    const body = await json(incoming).catch(() => undefined);
    if (!body) return response.destroy();
    const request = { ...body, headers: incoming.headers };
    const turn = requests.push(request) - 1;
    const fault = faultIn(request.messages);
    const reply = fault ? { status: 400, message: fault } : await replyTo(request, turn);
    return reply.status ? fail(response, reply) : stream(response, reply, turn);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export function chunk(delta, finishReason = null) {
  return { choices: [{ index: 0, delta, finish_reason: finishReason }] };
}

async function stream(response, { text = '', calls = [], wordMs, until, chunks, hold }, turn) {
  const send = (data) => response.write(`data: ${JSON.stringify(data)}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  if (chunks) {
    chunks.forEach(send);
    return hold || response.end();
  }
  for (const content of wordMs ? text.split(/(?<= )/) : [text]) {
    if (response.destroyed) return undefined;
    send(chunk({ content }));
    if (wordMs) await sleep(wordMs);
  }
  await until;
  for (const [index, [name, input]] of calls.entries()) {
    const call = {
      index,
      id: `call_${turn}_${index}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    };
    send(chunk({ tool_calls: [call] }));
  }
  send(chunk({}, calls.length > 0 ? 'tool_calls' : 'stop'));
  send({ choices: [], usage: { prompt_tokens: 1000, completion_tokens: 100 } });
  return response.end('data: [DONE]\n\n');
}

/** Like a hosted server, it wants each call answered at once, and no result without a call. */
function faultIn(messages) {
  const answered = messages.flatMap((message, at) => (message.role === 'tool' ? `${at} ${message.tool_call_id}` : []));
  const asked = messages.flatMap((message, at) =>
    (message.tool_calls ?? []).map(({ id }, index) => `${at + 1 + index} ${id}`),
  );
  return String(asked) === String(answered) ? undefined : `Results were due at ${asked}, and came at ${answered}.`;
}

function fail(response, { status, message }) {
  sendJson(response, status, { error: { message } });
}

function sendJson(response, status, body) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
