import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { reduceRun } from '../../../src/protocol/state/run.js';
import { describeActivity } from '../../../src/protocol/transcript/activity-words.js';
import { createSpareReplica } from '../../../src/session/spare-replica.js';
import { Home } from '../../../src/store/home.js';
import { afterTest } from '../../support/clean-up.js';
import { Project } from '../../support/project.js';
import { call, eventually, say, shell, write } from '../../support/script.js';
import { openSession } from '../../support/session.js';

const FILE_BYTES = 10_000;
/** Room for one replica of each purpose, and no more. */
const TIGHT = { replicaBudgetBytes: 2.5 * FILE_BYTES };

const newProject = () =>
  new Project(
    { '.gitignore': 'node_modules/\ndist/\n__pycache__/\n', a: 'a\n', 'node_modules/dep': 'x'.repeat(FILE_BYTES) },
    { git: true },
  );

const poolOf = ({ cwd, home }) => new Home(cwd, home).replicas;

/** The folders of a project's pool that hold a copy. */
function copiesOf(project) {
  const pool = poolOf(project);
  return fs.existsSync(pool) ? fs.readdirSync(pool).filter((name) => fs.existsSync(path.join(pool, name, 't'))) : [];
}

const copiedDependency = (project) =>
  path.join(poolOf(project), copiesOf(project)[0] ?? '', 't/a project/node_modules/dep');

/** `run` runs one command as a task. A function in its place is the model's next step. */
async function openChat(project, options) {
  const next = [];
  const script = (request) => next.pop()?.(request) ?? { text: 'Done.' };
  const opened = await openSession({ project, script, ...options });
  const run = async (command, more) => {
    next.push(typeof command === 'function' ? command : () => shell(command, more));
    await opened.session.run('Go.', { mode: 'quick' });
    return opened.model
      .results()
      .at(-1)
      ?.replace(/\n?\[(exit code 0|Changed in the draft.*)\]/g, '');
  };
  return { ...opened, run };
}

