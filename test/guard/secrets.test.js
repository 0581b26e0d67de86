import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { secretsInText, secretsInVariable } from '../../src/secrets/secret-values.js';
import { REDACTED } from '../../src/guard/secrets.js';
import { setEnv } from '../support/machine.js';
import { Project } from '../support/project.js';
import { call, edit, read, say, shell, together, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

const SECRET = 'made-up-7c41e9b2a6';
const DOT_ENV = `PORT=3000\nDB_PASSWORD=${SECRET}\n`;

function assertUnseen({ model, session, events }, secret = SECRET) {
  const log = fs.readFileSync(session.getEventLog().path, 'utf8');
  assert.ok(!(JSON.stringify([model.requests, model.sideRequests, events]) + log).includes(secret));
}

describe('a closed file', () => {
  it('cannot be read, changed, found or reached through a link, and is there for checks', async () => {
    const closed = [
      '.env',
      'app/.env.local',
      'tls/server.key',
      'private/notes.md',
      'app/local.txt',
      'link',
      'app/../.env',
    ];
    const { model, eventsOf, session, pending } = await afterRun({
      files: {
        ...Object.fromEntries(closed.slice(0, 5).map((file) => [file, 'needle'])),
        '.tillerignore': '\ufeffprivate/\r\n!.env\r\n',
        'app/.tillerignore': 'local.txt\n',
        '.env.example': 'needle',
        link: { link: '.env' },
      },
      script: [
        together(call('search', { pattern: 'needle' }), ...closed.map((file) => read(file))),
        together(write('.env', 'x'), edit('private/notes.md', 'needle', 'x'), call('list', { path: 'private' })),
      ],
    });
    assert.equal(model.results()[0], '.env.example:1:needle');
    assert.deepEqual(
      new Set(
        eventsOf('tool-result')
          .slice(1)
          .map(({ status }) => status),
      ),
      new Set(['denied']),
    );
    assert.deepEqual(await pending(), []);
    assert.equal((await session.verify({ command: 'test -s .env -a -s private/notes.md' })).outcome, 'passed');
  });

  it('that a command has changed is not shown to the model that reviews the change', async () => {
    const { session, model } = await afterRun({
      files: { '.tillerignore': 'notes', notes: 'needle\n' },
      thresholds: { review: 'always' },
      script: [shell('echo more | tee -a notes > open')],
    });
    await session.verify({ command: 'true' });
    assert.match(JSON.stringify(model.sideRequests), /\+more/);
    assert.doesNotMatch(JSON.stringify(model.sideRequests), /needle/);
  });

  it("stays closed when the draft's .tillerignore opens it, and is not sent from the editor", async () => {
    const { model } = await afterRun({
      files: { '.tillerignore': 'notes', notes: 'needle' },
      editorContext: () => ({ openFile: 'notes', selection: { firstLine: 1, lastLine: 1, text: 'needle' } }),
      script: [write('.tillerignore', ''), read('notes')],
    });
    assert.doesNotMatch(JSON.stringify(model.requests), /needle/);
  });
});

describe('a secret', () => {
  for (const [name, files] of Object.entries({
    'in .env': { '.env': DOT_ENV },
    'in a .env deep in the project, saved on Windows': {
      'a/b/.env': Buffer.from(`\ufeff${DOT_ENV.replaceAll('\n', '\r\n')}`, 'utf16le'),
    },
    'in a file of .tillerignore': { '.tillerignore': 'config/', 'config/db.yml': `db:\n  password: "${SECRET}"\n` },
  })) {
    it(`${name} reaches neither the model nor the log, wherever it turns up`, async () => {
      const opened = await afterRun({
        files: { ...files, 'copy.txt': `3000 ${SECRET}\n` },
        script: [read('copy.txt'), shell('cat copy.txt; sleep 0.2'), call('search', { pattern: '3000' })],
      });
      await opened.session.verify({ command: 'cat copy.txt' });
      for (const result of opened.model.results()) assert.ok(result.includes(`3000 ${REDACTED}`), result);
      assertUnseen(opened);
    });
  }

  it("is kept out of the user's words, the project's rules, a long output and a review", async () => {
    const opened = await openSession({
      files: { '.env': DOT_ENV, pasted: DOT_ENV, 'AGENTS.md': `Log in with ${SECRET}.` },
      thresholds: { review: 'always' },
      script: [shell('seq 3000; cat pasted; cp pasted copied.txt')],
    });
    const { session, draftOf, model } = opened;
    await session.run(`Try ${SECRET}.`, { mode: 'quick' });
    await session.verify({ command: 'true' });
    assert.match(JSON.stringify(model.sideRequests), /DB_PASSWORD=.tiller:redacted/);
    assertUnseen(opened);
    assert.equal(await draftOf('copied.txt'), DOT_ENV);
    const content = path.join(path.dirname(session.getEventLog().path), 'content');
    const stored = fs.readdirSync(content).map((name) => fs.readFileSync(path.join(content, name), 'utf8'));
    assert.deepEqual(
      stored.filter((text) => text.includes(SECRET)),
      [DOT_ENV],
    );
  });

  it("in the repository's .env is hidden from a workspace that is a subfolder", async () => {
    const project = new Project({ '.env': DOT_ENV, '.gitignore': '.env', 'app/a': '' }, { git: true });
    project.write('app/pasted', DOT_ENV);
    const opened = await afterRun({ project, cwd: project.at('app'), script: [shell('cat ../.env pasted')] });
    assert.match(opened.model.results()[0], /PORT=3000/);
    assertUnseen(opened);
  });

  it('deep in the project is kept out of the first message', async () => {
    const opened = await openSession({ files: { 'apps/api/.env': DOT_ENV } });
    await opened.session.run(`Why does ${SECRET} fail?`, { mode: 'quick' });
    assertUnseen(opened);
  });

  it('is found however much .tillerignore closes, and the words of closed code are none', async () => {
    const many = Array.from({ length: 600 }, (_, index) => [`data/${index}.txt`, '']);
    const { model } = await afterRun({
      files: {
        ...Object.fromEntries(many),
        '.tillerignore': 'data/\n*.py\nnode_modules/',
        'node_modules/a/a.json': '{ "token": "function" }',
        'a.py': 'token = options.token\nPASSWORD = "open-sesame"\n',
        'a/b/c/.env': DOT_ENV,
        pasted: DOT_ENV,
      },
      script: [shell(`echo function options.token open-sesame; tail -1 pasted`)],
    });
    assert.ok(model.results()[0].startsWith(`function options.token ${REDACTED}\nDB_PASSWORD=${REDACTED}`));
  });

  it('in a file of MCP servers is hidden before any has started', async () => {
    const files = { '.mcp.json': JSON.stringify({ mcpServers: { a: { command: 'a', env: { API_TOKEN: SECRET } } } }) };
    assertUnseen(await afterRun({ files, script: [read('.mcp.json')] }));
  });

  it('that the user adds during a run is hidden from the next call on', async () => {
    const opened = await openSession({
      files: { pasted: DOT_ENV },
      script: [() => (opened.project.write('.env', DOT_ENV), shell('cat pasted'))],
    });
    await opened.session.run('Go.', { mode: 'quick' });
    assert.match(opened.model.results()[0], /PORT=3000/);
    assertUnseen(opened);
  });

  it('is not overwritten by its marker, and the text beside it can be edited', async () => {
    const { model, draftOf } = await afterRun({
      files: { '.env': DOT_ENV, a: `old ${SECRET}\n` },
      script: [write('a', `new ${REDACTED}\n`), shell(`echo '${REDACTED}' > a`), edit('a', 'old', 'new'), say('Done.')],
    });
    for (const result of model.results().slice(0, 2)) assert.match(result, /would destroy the secret/);
    assert.equal(await draftOf('a'), `new ${SECRET}\n`);
  });

  it("that is a provider's key is in no command's environment, under any name", async () => {
    setEnv({ ANTHROPIC_API_KEY: 'made-up-other-key', MY_LLM: SECRET, ORDINARY: 'ordinary' });
    const command = 'echo "[${#ANTHROPIC_API_KEY} ${#MY_LLM} $ORDINARY]"';
    const { model, session, eventsOf } = await afterRun({
      provider: { apiKey: SECRET },
      approveHandoff: () => true,
      script: [shell(command), call('handoff', { command })],
    });
    await session.verify({ command });
    for (const output of [...model.results(), eventsOf('check')[0].output]) assert.match(output, /^\[0 0 ordinary\]/);
  });
});

describe('a value in a closed file', () => {
  for (const [text, secrets] of [
    ['PORT=3000\nNODE_ENV=development\nAPP_NAME="My Shop Online"\nHOST=db.example.test\nPIN_SECRET=1234', []],
    ['DB_PASSWORD=postgres\nKEY_FILE=./certs/server.key\nAPI_KEY=your_key_here\nURL=https://example.test/docs', []],
    ["export API_TOKEN='correct horse' # note", ['correct horse']],
    ['DB_PASS=swordfishes # note', ['swordfishes']],
    ['DATABASE_URL=postgres://app:open-sesame@db/app', ['open-sesame']],
    ['APP=web3shop\nPG=postgres16\nAUTH=firebase\nTOKEN_HEADER=Authorization\nMAX_TOKENS=10000000', []],
    ['PARTITION_KEY=customer_id\nTOKENIZER=sentencepiece\nBYPASS_ROUTES=healthcheck\nTOKEN_TTL_MS=86400000', []],
    ['# token: required for deploys\nDB_PASSWORD=${POSTGRES_PASSWORD:-x}\nBEAN=AuthenticationServiceProvider', []],
    ...[
      ...[
        'DB_PW=@',
        'ENCRYPTION_KEY_V2=@',
        'PASSWORD_ADMIN=@',
        '# OLD_TOKEN=@',
        'DB_PASSWORD=`@`',
        '"clientSecret": "@",',
      ],
      ...['CONN="Server=db;Password=@;"', 'JDBC=jdbc:postgresql://db/app?user=a&password=@', 'Authorization=Bearer @'],
      ...['db.test:5432:app:app:@', 'machine api.test login me password @', 'PRIVATE_KEY="a\n@"'],
    ].map((text) => [text.replace('@', 'correcthorse'), ['correcthorse']]),
    ['DB_PASSWORD=$uperSecret', ['$uperSecret']],
    ['STRIPE=made_up_4f9a81c2d7e3', ['made_up_4f9a81c2d7e3']],
    ['-----BEGIN KEY-----\nTWFkZVVwS2V5TWF0ZXJpYWw=\n-----END KEY-----', ['TWFkZVVwS2V5TWF0ZXJpYWw=']],
  ]) {
    it(`is ${secrets.length > 0 ? 'secret' : 'ordinary'} in ${text.replaceAll('\n', ' ')}`, () => {
      assert.deepEqual([...new Set(secretsInText(text))], secrets);
    });
  }
});

it('takes a variable for a secret by its name', () => {
  const secret = [
    'PGPASSWORD',
    'MYSQL_PWD',
    'DB_PASS',
    'SECRET_KEY_BASE',
    'STRIPE_KEY',
    'GITHUB_PAT',
    'PASSWORD_DATABASE',
    'DB_PASSWORD_USER',
  ];
  const names = [...secret, 'PWD', 'SSH_AUTH_SOCK', 'GIT_CONFIG_KEY_0', 'PASSWORD_STORE_DIR', 'SECRET_BUCKET'];
  const found = names.flatMap((name) => secretsInVariable(name, `value of ${name}`));
  assert.deepEqual(
    found,
    secret.map((name) => `value of ${name}`),
  );
});
