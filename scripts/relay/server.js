// An OpenAI-compatible server on loopback that writes each request to a folder and streams the reply that it finds there.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { CHAT, chunk } from '../scripted-apis.js';
import { abandonWaiting, RequestFolder } from './request-folder.js';
import { newText, partsOf, requestSchema, wholeText } from './request-text.js';

export const RELAY_MODEL = 'relay';

const POLL_MS = 100;
const CHARACTERS_PER_TOKEN = 4;
/** How many answered requests a new one is compared with. */
const REMEMBERED = 100;
/**
 * Tiller gives up on a silent model, and does not count comments or empty chunks before the first token. It does count an
 * empty piece of a call, which adds nothing to the reply.
 */
const HEARTBEAT = chunk({ tool_calls: [{ index: 0 }] });

export async function startRelay({ folder, port, log }) {
  const answered = [];
  const underWay = new Set();

  async function relay(body, response) {
    const parts = partsOf(body);
    const request = new RequestFolder(folder, log);
    const whole = wholeText(parts);
    request.open({ 'request.md': whole, 'new.md': newText(parts, answered), ...parts.images });

    const reply = await awaitReply(request, body.tools, response);
    if (!reply) return request.end(server.listening ? 'cancelled' : 'abandoned');
    answered.push({ name: request.name, tools: parts.tools, messages: parts.messages });
    if (answered.length > REMEMBERED) answered.shift();
    request.end('answered');
    return sendReply(response, reply, request.name, whole);
  }

  async function route(incoming, response) {
    const address = `${incoming.method} ${incoming.url}`;
    if (address === 'GET /v1/models')
      return sendJson(response, 200, { object: 'list', data: [{ id: RELAY_MODEL, object: 'model' }] });
    if (address !== 'POST /v1/chat/completions')
      return sendError(response, 404, 'The relay has only /v1/models and /v1/chat/completions.');
    const { data, error } = requestSchema.safeParse(await json(incoming).catch(() => undefined));
    return error ? sendError(response, 400, z.prettifyError(error)) : relay(data, response);
  }

  const server = http.createServer((incoming, response) => {
    const work = route(incoming, response).catch((error) => {
      log(`A request failed: ${error.message}`);
      if (response.headersSent) response.destroy();
      else sendError(response, 500, error.message);
    });
    underWay.add(work);
    void work.then(() => underWay.delete(work));
  });
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  // A relay that finds its port taken must leave the requests of the running one alone.
  await once(server.listen(port, '127.0.0.1'), 'listening');
  abandonWaiting(folder);

  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    async close() {
      server.close();
      server.closeAllConnections();
      await Promise.all(underWay);
    },
  };
}

/** Undefined if the client leaves first. */
async function awaitReply(request, tools, response) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  while (!response.destroyed) {
    const reply = request.readReply(tools);
    if (reply) return reply;
    sendEvent(response, HEARTBEAT);
    await sleep(POLL_MS);
  }
  return undefined;
}

function sendReply(response, reply, requestName, requestText) {
  const calls = reply.calls.map(({ name, input }, index) => ({
    id: `call_${requestName}_${index + 1}`,
    name,
    arguments: JSON.stringify(input),
  }));
  const usage = { input: tokensIn(requestText), output: tokensIn(JSON.stringify(reply)) };
  for (const event of [CHAT.text(reply.text), ...CHAT.ending({ calls, usage })]) sendEvent(response, event);
  response.end();
}

function tokensIn(text) {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}

function sendEvent(response, data) {
  response.write(typeof data === 'string' ? data : `data: ${JSON.stringify(data)}\n\n`);
}

function sendError(response, status, message) {
  sendJson(response, status, { error: { message } });
}

function sendJson(response, status, body) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
