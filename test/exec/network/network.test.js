import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import { usersProxy } from '../../../src/exec/network/users-proxy.js';
import {
  answering,
  ask,
  folderOutside,
  freePort,
  resolveOnly,
  setEnv,
  startProxy,
  startServer,
} from '../../support/machine.js';
import { call, say, shell } from '../../support/script.js';
import { afterRun } from '../../support/session.js';

const security = { requireApproval: true };
const at = (host, { port }) => ({ url: `http://${host}:${port}` });
const getScript = (url) => `require('http').get('${url}', (answer) => answer.pipe(process.stdout));\n`;

(process.platform === 'linux' ? describe : describe.skip)("a command's network", () => {
  it('is the hosts that its card names, for a program that knows of no proxy', async () => {
    const [named, other, approve] = [await startServer(), await startServer(), answering(true)];
    const lookups = resolveOnly('api.test', 'other.test');
    const { model } = await afterRun({
      security,
      approve,
      files: {
        'more.sh': '',
        'a.js': getScript(at('other.test', other).url),
        'b.js': getScript(other.url),
        'c.js': getScript(at('api.test', other).url),
      },
      script: [shell(`${ask(at('api.test', named))}; node a.js; node b.js; node c.js; true`, { network: true })],
    });
    assert.match(model.results()[0], /^served/);
    assert.deepEqual(
      approve.asked.map(({ destinations }) => destinations),
      [[`api.test:${named.port}`]],
    );
    assert.deepEqual([named.asked.length, other.asked, lookups], [1, [], ['api.test']]);
  });

  it('ends with the command that the yes was for', async () => {
    const server = await startServer();
    resolveOnly('api.test');
    const line = ask(at('api.test', server));
    const { model } = await afterRun({
      security,
      approve: answering(true),
      script: [shell(line, { network: true }), shell(line)],
    });
    assert.match(model.results()[1], /kept it from api\.test/);
    assert.equal(server.asked.length, 1);
  });

  it('lets no name lookup out, since a name can carry data', async () => {
    const lookups = resolveOnly();
    const { model } = await afterRun({ security, script: [shell('getent hosts secret-text.other.test')] });
    assert.match(model.results()[0], /set hosts to \["secret-text\.other\.test"\]/);
    const srv = await afterRun({
      security,
      script: [shell(`node -e "dns.promises.resolveSrv('_mongodb._tcp.db.test')"`)],
    });
    assert.match(srv.model.results()[0], /set hosts to \["db\.test"\]/);
    assert.deepEqual(lookups, []);
  });

  it('asks for a host that only a script names, and then runs the command again', async () => {
    const [server, approve] = [await startServer(), answering(true)];
    const { model } = await afterRun({
      security,
      approve,
      files: { 'get.js': getScript(server.url) },
      script: [shell('node get.js', { network: true })],
    });
    assert.match(model.results()[0], /^served[^]*ran again/);
    assert.deepEqual(
      approve.asked.map(({ destinations }) => destinations),
      [[`localhost:${server.port}`]],
    );
  });

  it('gives the model the first output if that host is denied', async () => {
    const server = await startServer();
    const { model } = await afterRun({
      security,
      files: { 'get.js': getScript(server.url) },
      script: [shell('node get.js', { network: true })],
    });
    assert.match(model.results()[0], /ECONNREFUSED[^]*did not approve/);
    assert.deepEqual(server.asked, []);
  });

  it('asks for hosts that the model adds to a command that a rule allows', async () => {
    const [server, approve] = [await startServer(), answering()];
    const hosts = [`127.0.0.1:${server.port}`];
    await afterRun({
      security: { ...security, allow: ['node *'] },
      approve,
      files: { 'get.js': getScript(server.url) },
      script: [shell('node get.js', { hosts })],
    });
    assert.deepEqual([approve.asked.length, server.asked], [1, []]);
  });

  it('follows network rules, where a * never leads to this machine and a denial wins', async () => {
    const server = await startServer();
    const { port } = server;
    resolveOnly('named.test', 'any.wild.test', 'denied.test');
    const lines = ['named.test', 'any.wild.test', 'denied.test', '127.0.0.1'].map((host) =>
      ask({ url: `http://${host}:${port}/${host}` }),
    );
    const allow = [`network:named.test:${port}`, `network:*:${port}`, `network:denied.test:${port}`];
    const { model } = await afterRun({
      security: { allow, deny: ['network:denied.test'] },
      script: [...lines.map((line) => shell(line)), shell(lines[2], { network: true })],
    });
    assert.deepEqual(server.asked, ['/named.test']);
    assert.match(model.results()[4], /"network:denied.test" denies/);
  });

  it("goes through the user's proxy with their login, which opens nothing else and which the command never sees", async () => {
    const [named, other, proxy] = [await startServer(), await startServer(), await startProxy()];
    resolveOnly();
    const url = `http://me:made-up-password@127.0.0.1:${proxy.port}`;
    setEnv({ http_proxy: url, https_proxy: url, no_proxy: '' });
    const get = (target) =>
      `node -e "const { hostname, port } = new URL(process.env.http_proxy); http.get({ hostname, port, path: ${target} }, (answer) => answer.pipe(process.stdout))"`;
    const direct = `node -e "http.get({ port: ${proxy.port}, path: 'http' + '://other.test:${other.port}' })"`;
    const approve = answering(true);
    const { model } = await afterRun({
      security,
      approve,
      script: [
        shell(
          `${get(`'http://api.test:${named.port}'`)}; ${get(`'http' + '://other.test:${other.port}'`)}; env | grep -i proxy | rev`,
          { network: true },
        ),
        shell(direct, { network: true }),
      ],
    });
    assert.match(model.results()[0], /^served/);
    assert.doesNotMatch(model.results()[0], /drowssap/);
    assert.deepEqual([proxy.asked, other.asked, approve.asked.length], [[`api.test:${named.port}`], [], 1]);
    assert.deepEqual(proxy.logins, [`Basic ${btoa('me:made-up-password')}`]);
  });

  it('reaches a host that is named by its address', async function () {
    const address = Object.values(os.networkInterfaces())
      .flat()
      .find(({ internal, family }) => !internal && family === 'IPv4')?.address;
    if (!address || !fs.existsSync('/usr/sbin/ip')) this.skip();
    const server = await startServer(undefined, { host: address });
    const { model } = await afterRun({
      script: [shell(ask(at(address, server))), shell(ask(at(address, server)), { network: true })],
    });
    assert.match(model.results()[0], new RegExp(`kept it from ${address}:${server.port}`));
    assert.match(model.results()[1], /^served/);
  });

  it('lets the user open a background server only after a yes, and gives that server no way out', async () => {
    const [port, outside, approve] = [await freePort(), await startServer(), answering(true)];
    const files = {
      'serve.js': `const http = require('http');\nhttp.get('${outside.url}').on('error', () => {});\nhttp.createServer((_, answer) => answer.end('draft')).listen(${port});\n`,
    };
    const page = () =>
      fetch(`http://127.0.0.1:${port}`).then(
        (answer) => answer.text(),
        () => 'closed',
      );
    const { session } = await afterRun({
      security,
      approve,
      files,
      script: [
        shell('node serve.js', { background: true }),
        say('Done.'),
        call('process', { id: 1, stop: true }),
        shell('node serve.js', { background: true, network: true }),
      ],
    });
    assert.equal(await page(), 'closed');
    await session.run('Let me see it.', { mode: 'quick' });
    while ((await page()) !== 'draft');
    assert.deepEqual([approve.asked.map(({ isPublished }) => isPublished), outside.asked], [[true], []]);
    await session.dispose();
    assert.equal(await page(), 'closed');
  });

  it("names the user's own registry on the card of an install, and the public one only if they have none", async () => {
    const home = folderOutside({
      '.npmrc': '\ufeff; ours\r\nregistry = https://npm.corp.test/all/\r\n@acme:registry=http://127.0.0.1:4873\r\n',
    });
    setEnv({ HOME: home, npm_config_registry: '', npm_config_userconfig: '', PIP_INDEX_URL: '', PIP_CONFIG_FILE: '' });
    const approve = answering();
    await afterRun({
      security,
      approve,
      script: ['npm install a', 'cd web && go get b'].map((line) => shell(line, { network: true })),
    });
    assert.deepEqual(
      approve.asked.map(({ destinations }) => destinations),
      [
        ['npm.corp.test', 'localhost:4873'],
        ['proxy.golang.org', 'sum.golang.org'],
      ],
    );
  });
});

