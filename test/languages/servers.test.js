import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { bundleProgram } from '../../scripts/bundle-tests.js';
import { afterWork } from '../support/languages.js';
import { Project } from '../support/project.js';
import { edit, endless, eventually, read, say, shell, write } from '../support/script.js';
import { openSession } from '../support/session.js';
import { needsSandbox } from '../support/systems.js';

const SERVER = path.resolve('test/support/language-server.js');
const FILES = { 'a.note': 'an old bug\nfine\n' };
const BREAK = edit('a.note', 'fine', 'a new bug');

/** A project, and the settings of a server of the user's own with this habit. */
function withServer(habit = 'works', files = FILES) {
  const project = new Project(files);
  project.usesCheckout = true;
  const sign = path.join(project.shared, 'sign');
  const languageServers = { notes: { command: [process.execPath, SERVER, habit, sign], extensions: ['.note'] } };
  return { project, sign, languageServers };
}

const warningsOf = ({ eventsOf }) => eventsOf('warning').map(({ warning }) => warning.message);

async function isTicking(sign) {
  fs.rmSync(sign, { force: true });
  await sleep(300);
  return fs.existsSync(sign);
}

describe('a language server', () => {
  it('can be added by a setting, and may publish its errors unasked', async () => {
    const { project, languageServers } = withServer();
    const { told, errors } = await afterWork(project, [BREAK], { languageServers });
    assert.match(told(), /a\.note:2:7: Found: a new bug/);
    assert.deepEqual(errors(), ['a.note:2']);
  });

  it('is named with the cause if its setting is wrong or its program is missing', async () => {
    const languageServers = { one: { command: 'x' }, two: { command: ['no-such-server'], extensions: ['note'] } };
    const opened = await afterWork(new Project(FILES), [BREAK], { languageServers });
    const [wrong, missing] = warningsOf(opened);
    assert.match(wrong, /^languageServers\.one: .*command/);
    assert.match(missing, /^two has ended[^]*no-such-server/);
    assert.equal(opened.result.status, 'done');
  });

  it('starts on first need, and ends with the session', async () => {
    const { project, sign, languageServers } = withServer('ticks');
    const script = [read('a.note'), write('b.txt', 'b'), say('Done.'), BREAK];
    const { session } = await afterWork(project, script, { languageServers });
    assert.equal(await isTicking(sign), false);
    await session.run('Go on.', { mode: 'quick' });
    assert.equal(await isTicking(sign), true);
    await session.dispose();
    assert.equal(await isTicking(sign), false);
  });

  it('stops when it is idle, and starts again on need', async () => {
    const { project, sign, languageServers } = withServer('ticks');
    const options = { languageServers, languageServerIdleMs: 300 };
    const { changes, errors } = await afterWork(project, [BREAK], options);
    await eventually(async () => !(await isTicking(sign)));
    await changes.edit('a.note', 'an old bug\na new bug\n', 'an old bug\na new bug\nmy bug\n');
    await eventually(() => assert.deepEqual(errors(), ['a.note:2', 'a.note:3']));
  });

  it('does not hold up an edit when it is slow: its errors come before the task ends', async () => {
    const { project, sign, languageServers } = withServer('waits');
    const answer = () => (fs.writeFileSync(sign, ''), say('Done.'));
    const { model, result } = await afterWork(project, [BREAK, answer, say('It is on purpose.')], { languageServers });
    assert.deepEqual(model.results(), ['Changed a.note at line 2: +1 -1 lines.']);
    assert.match(model.heard().at(-1), /Found: a new bug/);
    assert.equal(result.answer, 'It is on purpose.');
  });

  it('is shown as at work while it is slow to follow a decision', async () => {
    const { project, sign, languageServers } = withServer('waits');
    fs.writeFileSync(sign, '');
    const script = [BREAK, write('b.note', 'bug\n')];
    const { session, changes, errors } = await afterWork(project, script, { languageServers });
    fs.rmSync(sign);
    await changes.reject([(await changes.list())[0].hunks[0].id]);
    await eventually(() => session.state.pendingWork.isFindingErrors);
    fs.writeFileSync(sign, '');
    await eventually(() => !session.state.pendingWork.isFindingErrors);
    assert.deepEqual(errors(), ['b.note:1']);
  });

  it('keeps neither a steer nor a stop waiting', async () => {
    const { project, languageServers } = withServer('hangs');
    const script = [BREAK, say('Done.'), endless('Steered.')];
    const { session, model } = await openSession({
      project,
      script,
      languageServers,
      languageServerTimeoutMs: 600_000,
    });
    const running = session.run('Do the task.', { mode: 'quick' });
    await eventually(() => session.state.run.kind === 'awaiting-errors');
    session.injectSteer('Also this.');
    await eventually(() => model.requests.length === 3);
    session.abort();
    assert.equal((await running).status, 'aborted');
  });

  it('costs only the diagnostics when it crashes, and the user is told once', async () => {
    const { project, languageServers } = withServer('crashes');
    const script = [BREAK, ...[1, 2, 3, 4].map((n) => write(`${n}.note`, 'bug\n'))];
    const opened = await afterWork(project, script, { languageServers });
    assert.deepEqual([opened.result.status, opened.errors(), (await opened.pending()).length], ['done', [], 5]);
    assert.deepEqual(warningsOf(opened), ['notes has ended: exit code 3.\npanic: out of ideas']);
  });

  it('leaves a known error standing when it crashes, and never says that it is gone', async () => {
    const { project, languageServers } = withServer();
    const script = ({ messages }) => {
      const text = JSON.stringify(messages);
      if (!text.includes('Changed a.note')) return BREAK;
      return text.includes('Found: ') && !text.includes('poison') ? write('b.note', 'poison\n') : say('Done.');
    };
    const { session, told } = await afterWork(project, script, { languageServers });
    await session.verify({ command: 'true' });
    assert.doesNotMatch(told(), /no new errors/);
    assert.match((await session.reasonsToHold()).join(), /a\.note:2: Not checked again since the last change: Found/);
  });

  it("leaves an edit's result as it is when the run is stopped over its question", async () => {
    const { project, languageServers } = withServer();
    const security = { requireApproval: true, isolation: 'off' };
    const opened = await openSession({
      project,
      script: [BREAK],
      languageServers,
      security,
      approve: () => opened.session.abort(),
    });
    await opened.session.run('Do the task.', { mode: 'quick' });
    assert.deepEqual(
      opened.eventsOf('tool-result').map(({ status }) => status),
      ['ok'],
    );
  });

  it('does not start while a background process has the real secrets, and leaves it those', async () => {
    await needsSandbox();
    const secret = 'TOKEN=a1b2c3d4e5f6a7b8c9d0e1f2\n';
    const { project, sign, languageServers } = withServer('ticks', { ...FILES, '.env': secret });
    const seen = path.join(project.shared, 'seen');
    const copy = shell(`while sleep 0.05; do cp .env '${seen}.new' && mv '${seen}.new' '${seen}'; done`, {
      secrets: true,
      background: true,
    });
    await afterWork(project, [copy, BREAK], { languageServers });
    assert.deepEqual([await isTicking(sign), fs.readFileSync(seen, 'utf8')], [false, secret]);
  });

  it('costs only the diagnostics when it hangs', async () => {
    const { project, languageServers } = withServer('hangs');
    const opened = await afterWork(project, [BREAK], { languageServers, languageServerTimeoutMs: 1500 });
    assert.equal(opened.result.status, 'done');
    assert.equal((await opened.session.verify({ command: 'true' })).outcome, 'passed');
    await eventually(() => assert.match(warningsOf(opened).at(-1), /^notes gave no answer for 4\.5 s, and was ended/));
  });

  it('cannot write to the draft, and asks nothing, in a sandbox', async () => {
    await needsSandbox();
    const { project, languageServers } = withServer('writes');
    const options = { languageServers, security: { requireApproval: true } };
    const { pending, errors } = await afterWork(project, [BREAK, shell('true')], options);
    assert.deepEqual([await pending(), errors()], [['modified a.note'], ['a.note:2']]);
  });

  it('is stopped before a command gets the real secrets', async () => {
    await needsSandbox();
    const { project, sign, languageServers } = withServer('ticks');
    const look = shell(`rm '${sign}' && sleep 0.3 && ls '${project.shared}'`, { secrets: true });
    const { model } = await afterWork(project, [BREAK, look], { languageServers });
    assert.match(model.results()[1], /^\[exit code 0\]/);
  });

  for (const [answer, found] of [
    [true, ['a.note:2', 'b.note:1']],
    [false, []],
  ]) {
    it(`asks once without a sandbox, and ${answer ? 'runs after a yes' : 'stays off after a no'}`, async () => {
      const { project, sign, languageServers } = withServer('ticks');
      const asked = [];
      const approve = ({ subject }) => (asked.push(subject), answer);
      const options = { languageServers, approve, security: { requireApproval: true, isolation: 'off' } };
      const { errors } = await afterWork(project, [BREAK, write('b.note', 'bug\n')], options);
      assert.deepEqual([asked.length, errors().sort(), await isTicking(sign)], [1, found, answer]);
      assert.match(asked[0], /language-server\.js/);
    });
  }

  it('does not keep alive a program that forgets to dispose of its session', async () => {
    const { project, languageServers } = withServer();
    const program = await bundleProgram('test/languages/forgetful.js');
    const security = { requireApproval: false, writable: project.openFolders };
    const config = JSON.stringify({ cwd: project.cwd, home: project.home, languageServers, security });
    const { stdout } = await promisify(execFile)(process.execPath, [program, config]);
    assert.equal(stdout.trim(), 'Found: a new bug');
  });
});
