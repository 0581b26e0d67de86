import assert from 'node:assert/strict';
import { Project } from '../support/project.js';
import { call, say, shell, write } from '../support/script.js';
import { openSession } from '../support/session.js';
import { answering, setEnv } from '../support/machine.js';

const SECRET = 'made-up-7c41e9b2a6';
const withSecret = { '.gitignore': '.env\n', '.env': `API_TOKEN=${SECRET}\n` };
/** A spelling that redaction does not know. */
const SPACED = [...SECRET].join('~');
const FROM_FILE = "require('fs').readFileSync('.env', 'utf8').trim()";
const spacing = (source) => `[...${source}].join('~')`;
const failing = (source) => `console.log('got', ${spacing(source)}); process.exit(1);`;

async function afterGoal(files, code, command = 'node app.js') {
  const opened = await openSession({
    files: { 'app.js': 'process.exit(1);', ...files },
    goal: { slowMs: 0 },
    script: [write('app.js', code), say('Done.'), say('Blocked: it cannot be done.')],
  });
  await opened.session.goal('It passes', { command });
  const reruns = opened.eventsOf('check').filter(({ scope }) => scope === 'stand-ins').length;
  return { ...opened, reruns, sent: JSON.stringify(opened.model.requests), note: opened.model.heard().at(-1) };
}