(process.platform === 'linux' ? describe : describe.skip)('the chats of one workspace', () => {
  it('share one replica of each kind, and each sees only its own draft', async () => {
    const project = newProject();
    const chats = await Promise.all([0, 1, 2, 3, 4].map(() => openChat(project)));
    const times = new Set();
    for (const [number, { run, session }] of chats.entries()) {
      times.add(
        await run(
          `echo ${number} > new${number}; mkdir __pycache__; echo > __pycache__/a; git status > /dev/null; stat -c %z node_modules/dep`,
        ),
      );
      assert.equal((await session.verify({ command: `test "$(ls new*)" = new${number}` })).outcome, 'passed');
    }
    for (const [number, { run, pending }] of chats.entries()) {
      assert.equal(await run('git status --short'), `?? new${number}`);
      assert.deepEqual(await pending(), [`added new${number}`]);
    }
    assert.equal(times.size, 1, 'An unchanged file is copied once.');
    assert.equal(copiesOf(project).length, 2);
  });

  for (const [what, make, show] of [
    ['build', 'mkdir dist; echo kept > dist/out', 'cat dist/out'],
    ['change to a package', 'echo kept > node_modules/dep', 'cat node_modules/dep'],
    ['temporary file', 'echo kept > /tmp/test_cache.py', 'cat /tmp/test_cache.py'],
    ['package named temp', 'mkdir node_modules/temp; echo kept > node_modules/temp/a', 'cat node_modules/temp/a'],
    ['git setting', 'git config my.value kept', 'git config my.value'],
  ]) {
    it(`leave a chat its ${what} while the budget has room`, async () => {
      const project = newProject();
      const [first, second] = [await openChat(project), await openChat(project)];
      await first.run(make);
      assert.doesNotMatch(await second.run(show), /kept/);
      assert.equal(await first.run(show), 'kept');
    });

    it(`take a resting chat's ${what} to stay within the budget, and tell its model`, async () => {
      const project = newProject();
      const [first, second] = [await openChat(project, TIGHT), await openChat(project, TIGHT)];
      await first.run(`echo b > a; ${make}`);
      assert.doesNotMatch(await second.run(`cat a; ${show}`), /kept|^b|Another chat/);
      assert.match(await first.run('cat a'), /^b\n\[Another chat needed the disk/);
      assert.equal(await first.run('cat a'), 'b');
      assert.equal(copiesOf(project).length, 1);
    });
  }

  it("never take a replica that holds a stash, also after the user's repository has moved on", async () => {
    const project = newProject();
    const [first, second] = [await openChat(project, TIGHT), await openChat(project, TIGHT)];
    await first.run('echo b > a; git -c user.name=T -c user.email=t@example.com stash');
    assert.equal(await second.run('git stash list'), '');
    await second.session.dispose();
    project.commit('Later');
    await first.run('true');
    assert.equal(await (await openChat(project, TIGHT)).run('git stash list'), '');
    assert.equal(await first.run('git stash pop --quiet; cat a'), 'b');
  });

  it('go on after the cache folder has been cleared', async () => {
    const project = newProject();
    const [first, second] = [await openChat(project), await openChat(project)];
    await first.run('echo b > a');
    fs.rmSync(poolOf(project), { recursive: true });
    assert.equal(await second.run('mkdir dist; echo kept > dist/out; cat a'), 'a');
    assert.match(await first.run('cat a'), /^b\n\[The copy in which your commands ran has been deleted/);
    assert.equal(await first.run('cat a'), 'b');
    assert.equal(await second.run('cat dist/out'), 'kept');
  });

  it('tell a command during which the cache folder was cleared', async () => {
    const project = newProject();
    const { run } = await openChat(project);
    const running = run(`echo b > a; cd '${project.shared}'; touch started; until [ -e cleared ]; do sleep 0.01; done`);
    await eventually(() => fs.existsSync(`${project.shared}/started`));
    fs.rmSync(poolOf(project), { recursive: true });
    fs.writeFileSync(`${project.shared}/cleared`, '');
    assert.match(await running, /has been deleted/);
    assert.equal(await run('cat a'), 'a');
  });

  it("keep a deleted replica's background process out of every draft", async () => {
    const project = newProject();
    const options = { security: { isolation: 'off' }, approve: async () => true };
    const [first, second] = [await openChat(project, options), await openChat(project, options)];
    await first.run('here=$PWD; while sleep 0.05; do echo > "$here/generated"; done', { background: true });
    fs.rmSync(poolOf(project), { recursive: true, maxRetries: 3 });
    await second.run('sleep 0.3');
    assert.deepEqual(await second.pending(), []);
    await first.run('true');
    assert.equal(first.eventsOf('process-end').length, 1);
  });

  for (const pins of ['git branch own', 'git init --quiet dist'])
    it(`keep one replica that can change hands beside one with ${pins}`, async () => {
      const project = newProject();
      const [first, second] = [await openChat(project, TIGHT), await openChat(project, TIGHT)];
      await first.run(pins);
      await second.run('mkdir dist; echo kept > dist/out');
      await first.run('true');
      // Replicas are trimmed a second after a run.
      await sleep(1500);
      assert.equal(await second.run('cat dist/out'), 'kept');
    });

  it('tell the model of a reopened chat once that what its commands left is gone', async () => {
    const project = newProject();
    const first = await openChat(project);
    await first.run('mkdir dist; echo out > dist/out');
    await first.session.dispose();
    const { run, eventsOf } = await openChat(project, { runId: first.session.runId });
    assert.match(await run('true'), /closed and opened again/);
    assert.equal(eventsOf('tool-result').at(-1).display.hasWarning, undefined);
    assert.equal(await run('true'), '');
  });

  it('say why a build is gone when the model reads or lists it', async () => {
    const project = newProject();
    const [first, second] = [await openChat(project, TIGHT), await openChat(project, TIGHT)];
    await first.run('mkdir dist; echo kept > dist/out');
    await second.run('true');
    assert.match(await first.run(() => call('read', { path: 'dist/out' })), /installed or built is gone/);
    assert.match(await first.run(() => call('list', { path: 'dist' })), /installed or built is gone/);
    assert.doesNotMatch(await first.run(() => call('read', { path: 'source' })), /is gone/);
  });

  it('keep a replica for the next chat while another chat runs a server', async () => {
    const project = newProject();
    await (await openChat(project, TIGHT)).run('echo started; sleep 100', { background: true });
    const times = [];
    while (times.length < 2) {
      const { run, session } = await openChat(project, TIGHT);
      times.push(await run('stat -c %z node_modules/dep'));
      await session.dispose();
    }
    assert.equal(times[0], times[1]);
  });

  it('leave a chat what it has staged', async () => {
    const project = newProject();
    const [first, second] = [await openChat(project), await openChat(project)];
    await first.run('git mv a b');
    await second.run('true');
    assert.equal(await first.run('git status --short'), 'R  a -> b');
  });

  it('tell the main agent of a loss, though a sub-agent runs the next command', async () => {
    const project = newProject();
    const steps = { main: [shell('echo kept > /tmp/x')], part: [shell('true')] };
    const isPart = (messages) => messages.some(({ role, content }) => role === 'user' && content === 'Part');
    const script = ({ messages }) => steps[isPart(messages) ? 'part' : 'main'].shift() ?? say('Done.');
    const first = await openSession({ project, script, ...TIGHT });
    await first.session.run('Go.', { mode: 'quick' });
    await (await openChat(project, TIGHT)).run('true');
    steps.main.push(call('delegate', { tasks: [{ role: 'execute', task: 'Part' }] }), shell('cat /tmp/x'));
    await first.session.run('Go.', { mode: 'quick' });
    assert.deepEqual(steps.part, []);
    assert.match(first.model.results().at(-1), /Another chat needed/);
  });

  it('measure a folder again that was too large for an earlier chat', async () => {
    const project = newProject();
    const options = { replicaBudgetBytes: 20 * FILE_BYTES };
    project.write('dist/large', 'x'.repeat(100 * FILE_BYTES));
    const first = await openChat(project, options);
    await first.run('true');
    await first.session.verify({ command: 'true' });
    fs.rmSync(project.at('dist/large'));
    project.write('dist/small', 'small\n');
    const second = await openChat(project, options);
    assert.equal(await second.run('cat dist/small'), 'small');
    assert.equal((await second.session.verify({ command: 'cat dist/small' })).outcome, 'passed');
  });

  it('can be stopped while they wait for a closing chat', async () => {
    const project = newProject();
    const [first, second] = [await openChat(project), await openChat(project)];
    await first.run('true');
    // Saving the manifest to a pipe lasts until the test reads it.
    const pipe = path.join(poolOf(project), 'wb0/manifest.jsonl.part');
    execFileSync('mkfifo', [pipe]);
    const closing = first.session.dispose();
    const running = second.run('true');
    await eventually(() => second.eventsOf('copying').length > 0);
    second.session.abort();
    await running;
    await fs.promises.readFile(pipe);
    await closing;
    assert.equal(second.eventsOf('run-end').at(-1).status, 'aborted');
  });

  it('never take a replica in which a command has made a repository', async () => {
    const project = newProject();
    const [first, second] = [await openChat(project, TIGHT), await openChat(project, TIGHT)];
    await first.run('git init --quiet dist');
    await second.run('true');
    assert.equal(await first.run('ls -A dist'), '.git');
  });

  it('tell of the loss at a background command too', async () => {
    const project = newProject();
    const [first, second] = [await openChat(project, TIGHT), await openChat(project, TIGHT)];
    await first.run('echo kept > /tmp/script');
    await second.run('true');
    assert.match(await first.run('cat /tmp/script', { background: true }), /Another chat needed the disk/);
  });

  it('never take the replica of a background process', async () => {
    const project = newProject();
    const [first, second] = [await openChat(project, TIGHT), await openChat(project, TIGHT)];
    await first.run('echo started; sleep 100', { background: true });
    await second.run('true');
    assert.equal(copiesOf(project).length, 2);
  });

  it('each get a replica while they run side by side, and delete the extra one afterwards', async () => {
    const project = newProject();
    const chats = [await openChat(project, TIGHT), await openChat(project, TIGHT)];
    const meet = (own, other) =>
      `touch '${project.shared}/${own}'; until [ -e '${project.shared}/${other}' ]; do sleep 0.01; done`;
    await Promise.all([chats[0].run(meet('a', 'b')), chats[1].run(meet('b', 'a'))]);
    assert.equal(copiesOf(project).length, 2);
    for (const { session } of chats) await session.verify({ command: 'true' });
    await eventually(() => copiesOf(project).filter((name) => name.startsWith('w')).length === 1);
  });

  for (const [what, needsFirst, move] of [
    ['is being leased for a chat that the user types in', false, ({ spare }) => spare.warmUp()],
    ['is being taken for a chat that the user types in', true, ({ spare }) => spare.warmUp()],
    ['a closing chat is releasing', true, ({ first }) => first.session.dispose()],
  ]) {
    it(`wait for a replica that ${what}, and make no other`, async () => {
      const project = newProject();
      const [first, second] = [await openChat(project), await openChat(project)];
      const spare = createSpareReplica(first.config);
      afterTest(() => spare.dispose());
      if (needsFirst) await first.run('echo b > a');
      let moving;
      const result = await second.run(() => {
        moving = move({ first, spare });
        return shell('cat a');
      });
      await moving;
      assert.equal(result, 'a');
      assert.equal(copiesOf(project).length, 1);
    });
  }

  it('lend one to a watch, which leaves it warm for its next check', async () => {
    const project = newProject();
    const { session, eventsOf } = await openChat(project);
    await session.verify({ command: 'true' });
    session.agents.watch('grep a a', { quietMs: 0 });
    await eventually(() => eventsOf('watched').length === 1);
    assert.deepEqual(copiesOf(project), ['cb0']);
    // Only a replica that has been released has its manifest on disk.
    assert.ok(!fs.existsSync(path.join(poolOf(project), 'cb0/manifest.jsonl')));
  });

  it("lend one to a comparison's attempt", async () => {
    const project = newProject();
    const look = shell('stat -c %z node_modules/dep');
    const script = ({ messages }) => (messages.at(-1).role === 'tool' ? { text: 'Done.' } : look);
    const { session, model } = await openSession({ project, script });
    await session.run('Go.', { mode: 'quick' });
    const [own] = model.results();
    const before = model.requests.length;
    await session.compare('Look.', { command: 'true', attempts: 2 });
    assert.ok(model.requests.slice(before).some(({ messages }) => messages.at(-1).content === own));
  });

  it('give a real secret of one chat to no other', async () => {
    const project = newProject();
    project.write('.env', 'API_TOKEN=made-up-4f1c9e27\n');
    const options = { ...TIGHT, approve: async () => true };
    const [first, second] = [await openChat(project, options), await openChat(project, options)];
    assert.match(
      await first.run('mkdir dist; cut -c19-22 .env | tee dist/copy /tmp/copy; git hash-object -w .env', {
        secrets: true,
      }),
      /4f1c/,
    );
    assert.doesNotMatch(
      await second.run(
        'cut -c19-22 .env; cat dist/copy /tmp/copy; git cat-file --batch-all-objects --batch | grep -a API_TOKEN | cut -c19-22',
      ),
      /4f1c/,
    );
    assert.equal(copiesOf(project).length, 1);
  });
});

(process.platform === 'linux' ? describe : describe.skip)('the first copy', () => {
  it('is made while the model thinks, and shows nothing', async () => {
    const project = newProject();
    const { run, eventsOf } = await openChat(project, { replicaBudgetBytes: 100 });
    project.write('dist/large', 'x'.repeat(FILE_BYTES));
    await run(async () => {
      await eventually(() => fs.existsSync(copiedDependency(project)));
      return { text: 'An answer.' };
    });
    assert.deepEqual([...eventsOf('copying'), ...eventsOf('left-out')], []);
    assert.match(await run('true'), /dist is too large to copy/);
    assert.equal(eventsOf('left-out').length, 1);
  });

  it('says that the workspace is being read while a command waits, and takes that back', async () => {
    const project = newProject();
    const { run, eventsOf } = await openChat(project);
    // Reading a saved manifest that is a pipe lasts until the test closes it.
    const manifest = path.join(poolOf(project), 'wb0/manifest.jsonl');
    fs.mkdirSync(path.dirname(manifest), { recursive: true });
    execFileSync('mkfifo', [manifest]);
    const shown = () => describeActivity(eventsOf('copying').reduce(reduceRun, { kind: 'working' }), 0)?.text;
    const running = run('cat a');
    await eventually(() => assert.equal(shown(), 'Reading the workspace')).finally(() =>
      fs.promises.writeFile(manifest, ''),
    );
    assert.equal(await running, 'a');
    assert.equal(shown(), undefined);
  });

  it('is made before there is a chat, and the first chat takes it with what the user has saved since', async () => {
    const project = newProject();
    const { config, run, session } = await openChat(project);
    const spare = createSpareReplica(config);
    afterTest(() => spare.dispose());
    await spare.warmUp();
    const { ctimeMs } = fs.statSync(copiedDependency(project));
    project.write('a', 'saved\n');
    assert.equal(await run('cat a'), 'saved');
    assert.equal(fs.statSync(copiedDependency(project)).ctimeMs, ctimeMs);
    assert.equal(copiesOf(project).length, 1);
    const sessions = path.dirname(new Home(project.cwd, project.home).session(session.runId));
    assert.deepEqual(fs.readdirSync(sessions), [session.runId]);
  });

  it('for a check is made while the model goes on after its first change', async () => {
    const project = newProject();
    const waits = async () => {
      await eventually(() => copiesOf(project).includes('cb0'));
      return { text: 'Done.' };
    };
    const { session, model } = await openSession({ project, script: [write('b', 'b\n'), waits] });
    await session.run('Add a file.', { mode: 'normal' });
    assert.ok(model.requests.length >= 2 && copiesOf(project).includes('cb0'));
  });

  it('for a check holds no real secret until a check runs', async () => {
    const project = newProject();
    project.write('.env', 'API_TOKEN=made-up-4f1c9e27\n');
    const { session } = await openChat(project);
    await session.warmUp({ forCheck: true });
    assert.doesNotMatch(fs.readFileSync(path.join(copiedDependency(project), '../../.env'), 'utf8'), /4f1c/);
    assert.equal((await session.verify({ command: 'test $(cut -c19-22 .env) = 4f1c' })).outcome, 'passed');
    assert.deepEqual(copiesOf(project), ['cb0']);
  });

  it('is taken up where it is by a command that comes in its middle', async () => {
    const files = Array.from({ length: 2500 }, (_, number) => [`node_modules/${number % 50}/${number}`, `${number}\n`]);
    const project = new Project({ ...Object.fromEntries(files), a: 'a\n' }, { git: false });
    const { run, session, pending } = await openChat(project);
    void session.warmUp();
    await eventually(() => fs.existsSync(path.dirname(copiedDependency(project))));
    assert.equal(await run('cat a; cat node_modules/*/* | sort -u | wc -l'), 'a\n2500');
    assert.deepEqual(await pending(), []);
  });
});
