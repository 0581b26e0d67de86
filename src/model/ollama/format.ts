// Ollama's own API. Its OpenAI-compatible API cannot set the window, and silently drops the messages that do not fit.
import type { IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { json, text } from 'node:stream/consumers';
import * as z from 'zod';
import { orUndefined } from '../../base/errors.js';
import { headOf } from '../../net/fetch.js';
import { loadTransport, sendRequest } from '../../net/request.js';
import type { ApiFormat, Connection } from '../http/api-format.js';
import { ConnectionError, errorIn, ServerError, streamError } from '../http/errors.js';
import { headersWith, rootOf } from '../http/request-parts.js';
import { listOpenAIModels } from '../openai/client.js';
import { OllamaReply } from './reply.js';
import { toOllamaRequest } from './request.js';

/** Ollama reserves memory for the whole window, and a model's own window can take tens of gigabytes. */
const DEFAULT_WINDOW = 32_768;

const description = z.object({
  model_info: z.record(z.string(), z.unknown()).nullish(),
  capabilities: z.array(z.string()).nullish(),
  parameters: z.string().nullish(),
  remote_host: z.string().nullish(),
});
const loadedModels = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.number() })) });

export const OLLAMA: ApiFormat = {
  refusals: { effort: /think value|think level/i, thinking: /does not support thinking/ },
  load: loadTransport,
  listModels: (connection, signal) =>
    listOpenAIModels({ ...connection, baseURL: `${rootOf(connection.baseURL)}/v1` }, signal),

  /** A larger window that the user has given the model, in its Modelfile or on the server, is kept. */
  async describe(connection, model, signal) {
    const shown = description.parse(await json(await call(connection, '/api/show', { model }, signal)));
    const [, length] =
      Object.entries(shown.model_info ?? {}).find(([key]) => /^[^.]+\.context_length$/.test(key)) ?? [];
    const modelWindow = Number(length) || undefined;
    const inModelfile = Number(/^num_ctx\s+(\d+)/m.exec(shown.parameters ?? '')?.[1] ?? 0);
    const wanted = Math.max(DEFAULT_WINDOW, inModelfile, await loadedWindow(connection, model, signal));
    return {
      contextWindow: shown.remote_host ? modelWindow : Math.min(wanted, modelWindow ?? Infinity),
      takesImages: shown.capabilities?.includes('vision'),
      features: { thinking: shown.capabilities?.includes('thinking') },
    };
  },

  async *send(connection, request, target, signal) {
    const input = await call(connection, '/api/chat', toOllamaRequest(request, target), signal);
    for await (const line of createInterface({ input })) {
      if (line.trim() === '') continue;
      const event: unknown = JSON.parse(line);
      const error = errorIn(event);
      if (error) throw streamError(error);
      yield event;
    }
  },
  newReader: (options, target) => new OllamaReply(options, target),
};

/** Zero if the model is not loaded, or the server does not tell. */
async function loadedWindow(connection: Connection, model: string, signal: AbortSignal): Promise<number> {
  const answer = await call(connection, '/api/ps', undefined, signal).then(json, () => undefined);
  const { models = [] } = loadedModels.safeParse(answer).data ?? {};
  return models.find(({ name }) => name === model || name === `${model}:latest`)?.context_length ?? 0;
}

async function call(
  { baseURL, apiKey }: Connection,
  path: string,
  body: object | undefined,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const request = { method: body ? 'POST' : 'GET', headers: headersWith(apiKey), body: JSON.stringify(body), signal };
  const incoming = await sendRequest(rootOf(baseURL) + path, request).catch((cause: unknown) => {
    throw new ConnectionError('', { cause });
  });
  // A web application in front of Ollama answers a path that it does not know with its own page.
  const isPage = incoming.statusCode === 200 && incoming.headers['content-type']?.startsWith('text/html');
  if (incoming.statusCode === 200 && !isPage) return incoming;
  const said = await text(incoming);
  const error = errorIn(orUndefined((): unknown => JSON.parse(said))) ?? said;
  throw new ServerError(error, isPage ? 404 : incoming.statusCode, new Headers(headOf(incoming).headers));
}
