// Node's fetch gives up after 300 silent seconds, and the editor overrides the option that would lift that. Its http
// module has no such limit, and the editor gives it the user's proxy and certificates too.
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { Readable } from 'node:stream';
import * as l10n from '@vscode/l10n';
import type Redirecting from 'follow-redirects';
import { hasCode } from '../../base/errors.js';

export interface HttpRequest extends Pick<RequestInit, 'method' | 'body' | 'signal'> {
  headers: Record<string, string>;
}

/** For the SDKs, whose own time limits and retries are turned off. */
export const SDK_OPTIONS = { apiKey: 'sent by fetch', timeout: 2 ** 31 - 1, maxRetries: 0, logLevel: 'off' } as const;

const KEY_HEADERS = ['authorization', 'x-api-key'];

const usedSockets = new WeakSet<object>();
let transport: Promise<typeof Redirecting> | undefined;

/** Loads the HTTP client. Node loads the fetch classes and TLS on first use, which would delay the first request. */
export function loadTransport(): Promise<typeof Redirecting> {
  new Headers();
  return (transport ??= import('follow-redirects').then((module) => module.default));
}

/** Used in place of an SDK's headers, which take keys from the environment that must not reach another vendor's server. */
export function headersWith(apiKey: string | undefined): Record<string, string> {
  return {
    'content-type': 'application/json',
    'user-agent': 'tiller',
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
}

export async function sendRequest(url: string, init: HttpRequest): Promise<IncomingMessage> {
  const { method, headers, signal } = init;
  const body = init.body as Buffer | string | undefined;
  const { http, https } = await loadTransport();
  let otherOrigin: string | undefined;
  const incoming = await new Promise<IncomingMessage | undefined>((resolve, reject) => {
    const options = {
      method,
      headers: { ...headers },
      signal: signal ?? undefined,
      maxBodyLength: Infinity,
      // By itself, the library would send the key on to a subdomain, or from HTTP to HTTPS.
      beforeRedirect(next: object) {
        const { href, headers: sent } = next as { href: string; headers: Record<string, string> };
        const { origin } = new URL(href);
        if (origin === new URL(url).origin) return;
        otherOrigin = origin;
        for (const name of KEY_HEADERS) Reflect.deleteProperty(sent, name);
      },
    };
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
    if (body) request.setHeader('content-length', Buffer.byteLength(body));
    request.end(body);
  });
  if (otherOrigin && incoming?.statusCode === 401 && KEY_HEADERS.some((name) => name in headers)) {
    incoming.resume();
    throw new Error(l10n.t('it redirects to {0}. The key goes only to the address that you set up.', otherOrigin));
  }
  // A server may close an idle connection just as a request sets out on it.
  return incoming ?? sendRequest(url, init);
}

export function headOf({ statusCode: status, headers }: IncomingMessage): ResponseInit {
  return { status, headers: Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]) };
}

export function toResponse(incoming: IncomingMessage): Response {
  return new Response(Readable.toWeb(incoming) as ReadableStream, headOf(incoming));
}

/** Settings and presets hold a server's address with `/v1`, which Anthropic's and Ollama's own paths do not follow. */
export function rootOf(baseURL: string): string {
  return baseURL.replace(/(\/v1)?\/*$/, '');
}
