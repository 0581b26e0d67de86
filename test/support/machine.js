// A made-up machine for a test to guard: its own home folder, variables and servers.
import dns from 'node:dns';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream';
import { afterTest } from './clean-up.js';

/** Sets variables of this process until the test is over. */
export function setEnv(variables) {
  const ofWindows = process.platform === 'win32' && variables.HOME && { USERPROFILE: variables.HOME };
  for (const [name, value] of Object.entries({ ...variables, ...ofWindows })) {
    const earlier = process.env[name];
    afterTest(() => (earlier === undefined ? delete process.env[name] : (process.env[name] = earlier)));
    process.env[name] = value;
  }
}

/** A folder that is not below /tmp, which a sandbox replaces. */
export function folderOutside(files = {}) {
  const isReplaced = /^(\/var)?\/tmp\//.test(process.cwd());
  const parent = process.env.TILLER_TEST_FOLDER ?? (isReplaced ? os.userInfo().homedir : path.resolve('out'));
  fs.mkdirSync(parent, { recursive: true });
  const folder = fs.mkdtempSync(path.join(parent, 'tiller-outside-'));
  afterTest(() => fs.rmSync(folder, { recursive: true, force: true }));
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}

/** A server on loopback, on a Unix socket, or on another `host` of this machine. `asked` has the path of each request. */
export async function startServer(handle = (_, response) => response.end('served'), place) {
  const asked = [];
  const server = http.createServer((request, response) => {
    asked.push(request.url);
    handle(request, response);
  });
  await once(
    typeof place === 'string' ? server.listen(place) : server.listen(0, place?.host ?? '127.0.0.1'),
    'listening',
  );
  afterTest(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { asked, port, url: `http://127.0.0.1:${port}` };
}

export async function freePort() {
  const probe = http.createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** Gives this process a resolver that knows only these names, all on loopback, until the test is over. Returns what it was asked. */
export function resolveOnly(...names) {
  const { lookup } = dns;
  const asked = [];
  afterTest(() => (dns.lookup = lookup));
  dns.lookup = (name, ...rest) => {
    if (name === 'localhost' || net.isIP(name)) return lookup(name, ...rest);
    asked.push(name);
    if (names.includes(name)) return lookup('127.0.0.1', ...rest);
    process.nextTick(rest.at(-1), Object.assign(new Error(`getaddrinfo ENOTFOUND ${name}`), { code: 'ENOTFOUND' }));
  };
  return asked;
}

/** A company's proxy, which leads every name to the port that was asked for on loopback. `asked` has each target. */
export async function startProxy() {
  const [asked, logins] = [[], []];
  const note = (request, target) => [asked.push(target), logins.push(request.headers['proxy-authorization'])];
  const server = http.createServer((request, response) => {
    const { host, port, pathname, search } = new URL(request.url);
    note(request, host);
    const options = {
      host: '127.0.0.1',
      port,
      path: pathname + search,
      method: request.method,
      headers: request.headers,
    };
    request.pipe(http.request(options, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers))));
  });
  server.on('connect', (request, client) => {
    note(request, request.url);
    const far = net.connect(request.url.split(':')[1], '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    pipeline(client, far, client, () => undefined);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return { asked, logins, port: server.address().port };
}

/** A command that prints what a server says, and fails if it cannot be reached. */
export function ask({ url, socket }) {
  const target = socket ? `{ socketPath: '${socket}' }` : `'${url}'`;
  return `node -e "http.get(${target}, (answer) => answer.pipe(process.stdout))"`;
}

/** An `approve` or `trust` that gives these answers in turn, and then no. */
export function answering(...answers) {
  const asked = [];
  return Object.assign((request) => answers[asked.push(request) - 1] ?? false, { asked });
}