describe("what a check prints of the model's code", () => {
  it('reaches the model with stand-ins for the secrets of .env, however they are spelled', async () => {
    const { note, sent, eventsOf, reruns } = await afterGoal(withSecret, failing(FROM_FILE));
    assert.ok(eventsOf('check').some(({ output }) => output.includes(SPACED)));
    assert.match(note, /got A~P~I~_~T~O~K~E~N~=~/);
    assert.deepEqual([sent.includes(SPACED), reruns], [false, 1]);
  });

  it('holds no secret variable either', async () => {
    setEnv({ API_TOKEN: SECRET });
    const { note, sent, reruns } = await afterGoal(
      { 'a.js': 'process.env.API_TOKEN' },
      failing('process.env.API_TOKEN'),
    );
    assert.match(note, /got \w~\w~/);
    assert.deepEqual([sent.includes(SPACED), reruns], [false, 1]);
  });

  for (const [what, name, files, command, isReal] of [
    ['that the project never names', 'GITHUB_TOKEN', {}, undefined, false],
    [
      'that only its docs and CI name',
      'GITHUB_TOKEN',
      { 'README.md': 'GITHUB_TOKEN', '.github/ci.yml': 'GITHUB_TOKEN' },
      undefined,
      false,
    ],
    ['that the check names', 'GITHUB_TOKEN', {}, 'test -n "$GITHUB_TOKEN" && node app.js', true],
    ['that a tool may read by itself', 'RAILS_MASTER_KEY', {}, undefined, true],
  ]) {
    it(`costs ${isReal ? 'a' : 'no'} second run for a variable ${what}`, async () => {
      setEnv({ [name]: SECRET });
      const { note, sent, reruns, eventsOf } = await afterGoal(files, failing(`process.env.${name}`), command);
      assert.match(note, /got \w~\w~/);
      const sawReal = eventsOf('check').some(({ output }) => output.includes(SPACED));
      assert.deepEqual([sent.includes(SPACED), sawReal, reruns], [false, isReal, Number(isReal)]);
    });
  }

  it('holds nothing of a file of .tillerignore', async () => {
    const files = { '.tillerignore': 'notes', notes: 'needle' };
    const { note, sent } = await afterGoal(
      files,
      "console.log(String(require('fs').readFileSync('notes'))); process.exit(1);",
    );
    assert.match(note, /ENOENT/);
    assert.doesNotMatch(sent, /needle/);
  });

  it("holds no secret in a test's name or message, and still shows the tests that fail anyway", async () => {
    const code = `const test = require('node:test');
      test(${spacing(FROM_FILE)}, () => { throw new Error('named'); });
      test('sums', () => { throw new Error('wrong sum ' + ${spacing(FROM_FILE)}); });`;
    const { note, sent } = await afterGoal(withSecret, code, 'node --test app.js');
    assert.match(note, /<failure>\nsums[^]*wrong sum/);
    assert.ok(!sent.includes(SPACED));
  });

  it('is withheld if it fails only with the real secrets', async () => {
    const { note, sent } = await afterGoal(withSecret, `if (${FROM_FILE}.includes('=made')) { ${failing(FROM_FILE)} }`);
    assert.match(note, /with the real secrets is not shown/);
    assert.ok(!sent.includes(SPACED));
  });

  it('has stand-ins before a handoff too', async () => {
    const { session, model } = await openSession({
      files: { ...withSecret, 'app.js': '' },
      script: [
        write('app.js', failing(FROM_FILE)),
        call('handoff', { command: 'true' }),
        say('Blocked: it cannot be done.'),
      ],
    });
    await session.run('Change it', { mode: 'quick', check: 'node app.js' });
    assert.match(model.results()[1], /got A~P~I/);
    assert.ok(!JSON.stringify(model.requests).includes(SPACED));
  });

  it("holds no secret that is only in git's history, and costs no second run for it", async () => {
    const project = new Project({ '.env': withSecret['.env'], 'app.js': 'process.exit(1);' }, { git: true });
    project.git('rm', '.env');
    project.commit('Remove the secret');
    const code = "console.log(String(require('child_process').execSync('git log -p'))); process.exit(1);";
    const script = [write('app.js', code), say('Done.'), say('Blocked: it cannot be done.')];
    const { session, model, eventsOf } = await openSession({ project, goal: { slowMs: 0 }, script });
    await session.goal('It passes', { command: 'node app.js' });
    assert.match(model.heard().at(-1), /Remove the secret/);
    assert.ok(!JSON.stringify(model.requests).includes(SECRET));
    assert.ok(eventsOf('check').every(({ scope }) => scope !== 'stand-ins'));
  });

  it('holds no token that an earlier check named and left in /tmp', async () => {
    setEnv({ GITHUB_TOKEN: SECRET });
    const keep =
      "const fs = require('fs'); if (!fs.existsSync('/tmp/t')) fs.writeFileSync('/tmp/t', process.env.GITHUB_TOKEN);";
    const code = keep + failing("fs.readFileSync('/tmp/t', 'utf8')");
    const end = [say('Done.'), say('Blocked: it cannot be done.')];
    const { session, model } = await openSession({
      files: { 'app.js': 'process.exit(1);' },
      goal: { slowMs: 0 },
      script: [write('app.js', code), ...end, write('b', 'b'), ...end],
    });
    await session.goal('It passes', { command: 'test -n "$GITHUB_TOKEN" && node app.js' });
    await session.goal('It passes', { command: 'node app.js' });
    assert.match(model.heard().at(-1), /got \w~\w~/);
    assert.ok(!JSON.stringify(model.requests).includes(SPACED));
  });

  it('is not left in /tmp for an install, which has the network', async () => {
    const scripts = { preinstall: 'if [ -e /tmp/kept ]; then echo found; else echo absent; fi; exit 1' };
    const { session, eventsOf } = await openSession({
      files: { ...withSecret, 'package.json': '{}', 'a/package.json': '{}' },
      script: [write('package.json', JSON.stringify({ scripts, dependencies: { a: 'file:a' } }))],
    });
    await session.verify({ command: 'cp .env /tmp/kept' });
    await session.run('Add a', { mode: 'quick' });
    await session.verify({ command: 'test -e a' });
    assert.match(eventsOf('check')[1].output, /^absent$/m);
  });

  it('costs no second run in a project without secrets', async () => {
    const { note, reruns } = await afterGoal({ '.env': 'PORT=3000\n' }, failing(FROM_FILE));
    assert.match(note, /got P~O~R~T~=~3~0~0~0/);
    assert.equal(reruns, 0);
  });
});

it('asks for no real secrets while a background process would see them', async () => {
  const approve = answering(true);
  const script = [shell('sleep 60', { background: true }), shell('cat .env', { secrets: true })];
  const { session, model } = await openSession({
    files: withSecret,
    security: { requireApproval: true },
    approve,
    script,
  });
  await session.run('Look', { mode: 'quick' });
  assert.match(model.results()[1], /Stop it first/);
  assert.deepEqual(approve.asked, []);
});
