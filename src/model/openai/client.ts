import type { IncomingMessage } from 'node:http';
import { createParser } from 'eventsource-parser';
import OpenAI, { APIConnectionError, type APIError } from 'openai';
import * as z from 'zod';
import { getOrCreate } from '../../base/maps.js';
import { headOf, toResponse } from '../../net/fetch.js';
import { sendRequest } from '../../net/request.js';
import type { Connection, ServedModel } from '../http/api-format.js';
import { ConnectionError, errorIn, ServerError, streamError } from '../http/errors.js';
import { headersWith, SDK_OPTIONS } from '../http/request-parts.js';
import { encodeBody } from './encoded-body.js';

/** Marks the end of a stream that the server says is whole. */
export const DONE = Symbol('done');

/** The bodies of a model's replies. As web streams they would be slower to read, and much slower to stop. */
const replies = new WeakMap<Response, IncomingMessage>();
const clients = new WeakMap<Connection, OpenAI>();
/** The last request's buffer, for reuse. Otherwise a long conversation leaves megabytes of garbage at each turn. */
const spareBuffers = new WeakMap<Connection, ArrayBufferLike>();

const size = z.number().positive().optional().catch(undefined);
/** OpenRouter, Groq and vLLM each have a name for the window. */
const modelList = z.object({
  data: z
    .array(z.object({ id: z.string(), context_length: size, context_window: size, max_model_len: size }))
    .nullable(),
});

export async function listOpenAIModels(connection: Connection, signal: AbortSignal): Promise<ServedModel[]> {
  const { data } = modelList.parse(await getJson(connection, '/models', signal));
  return (data ?? []).map((entry) => ({
    model: entry.id,
    contextWindow: entry.context_length ?? entry.context_window ?? entry.max_model_len,
  }));
}

export function getJson(connection: Connection, path: string, signal: AbortSignal): Promise<unknown> {
  return clientFor(connection).get<unknown>(path, { signal }).catch(rethrow);
}

/**
 * Yields each event's data. The openai package's reader hides [DONE], so whole and broken streams would look alike.
 * Ending the iteration does not close the connection. The request's signal does.
 */
export async function* postForEvents(
  connection: Connection,
  path: string,
  fields: Record<string, unknown>,
  signal: AbortSignal,
): AsyncGenerator {
  const body = encodeBody(Object.entries(fields), spareBuffers.get(connection));
  spareBuffers.delete(connection);
  try {
    const response = await clientFor(connection).post(path, { body, signal }).asResponse().catch(rethrow);
    for await (const data of dataIn(response)) {
      if (data.trim() === '') continue;
      const event: unknown = data.trim() === '[DONE]' ? DONE : JSON.parse(data);
      const error = errorIn(event);
      if (error) throw streamError(error);
      yield event;
    }
  } finally {
    spareBuffers.set(connection, body.buffer);
  }
}

async function* dataIn(response: Response): AsyncGenerator<string> {
  const isStream = !response.headers.get('content-type')?.includes('application/json');
  const incoming = replies.get(response);
  const decoder = new TextDecoder();
  const parsed: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => void parsed.push(data) });
  let whole = '';
  try {
    for await (const bytes of (incoming?.iterator({ destroyOnReturn: false }) ?? []) as AsyncIterable<Buffer>) {
      const text = decoder.decode(bytes, { stream: true });
      if (isStream) parser.feed(text);
      else whole += text;
      yield* parsed.splice(0);
    }
  } finally {
    incoming?.resume();
  }
  if (!isStream) yield* [whole + decoder.decode(), '[DONE]'];
}

function clientFor(connection: Connection): OpenAI {
  const { baseURL, apiKey } = connection;
  const fetch = async (url: unknown, init?: RequestInit): Promise<Response> => {
    const incoming = await sendRequest(url as string, { ...init, headers: headersWith(apiKey) });
    const head = new Response(null, headOf(incoming));
    if (init?.method !== 'POST' || !head.ok) return toResponse(incoming);
    replies.set(head, incoming);
    return head;
  };
  return getOrCreate(clients, connection, () => new Client({ ...SDK_OPTIONS, baseURL, fetch }));
}

class Client extends OpenAI {
  /** The openai package looks for an error in one field only, and servers use several. */
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    throw new ServerError(errorIn(body) ?? body ?? text, status, headers);
  }
}

function rethrow(error: unknown): never {
  throw error instanceof APIConnectionError ? new ConnectionError('', { cause: error }) : error;
}
