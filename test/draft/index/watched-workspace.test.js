// What a session does in a workspace that is large enough to be watched, where no command walks the tree.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLOCK_TICK_MS } from '../../../src/draft/index/stamp.js';
import { listInThread } from '../../../src/draft/thread/list-in-thread.js';
import { largeProject } from '../../support/large-project.js';
import { Project } from '../../support/project.js';
import { call, edit, eventually, shell, together } from '../../support/script.js';
import { openSession } from '../../support/session.js';

const TOKEN = 'made-up-4f1c9e27';
/** Prints a piece of the token that is too short to be redacted. */
const PEEK = 'cut -c19-22';
/** Writes over the start of a file, and causes no event. */
const mappedWrite = (file, text) =>
  `import mmap; f = open('${file}', 'r+b'); m = mmap.mmap(f.fileno(), 0); m[:${text.length}] = b'${text}'; m.close()`;

/** A session whose replica and index are warm. `use` makes one call, and returns its result. */
async function warm(files, options) {
  const next = [];
  const opened = await openSession({
    project: largeProject(files),
    script: () => next.pop() ?? { text: 'Done.' },
    ...options,
  });
  const use = async (reply) => {
    next.push(reply);
    await opened.session.run('Go.', { mode: 'quick' });
    return opened.model.results().at(-1).replace('\n[exit code 0]', '');
  };
  // Folders that were read before the tree proved large are watched from the second read on.
  for (let count = 0; count < 3; count++) await use(shell('true'));
  return { ...opened, use };
}

