import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createPrivateKey, generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { REDACTED, Secrets } from '../../src/guard/secrets.js';
import { withStandIns } from '../../src/secrets/stand-ins.js';
import { folderOutside, setEnv } from '../support/machine.js';
import { Project } from '../support/project.js';
import { call, edit, read, say, shell, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';
import { needsSandbox } from '../support/systems.js';

const SECRET = 'made-up-7c41e9b2a6f0Qx3z';
const withSecret = { '.gitignore': '.env\n', '.env': `API_TOKEN=${SECRET}\n` };
/** Passes only if the secret in it is whole, and does not spell it out a second time. */
const CHECK = `T=${SECRET}; test "\${T:0:5}\${#T}" = made-${SECRET.length}`;

function secretsWith(...values) {
  const secrets = new Secrets(folderOutside());
  secrets.add(values);
  return secrets;
}

function assertUnlogged({ session }) {
  const folder = path.dirname(session.getEventLog().path);
  for (const file of fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name)))
    if (fs.statSync(file).isFile()) assert.ok(!fs.readFileSync(file, 'utf8').includes(SECRET), file);
}

describe('redaction', () => {
  const base64 = (text) => Buffer.from(text).toString('base64');
  for (const [name, spelled] of Object.entries({
    reversed: [...`A=${SECRET}`].reverse().join(''),
    'in capitals': SECRET.toUpperCase(),
    'without its start': SECRET.slice(13),
    'without its end': SECRET.slice(0, 16),
    ...Object.fromEntries(['', 'a', 'ab'].map((user) => [`in base64 after "${user}:"`, base64(`${user}:${SECRET}\n`)])),
    'in hexadecimal': Buffer.from(SECRET).toString('hex'),
    'as a printed Buffer': [...Buffer.from(SECRET)].map((byte) => byte.toString(16)).join(' '),
  })) {
    it(`finds a secret ${name}`, () => {
      const left = secretsWith(SECRET).redact(`<${spelled}>`).replace(REDACTED, '');
      assert.match(left, /^<.{0,10}>$/);
    });
  }

  it('finds a secret in JSON, in a URL, and where two overlap', () => {
    const odd = 'pass "word"/é';
    const secrets = secretsWith(odd, 'alpha-bravo', 'bravo-charlie');
    const text = `${JSON.stringify(odd)} ${encodeURIComponent(odd)} alpha-bravo-charlie`;
    assert.equal(secrets.redact(text), `"${REDACTED}" ${REDACTED} ${REDACTED}`);
  });

  it('leaves the ordinary words of a secret alone', () => {
    const secrets = secretsWith('stockroom_backend_dev', 'Stockroom', 'https://4f9a81c2d7e3@errors.example.test/1');
    const text = 'import stockroom_backend # errors.example.test, stockroom, AuthenticationServiceProvider';
    assert.equal(secrets.redact(text), text);
  });

  for (const [where, files] of Object.entries({
    path: { 'src/stockroom/a.py': '' },
    file: { 'compose.yml': 'POSTGRES_PASSWORD: stockroom\n' },
  })) {
    it(`leaves a value alone that a tracked ${where} holds`, async () => {
      const project = new Project({ ...files, '.gitignore': '.env', '.env': 'DB_PASSWORD=stockroom' }, { git: true });
      project.write('new.py', 'import stockroom\n');
      const { model, draftOf } = await afterRun({
        project,
        script: [read('new.py'), edit('new.py', 'import stockroom', 'import stockroom.models')],
      });
      assert.match(model.results()[0], /import stockroom/);
      assert.equal(await draftOf('new.py'), 'import stockroom.models\n');
    });
  }

  it('hides a value that was only pasted into a tracked file, or whose own file is tracked', async () => {
    const project = new Project({ '.env': withSecret['.env'], 'a.js': '' }, { git: true });
    project.write('a.js', SECRET);
    assert.equal((await afterRun({ project, script: [read('a.js')] })).model.results()[0], `1\t${REDACTED}`);
  });

  it("knows the token in a remote's URL, and those in the user's settings", async () => {
    const home = folderOutside({ '.yarnrc.yml': 'npmAuthToken: "made-up-yarn-token"\n' });
    setEnv({ HOME: home });
    const project = new Project({ a: '' }, { git: true });
    execFileSync('git', ['remote', 'add', 'origin', `https://${SECRET}@git.example.test/a.git`], { cwd: project.cwd });
    project.write('notes', `${SECRET} made-up-yarn-token`);
    assert.equal(
      (await afterRun({ project, script: [read('notes')] })).model.results()[0],
      `1\t${REDACTED} ${REDACTED}`,
    );
  });

  it('knows the secret files in ignored folders', async () => {
    const files = { '.gitignore': 'deploy/\n', 'deploy/.env': withSecret['.env'] };
    const project = new Project(files, { git: true });
    project.write('notes', SECRET);
    assert.equal((await afterRun({ project, script: [read('notes')] })).model.results()[0], `1\t${REDACTED}`);
  });

  it('gives a server its signed reasoning back unchanged, also after the chat is reopened', async () => {
    const details = [{ type: 'reasoning.text', text: `I see ${SECRET}.`, signature: `c2ln${SECRET}` }];
    const chunks = [{ choices: [{ delta: { content: 'Hm.', reasoning_details: details }, finish_reason: 'stop' }] }];
    const opened = await afterRun({ files: withSecret, script: [{ chunks: [...chunks, 'data: [DONE]\n\n'] }] });
    const { project, config, model } = opened;
    const sentBack = () => model.requests.at(-1).messages.find(({ role }) => role === 'assistant').reasoning_details;
    await opened.session.run('More.', { mode: 'quick' });
    assert.deepEqual(sentBack(), details);
    await opened.session.dispose();
    const reopened = await openSession({ project, router: config.router, runId: opened.session.runId });
    await reopened.session.run('More.', { mode: 'quick' });
    assert.deepEqual([model.requests.length, sentBack()], [3, details]);
    assert.ok(!JSON.stringify([reopened.session.events(), reopened.session.getSession()]).includes(SECRET));
    assertUnlogged(reopened);
  });
});

