import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { findProgram } from '../../../scripts/programs.js';
import { Home } from '../../../src/store/home.js';
import { answering, ask, folderOutside, freePort, setEnv, startServer } from '../../support/machine.js';
import { Project } from '../../support/project.js';
import { say, shell, write } from '../../support/script.js';
import { afterRun, openSession } from '../../support/session.js';

const security = { requireApproval: true };

(process.platform === 'linux' ? describe : describe.skip)('the sandbox', () => {
  it('runs a command unasked, and keeps only its writes to the replica and a private temporary folder', async () => {
    const [outside, approve] = [folderOutside({ seen: 'readable' }), answering()];
    const name = path.basename(outside);
    const { model, pending, project, before, eventsOf } = await afterRun({
      security,
      approve,
      script: [
        shell(`cat '${outside}/seen'; touch inside; echo kept > /tmp/${name}; touch '${outside}/made'`),
        shell(`mount -o remount,rw / 2>/dev/null; touch '${outside}/made' 2>/dev/null; cat "$TMPDIR/${name}"`),
      ],
    });
    assert.match(model.results()[0], /^readable[^]*Read-only file system[^]*cannot write there/);
    assert.match(model.results()[1], /^kept/);
    assert.deepEqual([await pending(), approve.asked, project.snapshot()], [['added inside'], [], before]);
    assert.deepEqual([fs.readdirSync(outside), fs.existsSync(`/tmp/${name}`)], [['seen'], false]);
    assert.equal(eventsOf('permit')[0].reason, 'sandboxed');
  });

  it("hides credentials, Tiller's store and what the policy names, and lays a private layer over caches", async () => {
    const home = folderOutside({
      '.ssh/id': 'key-text',
      '.netrc': 'netrc-text',
      'diary/today': 'diary-text',
      '.gitconfig': '# ordinary',
      '.npm/cached': 'cache-text',
      'store/marker': 'store-text',
    });
    setEnv({ HOME: home });
    const { model } = await afterRun({
      home: `${home}/store`,
      security: { ...security, hidden: ['~/diary'] },
      script: [
        shell('cd; cat .ssh/id .netrc diary/today store/marker .gitconfig; find store -name "events*"'),
        shell('cd ~/.npm && cat cached && echo " poisoned" > cached'),
        shell('cat ~/.npm/cached'),
      ],
    });
    assert.doesNotMatch(model.results()[0], /-text|events/);
    assert.match(model.results()[0], /ordinary/);
    assert.match(model.results()[1], /^cache-text/);
    assert.match(model.results()[2], /poisoned|Read-only|cache-text/);
    assert.equal(fs.readFileSync(`${home}/.npm/cached`, 'utf8'), 'cache-text');
  });

  it('runs a command once although a socket that it was to hide has just gone', async () => {
    const socket = path.join(folderOutside(), 's');
    await startServer(undefined, socket);
    const nsenter = `#!/bin/sh\ncase "$*" in *'${socket}'*) rm '${socket}';; esac\nexec '${findProgram('nsenter')}' "$@"\n`;
    setEnv({ PATH: `${folderOutside({ nsenter })}:${process.env.PATH}` });
    const { model } = await afterRun({ script: [shell('echo ran >> log; cat log')] });
    assert.deepEqual(
      [model.results(), fs.existsSync(socket)],
      [['ran\n[exit code 0]\n[Changed in the draft: log]'], false],
    );
  });

  it("hides the host's sockets, also from a command that has the network", async () => {
    const socket = path.join(folderOutside(), 's');
    const { asked } = await startServer(undefined, socket);
    const script = [shell(ask({ socket })), shell(ask({ socket }), { network: true })];
    await afterRun({ script });
    assert.deepEqual(asked, []);
    await afterRun({ script, security: { isolation: 'off' } });
    assert.equal(asked.length, 2);
  });

  it('has the network only for a command that asks and is approved', async () => {
    const [server, approve] = [await startServer(), answering(false, true)];
    const online = shell(ask(server), { network: true });
    const { model } = await afterRun({
      security,
      approve,
      script: [shell(ask(server)), online, online, shell(ask(server))],
    });
    assert.match(model.results()[0], /ECONNREFUSED[^]*set hosts to \["localhost:\d+"\]/);
    assert.match(model.results()[2], /^served/);
    assert.equal(server.asked.length, 1);
    assert.deepEqual(
      approve.asked.map(({ risk, reason }) => `${risk} ${reason}`),
      ['medium network', 'medium network'],
    );
  });

  it('reaches a service that is allowed once for the workspace, and no other', async () => {
    const [database, other, approve] = [await startServer(), await startServer(), answering('always')];
    const { port } = database;
    const script = [shell(ask(database), { port }), shell(`${ask(database)}; ${ask(other)}`, { port })];
    const { project } = await afterRun({ security, approve, script });
    await afterRun({ project, security, script: [shell(ask(database))] });
    await afterRun({ home: project.home, security, script: [shell(ask(database))] });
    assert.deepEqual(
      [database.asked.length, other.asked, approve.asked.map(({ reason }) => reason)],
      [3, [], ['service']],
    );
  });

  it('opens no port without a yes, and none once it is forgotten or read-only', async () => {
    const server = await startServer();
    const { port } = server;
    const reach = [shell(ask(server)), say('Done.')];
    const { session, project, config } = await afterRun({
      security: { ...security, allow: ['true'] },
      approve: answering(false, 'always', true),
      script: [
        shell('true', { network: true, port }),
        ...reach,
        shell('true', { port }),
        ...reach,
        ...reach,
        shell('true', { port }),
        say('Done.'),
        ...reach,
      ],
    });
    const reached = async () => (await session.run('Again.', { mode: 'quick' }), server.asked.length);
    assert.deepEqual([server.asked.length, await reached()], [0, 1]);
    fs.rmSync(new Home(project.cwd, project.home).grants);
    assert.deepEqual([await reached(), await reached()], [1, 1]);
    config.security.sandboxMode = 'read-only';
    assert.equal(await reached(), 1);
  });

  it("leaves an allowed port to a command's own server", async () => {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const serve = `node -e "http.createServer((_, answer) => answer.end('own')).listen(${port}, () => console.log('up'))"`;
    const { model } = await afterRun({
      script: [shell(serve, { port, background: true }), shell(ask({ url }), { port })],
    });
    assert.match(model.results()[1], /^own/);
  });

  it('keeps a hidden folder hidden, also below a writable one', async () => {
    const outside = folderOutside({ 'inner/a': 'needle' });
    const { model } = await afterRun({
      security: { hidden: [outside], writable: [`${outside}/inner`] },
      script: [shell(`cat '${outside}/inner/a'`)],
    });
    assert.match(model.results()[0], /No such file/);
  });

  it('asks before an install for a check, and goes on without it', async () => {
    const approve = answering();
    const { session, eventsOf } = await openSession({
      files: { 'package.json': '{}' },
      security,
      approve,
      script: [write('package.json', '{ "dependencies": { "a": "file:a" } }')],
    });
    await session.run('Add a', { mode: 'quick' });
    await session.verify({ command: 'grep -q file package.json' });
    assert.deepEqual(
      approve.asked.map(({ subject, reason }) => [subject, reason]),
      [['npm install', 'network']],
    );
    assert.doesNotMatch(eventsOf('check')[0].output, /npm install/);
  });

  it('asks for a container engine in every mode, also through a script, and lets it out', async () => {
    const outside = folderOutside({ 'bin/docker': '#!/bin/sh\necho >> "$(dirname "$0")/ran"\n' });
    setEnv({ PATH: `${outside}/bin:${process.env.PATH}` });
    for (const sandboxMode of ['workspace-write', 'danger-full-access']) {
      const approve = answering(false, true);
      await afterRun({
        files: { 'up.sh': 'docker compose up\n' },
        security: { ...security, sandboxMode, allow: ['*'] },
        approve,
        script: [shell('env docker ps'), shell('sh ./up.sh')],
      });
      assert.deepEqual(
        approve.asked.map(({ reason }) => reason),
        ['containers', 'containers'],
      );
    }
    assert.equal(fs.readFileSync(`${outside}/bin/ran`, 'utf8'), '\n\n');
  });

  it('lets a read-only session look with commands, and write nothing', async () => {
    const { model, pending } = await afterRun({
      files: { a: 'text' },
      security: { sandboxMode: 'read-only' },
      script: [shell('cat a; touch b'), shell('true', { hosts: ['api.test'] }), write('c', '')],
    });
    assert.match(model.results()[0], /^text[^]*Read-only file system/);
    for (const result of model.results().slice(1)) assert.match(result, /read-only/);
    assert.deepEqual(await pending(), []);
  });

  it('never makes the workspace itself writable', async () => {
    const project = new Project({ 'inner/a': '' });
    const { pending, before } = await afterRun({
      project,
      security: { writable: [project.parent, project.at('inner')] },
      script: [shell('touch inner/b ../c')],
    });
    assert.deepEqual([await pending(), project.snapshot(), project.has('../c')], [['added inner/b'], before, false]);
  });

  it('is left by danger-full-access, which keeps the draft and the denials, from the next command on', async () => {
    const outside = folderOutside();
    const touch = shell(`touch a '${outside}/made'`);
    const opened = await afterRun({
      script: [touch, say('Done.'), touch, shell('rm a'), say('Done.'), shell('touch b')],
    });
    const { session, config, pending, model } = opened;
    assert.deepEqual(fs.readdirSync(outside), []);
    Object.assign(config.security, { sandboxMode: 'danger-full-access', deny: ['rm *'] });
    await session.run('Again.', { mode: 'quick' });
    assert.match(model.results()[2], /"rm \*" denies/);
    config.security.isolation = 'off';
    await session.run('Once more.', { mode: 'quick' });
    assert.deepEqual([fs.readdirSync(outside), await pending()], [['made'], ['added a', 'added b']]);
  });

  for (const [kind, files] of [
    ['missing', {}],
    ['blocked', { bwrap: '#!/bin/sh\necho "bwrap: No permissions to create a new namespace" >&2; exit 1\n' }],
  ]) {
    it(`has commands ask, and says why, where bubblewrap is ${kind}`, async () => {
      const [bin, approve] = [folderOutside(files), answering()];
      setEnv({ PATH: bin });
      await afterRun({ security, approve, script: [shell('true')] });
      const [{ reason, lack }] = approve.asked;
      assert.deepEqual(
        [reason, lack.kind, /No permissions/.test(lack.detail)],
        ['unsandboxed', kind, kind === 'blocked'],
      );
    });
  }
});

describe('the container mode', () => {
  it('runs nothing without an image, and says so', async () => {
    const { model, pending } = await afterRun({ security: { sandboxMode: 'container' }, script: [shell('touch a')] });
    assert.match(model.results()[0], /containerImage|WSL/);
    assert.deepEqual(await pending(), []);
  });
});