describe("a command's folder", () => {
  it('is its workdir, and nothing runs if there is no such folder', async () => {
    const { pending, model } = await afterRun({
      files: { 'notes.txt': 'top', "the web's/notes.txt": 'web' },
      script: [shell('rm notes.txt', { workdir: "the web's" }), shell('true; rm notes.txt', { workdir: 'wbe' })],
    });
    assert.deepEqual(await pending(), ["deleted the web's/notes.txt"]);
    assert.match(model.results()[1], /wbe/);
  });
});

describe("the user's proxy", () => {
  const proxyOf = (files, variables = {}) => {
    setEnv({ HOME: folderOutside(files), npm_config_userconfig: '', ...variables });
    return usersProxy();
  };

  it("is not one that git's settings name for a single site", () => {
    assert.equal(proxyOf({ '.gitconfig': '[http "https://git.test"]\n\tproxy = http://gate.test:3128\n' }), undefined);
  });

  it("comes from a package manager's settings, with the hosts that go without it", () => {
    const proxy = proxyOf({ '.npmrc': 'https-proxy=gate.test:3128\nnoproxy=corp.test, .lab.test\n' });
    const urls = ['https://npm.corp.test', 'https://lab.test', 'https://notcorp.test'];
    assert.deepEqual(urls.map(proxy.forUrl), [undefined, undefined, 'http://gate.test:3128']);
  });

  it('speaks plain HTTP if its variable has no scheme', () => {
    assert.equal(proxyOf({}, { https_proxy: 'gate.test:8080' }).forUrl('https://a.test'), 'http://gate.test:8080');
  });
});
