// Sends all of Tiller's own HTTP. Node's fetch knows no proxy and gives up after 300 silent seconds. Its http module has
// no such limit, and the editor gives it the user's proxy and certificates too.
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { SecureContext } from 'node:tls';
import * as l10n from '@vscode/l10n';
import type Redirecting from 'follow-redirects';
import { hasCode } from '../base/errors.js';
import { isUntrusted, withSystemCertificates } from './certificates.js';
import { loadRoutes, type Route } from './proxy.js';
import { proxyRefusal, remedyFor } from './remedies.js';

export interface HttpRequest extends Pick<RequestInit, 'method' | 'body' | 'signal' | 'redirect'> {
  headers: Record<string, string>;
  /** On a shared connection a request may be sent twice, which the call of a tool must not be. */
  hasOwnConnection?: boolean;
}

const KEY_HEADERS = ['authorization', 'x-api-key'];

const usedSockets = new WeakSet<object>();
let transport: Promise<typeof Redirecting> | undefined;
let secureContext: SecureContext | undefined;

/** Loads the HTTP client. Node loads the fetch classes and TLS on first use, which would delay the first request. */
export function loadTransport(): Promise<typeof Redirecting> {
  new Headers();
  return (transport ??= import('follow-redirects').then((module) => module.default));
}

export async function sendRequest(url: string, init: HttpRequest): Promise<IncomingMessage> {
  const { method, headers, signal, redirect, hasOwnConnection = false } = init;
  const body = init.body as Buffer | string | undefined;
  const [{ http, https }, routeTo] = await Promise.all([loadTransport(), loadRoutes(signal ?? undefined)]);
  const direct = hasOwnConnection ? false : undefined;
  const agentsOf = (chosen: Route | undefined): object => ({
    http: chosen?.agent ?? direct,
    https: chosen?.agent ?? direct,
  });
  const trusted = secureContext;
  let route = routeTo(url);
  let otherOrigin: string | undefined;
  let isReused: boolean | undefined;
  const options = {
    method,
    headers: { ...headers },
    signal: signal ?? undefined,
    agents: agentsOf(route),
    secureContext: trusted,
    followRedirects: redirect !== 'manual',
    maxBodyLength: Infinity,
    // By itself, the library would send the key on to a subdomain, or from HTTP to HTTPS.
    beforeRedirect(next: object) {
      const { href, headers: sent } = next as { href: string; headers: Record<string, string> };
      route = routeTo(href);
      Object.assign(next, { agents: agentsOf(route) });
      const { origin } = new URL(href);
      if (origin === new URL(url).origin) return;
      otherOrigin = origin;
      for (const name of KEY_HEADERS) Reflect.deleteProperty(sent, name);
    },
  };

  let incoming: IncomingMessage;
  try {
    incoming = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = (url.startsWith('https:') ? https : http).request(url, options, resolve);
      request.on('error', reject).on('socket', (socket: Socket) => {
        isReused = usedSockets.has(socket);
        // If a request is aborted as its reply ends, Node has stopped listening by the time the socket tells of it.
        if (!isReused) usedSockets.add(socket.on('error', () => undefined));
      });
      // Node tells of an abort only once the request has its socket.
      if (route) signal?.addEventListener('abort', () => reject(signal.reason as Error), { once: true });
      if (body) {
        request.setHeader('content-length', Buffer.byteLength(body));
        request.write(body);
      }
      // `end(body)` would end only once connected. A proxy's agent, the editor's too, then sends the headers twice.
      request.end();
    });
    if (route) requireLetThrough(incoming);
  } catch (error) {
    // A server may close an idle connection just as a request sets out on it.
    if (isReused && hasCode(error, 'ECONNRESET', 'EPIPE')) return sendRequest(url, init);
    if (trusted || !isUntrusted(error)) throw signal?.aborted ? error : withRemedy(error, route);
    secureContext ??= await withSystemCertificates();
    return sendRequest(url, init);
  }
  if (otherOrigin && incoming.statusCode === 401 && KEY_HEADERS.some((name) => name in headers)) {
    incoming.resume();
    throw new Error(l10n.t('it redirects to {0}. The key goes only to the address that you set up.', otherOrigin));
  }
  return incoming;
}

/** A proxy's refusal of a tunnel comes as if it were the server's answer, only without TLS. */
function requireLetThrough(incoming: IncomingMessage): void {
  const { statusCode = 0, socket, responseUrl = '' } = incoming as IncomingMessage & { responseUrl?: string };
  if (statusCode !== 407 && (!responseUrl.startsWith('https:') || 'encrypted' in socket)) return;
  incoming.resume();
  throw new Error(proxyRefusal(statusCode));
}

function withRemedy(error: unknown, route: Route | undefined): unknown {
  const first: unknown = error instanceof AggregateError ? error.errors[0] : error;
  const remedy = remedyFor(first, route?.proxy);
  if (remedy && first instanceof Error) first.message = `${first.message.trim()}. ${remedy}`;
  return first;
}
