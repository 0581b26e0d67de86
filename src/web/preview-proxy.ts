import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import * as l10n from '@vscode/l10n';
import { orUndefined } from '../base/errors.js';
import { canonicalHost, localPort, LOOPBACK } from '../exec/network/destinations.js';
import { agentFor, join, type Loopback } from '../exec/network/loopback.js';

const RETRY_SECONDS = 1;

/**
 * Serves one of the draft's servers on a free port of the user's loopback, so that their own server can keep its port.
 * Connections go in only, so the draft's server gains no network.
 */
export class PreviewProxy {
  /** The port of the draft's server. */
  target = 0;
  forwardedHost: string | undefined;
  private readonly server = http.createServer((request, response) => this.forward(request, response));
  /** The open WebSockets and event streams. A dev server sends its hot reloads through one. */
  private readonly streams = new Set<Duplex | http.ServerResponse>();

  constructor(
    private readonly loopback: Loopback,
    private readonly onPage: (path: string) => void,
  ) {
    this.server.on('upgrade', (request, socket, head) => this.upgrade(request, socket, head));
  }

  get hasHotReload(): boolean {
    return this.streams.size > 0;
  }

  /** Resolves to its origin. */
  async listen(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.server.close().closeAllConnections();
    for (const stream of this.streams) stream.destroy();
  }

  private forward(request: http.IncomingMessage, response: http.ServerResponse): void {
    const { method, url: path = '/' } = request;
    const headers = this.onwardHeaders(request);
    if (!headers) return void response.writeHead(403).end();
    const isPage = method === 'GET' && ['document', 'iframe'].includes(String(headers['sec-fetch-dest']));
    const onward = http.request({ method, path, headers, agent: agentFor(this.loopback, this.target) }, (answer) => {
      const { statusCode = 502, headers: given } = answer;
      if (given['content-type']?.startsWith('text/event-stream')) this.track(response);
      if (isPage && path.startsWith('/') && given.location === undefined) this.onPage(path);
      // Node reads some statuses and headers that it refuses to write.
      const started = orUndefined(() => response.writeHead(statusCode, this.forFrame(given)));
      if (!started) return void response.destroy();
      response.flushHeaders();
      pipeline(answer, response, () => undefined);
    });
    onward.on('error', () => {
      if (response.headersSent) return void response.destroy();
      response.writeHead(502, { 'content-type': 'text/plain; charset=utf-8', refresh: String(RETRY_SECONDS) });
      response.end(l10n.t("The draft's server is not running. This page comes back when it does."));
    });
    response.on('close', () => onward.destroy());
    request.pipe(onward);
  }

  private upgrade(request: http.IncomingMessage, socket: Duplex, head: Buffer): void {
    const { method = 'GET', url = '/' } = request;
    const headers = this.onwardHeaders(request);
    if (!headers) return void socket.destroy();
    const fields = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
    const opening = Buffer.from(`${method} ${url} HTTP/1.1\r\n${fields.join('')}\r\n`, 'latin1');
    this.track(socket);
    join(socket, this.loopback, this.target, Buffer.concat([opening, head]));
  }

  /**
   * Undefined for a foreign host, since any site can point a name of its own at the loopback and read what answers.
   * Dev servers refuse foreign hosts too, so a forwarded request is passed on as a local one.
   */
  private onwardHeaders({ headers }: http.IncomingMessage): http.IncomingHttpHeaders | undefined {
    const { host = '', origin } = headers;
    if (canonicalHost(host.replace(/:\d+$/, '')) === LOOPBACK) return headers;
    if (host !== this.forwardedHost) return undefined;
    const local = localPort(this.target);
    return { ...headers, host: local, ...(origin?.endsWith(`//${host}`) && { origin: `http://${local}` }) };
  }

  private track(stream: Duplex | http.ServerResponse): void {
    this.streams.add(stream);
    stream.once('close', () => this.streams.delete(stream));
  }

  /** The editor shows the page in a frame, which many frameworks forbid. A redirect must not lead to the user's own server. */
  private forFrame(given: http.IncomingHttpHeaders): http.IncomingHttpHeaders {
    const headers: http.IncomingHttpHeaders = { ...given, 'cache-control': 'no-cache' };
    delete headers['x-frame-options'];
    const { location, 'content-security-policy': policy } = given;
    if (policy) headers['content-security-policy'] = String(policy).replace(/frame-ancestors[^;,]*/gi, '');
    const ownOrigin = new RegExp(String.raw`^https?://(localhost|127\.0\.0\.1|0\.0\.0\.0):${this.target}(/|$)`);
    if (location) headers.location = location.replace(ownOrigin, '/');
    return headers;
  }
}
