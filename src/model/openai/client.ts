import { Readable } from 'node:stream';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import redirecting from 'follow-redirects';
import OpenAI, { APIError } from 'openai';
import { streamError } from './errors.js';

/** Marks the end of a stream that the server says is whole. */
export const DONE = Symbol('done');

/** A client that sends this key and nothing from the OPENAI_* variables, which must not reach another vendor's server. */
export function clientFor(baseURL: string, apiKey: string | undefined): OpenAI {
  const headers: Record<string, string> = { 'content-type': 'application/json', 'user-agent': 'tiller' };
  if (apiKey) headers.authorization = `Bearer ${apiKey}`;
  // Its list of models, unlike its chat, takes a key only in its own way.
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

/** The data of each event. The package's own reader hides the end mark, so that whole and broken streams end alike. */
export async function* eventsOf(response: Response): AsyncGenerator {
  const isStream = !response.headers.get('content-type')?.includes('application/json');
  const events = isStream
    ? response.body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())
    : [{ data: await response.text() }, { data: '[DONE]' }];
  for await (const { data } of events ?? []) {
    if (data.trim() === '') continue;
    const event: unknown = data.trim() === '[DONE]' ? DONE : JSON.parse(data);
    const error = errorIn(event);
    if (error) throw streamError(error);
    yield event;
  }
}

class Client extends OpenAI {
  /** The package looks for an error in one place only. */
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    message: string | undefined,
    headers: Headers,
  ): APIError {
    const error = errorIn(body) ?? body;
    return super.makeStatusError(
      status,
      { error: typeof error === 'string' ? { message: error } : error },
      message,
      headers,
    );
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
function send(
  url: string,
  { method, headers, body, signal }: RequestInit & { headers: Record<string, string> },
): Promise<Response> {
  const { http, https } = redirecting;
  return new Promise((resolve, reject) => {
    const options = { method, headers, signal: signal ?? undefined, maxBodyLength: Infinity };
    const request = (url.startsWith('https:') ? https : http).request(url, options, (incoming) => {
      const received = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
      // A Response refuses a body for some statuses, and some statuses altogether.
      resolve(
        Promise.resolve().then(
          () =>
            new Response(Readable.toWeb(incoming) as ReadableStream, {
              status: incoming.statusCode,
              headers: received,
            }),
        ),
      );
    });
    if (typeof body === 'string') request.setHeader('content-length', Buffer.byteLength(body));
    request.on('error', reject).end(body as string | undefined);
  });
}