describe('a command that spells out a secret', () => {
  it("runs as it was typed as a task's check, and neither the model nor the log has the secret", async () => {
    const opened = await openSession({ files: withSecret, script: [write('a', 'a')] });
    await opened.session.run('Add a', { mode: 'quick', check: CHECK });
    assert.equal((await opened.session.lastVerdict()).outcome, 'passed');
    assert.doesNotMatch(JSON.stringify(opened.model.requests), /made-up-7c|redacted:/);
    assertUnlogged(opened);
  });

  it("runs as it was written as a plan's check and as a handoff", async () => {
    const opened = await openSession({
      files: withSecret,
      approveHandoff: () => true,
      script: [call('plan', { steps: ['Add a'], check: CHECK }), write('a', 'a'), call('handoff', { command: CHECK })],
    });
    await opened.session.run('Add a', { mode: 'normal' });
    assert.match(opened.model.results()[2], /exit code 0/);
    assert.equal((await opened.session.lastVerdict()).outcome, 'passed');
    assertUnlogged(opened);
  });

  const blockedGoal = async () => {
    const opened = await openSession({ files: withSecret, script: [say('Blocked: it cannot be done.')] });
    assert.equal((await opened.session.goal('It passes', { command: `${CHECK} && test -f a` })).status, 'blocked');
    await opened.session.dispose();
    return opened;
  };

  it("runs as it was typed as a goal's check after the chat is reopened, though .env has changed", async () => {
    const { project, session } = await blockedGoal();
    project.write('a', 'a');
    project.write('.env', '');
    const reopened = await openSession({ project, runId: session.runId });
    assert.equal((await reopened.session.goal()).status, 'achieved');
    assertUnlogged(reopened);
  });

  it('is refused, and not run as another, if the key to the log is gone', async () => {
    const { project, session } = await blockedGoal();
    fs.rmSync(path.join(project.home, 'redaction.key'));
    const { status, message } = await (await openSession({ project, runId: session.runId })).session.goal();
    assert.equal(status, 'failed');
    assert.match(message, /a secret in it was redacted/);
  });
});

