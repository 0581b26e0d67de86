import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { Readable } from 'node:stream';
import { createParser } from 'eventsource-parser';
import type Redirecting from 'follow-redirects';
import OpenAI, { APIError } from 'openai';
import { hasCode } from '../../base/errors.js';
import { streamError } from './errors.js';

/** Marks the end of a stream that the server says is whole. */
export const DONE = Symbol('done');

/** The bodies of a model's replies. As web streams they would be slower to read, and much slower to stop. */
const replies = new WeakMap<Response, IncomingMessage>();
const usedSockets = new WeakSet<object>();
let transport: Promise<typeof Redirecting> | undefined;

/** A client that sends this key and nothing from the OPENAI_* variables, which must not reach another vendor's server. */
export function clientFor(baseURL: string, apiKey: string | undefined): OpenAI {
  const headers: Record<string, string> = { 'content-type': 'application/json', 'user-agent': 'tiller' };
  if (apiKey) headers.authorization = `Bearer ${apiKey}`;
  // Anthropic's model list, unlike its chat, takes a key only in its own headers.
  if (apiKey && new URL(baseURL).hostname === 'api.anthropic.com')
    Object.assign(headers, { 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' });
  return new Client({
    baseURL,
    apiKey: 'sent by fetch',
    fetch: (url, init) => send(url as string, { ...init, headers }),
    timeout: 2 ** 31 - 1,
    maxRetries: 0,
    logLevel: 'off',
  });
}

/** Loads the HTTP client. Node loads the fetch classes and TLS on first use, which would delay the first request. */
export function loadTransport(): Promise<typeof Redirecting> {
  new Headers();
  return (transport ??= import('follow-redirects').then((module) => module.default));
}

/**
 * Yields each event's data. The openai package's reader hides [DONE], so whole and broken streams would look alike.
 * Ending the iteration does not close the connection. The request's signal does.
 */
export async function* eventsOf(response: Response): AsyncGenerator {
  for await (const data of dataIn(response)) {
    if (data.trim() === '') continue;
    const event: unknown = data.trim() === '[DONE]' ? DONE : JSON.parse(data);
    const error = errorIn(event);
    if (error) throw streamError(error);
    yield event;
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

class Client extends OpenAI {
  /** The openai package looks for an error in one field only, and servers use several. */
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    message: string | undefined,
    headers: Headers,
  ): APIError {
    const error = errorIn(body) ?? body;
    const details = typeof error === 'string' ? { message: error } : error;
    return super.makeStatusError(status, { error: details }, message, headers);
  }
}

function errorIn(body: unknown): unknown {
  if (Array.isArray(body)) return errorIn(body[0]);
  return typeof body === 'object' && body !== null && 'error' in body ? body.error : undefined;
}

/**
 * Node's fetch gives up after 300 silent seconds, and the editor overrides the option that would lift that. Its http
 * module has no such limit, and the editor gives it the user's proxy and certificates too.
 */
async function send(url: string, init: RequestInit & { headers: Record<string, string> }): Promise<Response> {
  const { method, headers, body, signal } = init;
  const { http, https } = await loadTransport();
  const incoming = await new Promise<IncomingMessage | undefined>((resolve, reject) => {
    const options = { method, headers, signal: signal ?? undefined, maxBodyLength: Infinity };
    const request = (url.startsWith('https:') ? https : http).request(url, options, resolve);
    let isReused = false;
    request.on('socket', (socket: Socket) => {
      isReused = usedSockets.has(socket);
      // If a request is aborted as its reply ends, Node has stopped listening by the time the socket tells of it.
      if (!isReused) usedSockets.add(socket.on('error', () => undefined));
    });
    request.on('error', (error) =>
      isReused && hasCode(error, 'ECONNRESET', 'EPIPE') ? resolve(undefined) : reject(error),
    );
    if (Buffer.isBuffer(body)) request.setHeader('content-length', body.length);
    request.end(body as Buffer | undefined);
  });
  // A server may close an idle connection just as a request sets out on it.
  if (!incoming) return send(url, init);
  const received = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  const head = { status: incoming.statusCode, headers: received };
  const response = new Response(null, head);
  if (method !== 'POST' || !response.ok) return new Response(Readable.toWeb(incoming) as ReadableStream, head);
  replies.set(response, incoming);
  return response;
}