(process.platform === 'linux' ? describe : describe.skip)('a watched workspace', () => {
  it('gives a command the branch that the user has just switched to', async () => {
    const { project, use } = await warm({ 'src/a': 'main\n', 'src/old/b': '' });
    project.git('switch', '--create', 'other');
    project.git('mv', 'src/old', 'src/new');
    project.write('src/a', 'else\n');
    project.commit('Other');
    assert.equal(await use(shell('cat src/a; find src -type f | sort')), 'else\nsrc/a\nsrc/new/b');
    project.git('switch', 'main');
    assert.equal(await use(shell('cat src/a; find src -type f | sort; git status --short')), 'main\nsrc/a\nsrc/old/b');
  });

  it('keeps a new secret file from commands, and its value from the model', async () => {
    const { project, use } = await warm({ 'src/a': '' });
    project.write('src/deep/.env', `API_TOKEN=${TOKEN}\n`);
    assert.match(await use(shell(`${PEEK} src/deep/.env`)), /^(?!4f1c).{4}$/);
    project.write('notes', `${TOKEN}\n`);
    assert.doesNotMatch(await use(call('read', { path: 'notes' })), new RegExp(TOKEN));
  });

  it('takes unchanged files from commands when a .tillerignore lists them, and gives them back', async () => {
    const { project, use, pending } = await warm({ 'private/plan': 'plan\n' });
    project.write('.tillerignore', 'private/\n');
    assert.equal(await use(shell('test -e private || echo none')), 'none');
    fs.rmSync(project.at('.tillerignore'));
    assert.equal(await use(shell('cat private/plan')), 'plan');
    assert.deepEqual(await pending(), []);
  });

  it('hides an unchanged ignored file once a secret link leads to it', async () => {
    const { project, use } = await warm({ '.gitignore': 'local/\n.env\n', 'local/values': `API_TOKEN=${TOKEN}\n` });
    project.write('.env', { link: 'local/values' });
    for (let count = 0; count < 2; count++) assert.match(await use(shell(`${PEEK} local/values`)), /^(?!4f1c).{4}$/);
  });

  it('lists by the ignore rules of the moment', async () => {
    const { project, use } = await warm({});
    const listed = async () => /new\/file/.test(await use(call('list', { pattern: '**/file' })));
    project.write('new/file', '');
    assert.equal(await listed(), true);
    for (const rules of ['.gitignore', '.git/info/exclude']) {
      project.write(rules, 'new/\n');
      assert.equal(await listed(), false, rules);
      project.write(rules, '');
      assert.equal(await listed(), true, rules);
    }
  });

  it('stages a removal in a folder that has just stopped being ignored', async () => {
    const { project, use, pending } = await warm({ '.gitignore': 'dist/\n', 'dist/a': 'a\n', 'dist/b': 'b\n' });
    project.write('.gitignore', '');
    await use(shell('rm dist/a'));
    assert.deepEqual(await pending(), ['deleted dist/a']);
  });

  it('keeps a file under review that a command moves into an ignored folder', async () => {
    const { use, pending } = await warm({ '.gitignore': 'dist/\n', 'dist/old/a': '', 'src/b': 'text\n' });
    await use(shell('mv src/b dist/old/b'));
    assert.match((await pending()).join(), /dist\/old\/b/);
  });

  it('leaves out an ignored folder that has outgrown the budget', async () => {
    const { project, use } = await warm({ '.gitignore': 'data/\n', 'data/set': '' }, { replicaBudgetBytes: 10_000 });
    project.write('data/set', 'x'.repeat(20_000));
    assert.match(await use(shell('true')), /data is too large to copy/);
  });

  it('rests a verdict on a real walk of the workspace', async () => {
    const { project, session } = await warm({
      '.gitignore': 'node_modules/\n',
      'node_modules/dep/state': 'good\n',
      state: 'good\n',
    });
    const verdict = async () => (await session.verify({ command: '! grep -r evil state node_modules' })).outcome;
    for (const file of ['state', 'node_modules/dep/state']) {
      for (let count = 0; count < 2; count++) assert.equal(await verdict(), 'passed');
      execFileSync('python3', ['-c', mappedWrite(file, 'evil')], { cwd: project.cwd });
      assert.equal(await verdict(), 'failed', file);
      project.write(file, 'good\n');
    }
  });

  it('undoes what a check has written without an event', async () => {
    const { session } = await warm({ state: 'evil\n' });
    for (let count = 0; count < 4; count++) await session.verify({ command: 'true' });
    await session.verify({ command: `python3 -c "${mappedWrite('state', 'good')}"` });
    assert.equal((await session.verify({ command: 'grep good state' })).outcome, 'failed');
  });

  it('stages what a command has written without an event, before a verdict and when the chat rests', async () => {
    const { session, use, draftOf } = await warm({ state: 'good\n' });
    await use(shell(`python3 -c "${mappedWrite('state', 'evil')}"`));
    assert.equal((await session.verify({ command: 'grep good state' })).outcome, 'failed');
    await use(shell('true'));
    await use(shell(`python3 -c "${mappedWrite('state', 'fine')}"`));
    await eventually(async () => (await draftOf('state')) === 'fine\n');
  });

  for (const [how, command] of [
    ['mapped memory', `python3 -c "${mappedWrite('src/a', 'ONE')}"`],
    ['a hard link', 'cp -al src dist; printf ONE 1<> dist/a'],
  ]) {
    it(`keeps a write through ${how} when the model then edits the same file`, async () => {
      const { use, draftOf } = await warm({ '.gitignore': 'dist/\n', 'src/a': 'one\ntwo\nthree\n' });
      // With no end of a run between them, nothing else looks at every file.
      assert.equal(
        await use(together(shell(command), edit('src/a', 'three', 'THREE'), shell('cat src/a'))),
        'ONE\ntwo\nTHREE',
      );
      assert.equal(await draftOf('src/a'), 'ONE\ntwo\nTHREE\n');
    });
  }

  it('gives a command what the user has written through a name outside the workspace', async () => {
    const { project, session, use } = await warm({ a: 'one\n' });
    fs.linkSync(project.at('a'), `${project.shared}/a`);
    await session.verify({ command: 'true' });
    await sleep(2 * CLOCK_TICK_MS);
    await use(shell('true'));
    fs.appendFileSync(`${project.shared}/a`, 'two\n');
    assert.equal(await use(shell('cat a')), 'one\ntwo');
  });

  it('rests a verdict on a real walk after other workspaces have pushed its index out', async () => {
    const { project, session } = await warm({ state: 'good\n' });
    const verdict = async () => (await session.verify({ command: 'grep good state' })).outcome;
    await verdict();
    for (let count = 0; count < 9; count++) await listInThread({ root: new Project().cwd, from: '' });
    for (let count = 0; count < 2; count++) assert.equal(await verdict(), 'passed');
    execFileSync('python3', ['-c', mappedWrite('state', 'evil')], { cwd: project.cwd });
    assert.equal(await verdict(), 'failed');
  });

  it('reads the report and notes the build of a check', async () => {
    const { session, eventsOf } = await warm({ '.gitignore': 'out/\n', 'out/deep/old': '' });
    const report = '<testsuite tests="1"><testcase classname="a" name="works"/></testsuite>';
    for (let count = 0; count < 3; count++) {
      await session.verify({ command: `echo '${report}' > out/deep/report.xml` });
      assert.deepEqual(eventsOf('check').at(-1).built, ['out']);
      assert.match(eventsOf('check').at(-1).report, /works/);
    }
  });
});
