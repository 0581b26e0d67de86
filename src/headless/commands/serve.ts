import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import net, { type AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { LOOPBACK_HOSTS } from '../../base/loopback.js';
import { Home } from '../../store/home.js';
import { hostConfig, type HostOptions } from '../host.js';
import { routes } from '../serve/routes.js';
import { Sessions } from '../serve/sessions.js';
import { print, printStatus } from '../terminal/text.js';
import { UsageError } from '../usage-error.js';

export interface ServeOptions extends HostOptions {
  cwd: string;
  host: string;
  port: number;
  allowHost?: string[];
  allowOrigin?: string[];
  rate: number;
  token?: string | undefined;
}

const TOKEN = /^[\x21-\x7e]{16,}$/;

/** Serves until `signal` aborts. Runs that this interrupts can be resumed. */
export async function serve(options: ServeOptions, signal: AbortSignal): Promise<boolean> {
  const { cwd, port, allowHost = [], allowOrigin: origins = [], rate } = options;
  const token = options.token ?? randomBytes(24).toString('base64url');
  if (!TOKEN.test(token)) throw new UsageError('TILLER_TOKEN needs 16 or more ASCII characters, and no space.');
  const wrong = origins.find((origin) => !URL.canParse(origin) || new URL(origin).origin !== origin);
  if (wrong !== undefined) throw new UsageError(`"${wrong}" is not an origin, such as http://localhost:3000.`);

  const name = net.isIPv6(options.host) ? `[${options.host}]` : options.host;
  const sessions = new Sessions({ ...hostConfig(options), cwd: new Home(cwd).workspace });
  const app = routes(sessions, { token, origins, hosts: [name, ...allowHost], requestsPerMinute: rate });
  const listener = getRequestListener((request, env) => app.fetch(toStandardRequest(request), env), {
    overrideGlobalObjects: false,
  });
  const server = http.createServer((request, response) => void listener(request, response));
  await once(server.listen(port, options.host), 'listening');

  if (!LOOPBACK_HOSTS.includes(name))
    printStatus('This is plain HTTP beyond loopback. Put TLS in front of it.', 'yellow');
  if (options.token === undefined) print(`Token: ${token}`);
  print(`Serving ${cwd} at http://${name}:${(server.address() as AddressInfo).port}`);

  if (!signal.aborted) await once(signal, 'abort');
  server.close();
  await sessions.closeAll();
  server.closeAllConnections();
  return true;
}

/** The body limit copies a request of unknown length, and the adapter's request class cannot be copied. */
function toStandardRequest({ url, method, headers, body, signal }: Request): Request {
  return new Request(url, { method, headers, body, signal, duplex: 'half' });
}