describe('stand-ins', () => {
  const options = { key: 'a key', publicValues: ['stockroom'] };
  const replaced = (text) => withStandIns(Buffer.from(text), options).toString();

  it('keep the names, shapes and ordinary values of a file', () => {
    const text = 'PORT=3000\r\nDB_PASSWORD=stockroom\r\nPIN_SECRET=4711\r\nURL=pg://app:hunter2@db/app\r\n';
    const made = replaced(`${text}KEY=sk_live_4f9a81c2d7e3\r\nSAME_KEY="sk_live_4f9a81c2d7e3"`);
    assert.match(made, /^PORT=3000\r\nDB_PASSWORD=stockroom\r\nPIN_SECRET=\d{4}\r\nURL=pg:\/\/app:\w{7}@db\/app\r\n/);
    assert.match(made, /KEY=(sk_live_[\da-f]{12})\r\nSAME_KEY="\1"$/);
    assert.doesNotMatch(made, /4711|hunter2|4f9a81/);
    assert.equal(replaced('TOKEN_EXPIRES=15m\nUSE_TOKEN=true\n'), 'TOKEN_EXPIRES=15m\nUSE_TOKEN=true\n');
  });

  it('give another private key that loads, and leave a public key alone', () => {
    const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const [own, open] = [
      privateKey.export({ type: 'sec1', format: 'pem' }),
      publicKey.export({ type: 'spki', format: 'pem' }),
    ];
    assert.equal(replaced(open), open);
    const inJson = JSON.parse(replaced(JSON.stringify({ private_key: own }))).private_key;
    for (const made of [replaced(own), inJson]) assert.ok(!createPrivateKey(made).equals(privateKey));
  });

  it('replace a key that is one word, or binary', () => {
    assert.match(replaced('correcthorse\n'), /^(?!correcthorse)[a-z]{12}\n$/);
    const binary = Buffer.from('c3287a9ff0e1b2aa41', 'hex');
    assert.notDeepEqual(withStandIns(binary, options), binary);
  });

  it('take the place of secret variables, and of nothing else', () => {
    setEnv({ API_TOKEN: SECRET, DATABASE_URL: 'pg://app:hunter2@db/app', ORDINARY: 'hunter2' });
    const secrets = secretsWith();
    const { API_TOKEN, DATABASE_URL, ORDINARY, PATH } = secrets.environmentWithStandIns();
    assert.deepEqual([API_TOKEN.length, ORDINARY, PATH], [SECRET.length, 'hunter2', process.env.PATH]);
    assert.notEqual(API_TOKEN, SECRET);
    assert.match(DATABASE_URL, /^pg:\/\/app:(?!hunter2)\w{7}@db\/app$/);
    assert.equal(secrets.environment().API_TOKEN, SECRET);
  });

  it("are what the model's commands find in the environment and in ~/.npmrc, while a check has the real variable", async () => {
    await needsSandbox('bubblewrap');
    setEnv({ API_TOKEN: SECRET, HOME: folderOutside({ '.npmrc': `_authToken=${SECRET}\n` }) });
    const { model, session } = await afterRun({
      script: [shell("{ printenv API_TOKEN; cat ~/.npmrc; } | sed 's/./&~/g'")],
    });
    const printed = model.results()[0].replaceAll('~', '');
    assert.match(printed, /^([\w-]{24})\n_authToken=\1\n/);
    assert.ok(!printed.includes(SECRET));
    assert.equal((await session.verify({ command: `test "$API_TOKEN" = ${SECRET}` })).outcome, 'passed');
  });

  it("take the place of the logins in the user's settings, whose other lines stay", () => {
    const files = {
      '.npmrc': `registry=https://npm.example.test/\n//npm.example.test/:_authToken=${SECRET}\n`,
      '.config/pip/pip.conf': `[global]\nindex-url = https://me:${SECRET}@pip.example.test/simple\n`,
      '.m2/settings.xml': `<server><id>ours</id><password>${SECRET}</password></server>`,
      '.bundle/config': `BUNDLE_GEMS__EXAMPLE__TEST: "me:${SECRET}"\n`,
      '.bashrc': `f() { local token=something; }\nexport GITHUB_TOKEN="${SECRET}"\n`,
    };
    const home = fs.realpathSync(folderOutside({ ...files, '.gitconfig': '[user]\nname = Somebody Else\n' }));
    setEnv({ HOME: home, XDG_CONFIG_HOME: '' });
    const copies = secretsWith().loginFileCopies();
    assert.deepEqual(copies.map(({ target }) => path.relative(home, target)).sort(), Object.keys(files).sort());
    for (const { source, target } of copies) {
      const [before, after] = files[path.relative(home, target)].split(SECRET);
      const copy = fs.readFileSync(source, 'utf8');
      assert.ok(copy.startsWith(before) && copy.endsWith(after) && !copy.includes(SECRET), copy);
    }
  });
});
