import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLOCK_TICK_MS } from '../../src/draft/index/stamp.js';
import { Project } from '../support/project.js';
import { shell } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

const isStale = async (session) => (await session.lastVerdict()).stale;
const settled = () => sleep(2 * CLOCK_TICK_MS);

/** A sync tells of what it leaves out after it has looked at the files, and before it copies them. */
async function verifiedWhile(change, { command, before = () => undefined }) {
  const opened = await openSession({
    files: { '.gitignore': 'data\n', a: 'good\n' },
    replicaBudgetBytes: 1000,
    onEvent: ({ type }) => type === 'left-out' && change(opened.project),
  });
  await settled();
  await opened.session.verify({ command: 'true' });
  await before(opened);
  opened.project.write('data', 'x'.repeat(2000));
  return { ...opened, verdict: await opened.session.verify({ command }) };
}

describe('a verdict on files that change while they are copied', () => {
  for (const [name, change, command] of [
    ['saved', (project) => project.write('a', 'bad\n'), 'grep good a'],
    ['made', (project) => project.write('b', ''), 'test ! -e b'],
    ['removed', (project) => fs.rmSync(`${project.cwd}/a`), 'test -e a'],
  ]) {
    it(`is stale if a file was ${name} too late for the check`, async () => {
      const { session, verdict } = await verifiedWhile(change, { command });
      assert.deepEqual([verdict.outcome, await isStale(session)], ['passed', true]);
      assert.equal((await session.verify({ command })).outcome, 'failed');
      assert.equal(await isStale(session), false);
    });
  }

  it('does not hold for the text that a save replaced just in time for the check', async () => {
    const { session, project, verdict } = await verifiedWhile((project) => project.write('a', 'good again\n'), {
      command: 'grep good a',
      async before({ project, session }) {
        project.write('a', 'bad\n');
        await settled();
        assert.equal(await isStale(session), true);
      },
    });
    project.write('a', 'bad\n');
    assert.deepEqual([verdict.outcome, await isStale(session)], ['passed', true]);
  });
});

describe('a verdict on files that stay as they are', () => {
  const files = {
    '.gitignore': '*.log\nbuild/\ndata/\n',
    'top.txt': '',
    'app/a.log': '',
    'app/build/out': '',
    'app/data/set': 'x'.repeat(5000),
    'app/node_modules/dep/index.js': '',
    'app/file': '',
    'app/folder/only': '',
    'app/gone/only': '',
  };
  const work = 'rm -r file folder gone; mkdir file; echo 1 > file/new; echo 2 > folder; ln -s folder link';

  for (const [name, git, from] of [
    ['a plain folder', false, ''],
    ['a repository', true, ''],
    ['a subfolder of a repository', true, '/app'],
  ]) {
    it(`is fresh in ${name}, and its baseline is not run again`, async () => {
      const project = new Project(files, { git });
      fs.symlinkSync(`${project.cwd}/app/folder`, `${project.cwd}/app/absolute`);
      const { session, changes, eventsOf } = await afterRun({
        project,
        cwd: project.cwd + from,
        replicaBudgetBytes: 4000,
        script: [shell(from ? work : `cd app; ${work}`)],
      });
      for (const round of [1, 2]) {
        await session.verify({ command: 'true' });
        assert.equal(await isStale(session), false, `round ${round}`);
      }
      assert.equal(eventsOf('left-out').length, 1);
      assert.equal(eventsOf('check').filter(({ scope }) => scope === 'baseline').length, 1);
      await changes.accept();
      assert.equal(await isStale(session), false);
    });
  }
});

describe('a verdict after a folder that was left out stops being ignored', () => {
  for (const folder of ['data', 'build'])
    for (const [name, change] of [
      ['a file in it is tracked', (project) => project.git('add', '-f', `${folder}/schema`)],
      ['the rules change', (project) => project.write('.gitignore', `${folder}/large\n`)],
    ]) {
      it(`is on what ${folder}/ holds once ${name}`, async () => {
        const { session, project, eventsOf } = await openSession({
          git: true,
          files: { '.gitignore': `${folder}/\n`, [`${folder}/large`]: 'x'.repeat(5000), [`${folder}/schema`]: 'good' },
          replicaBudgetBytes: 2000,
        });
        const command = `grep good ${folder}/schema`;
        await session.verify({ command: 'true' });
        change(project);
        assert.deepEqual([(await session.verify({ command })).outcome, await isStale(session)], ['passed', false]);
        project.write(`${folder}/schema`, 'bad');
        assert.equal(await isStale(session), true);
        assert.equal((await session.verify({ command })).outcome, 'failed');
        assert.deepEqual(
          eventsOf('left-out').flatMap(({ paths }) => paths.map(({ path }) => path)),
          [folder, `${folder}/large`],
        );
      });
    }
});

describe('a verdict on a folder that has the name of a deleted file', () => {
  async function assertFollowsUsersFile({ session, project }, hunks) {
    project.write('x/mine', 'good');
    const verdict = await session.verify({ command: 'grep good x/mine', hunks });
    assert.deepEqual([verdict.outcome, await isStale(session)], ['passed', false]);
    project.write('x/mine', 'bad');
    assert.equal(await isStale(session), true);
  }

  it("takes in the user's files while the folder is tried out", async () => {
    const opened = await afterRun({ files: { x: '1\n' }, script: [shell('rm x; mkdir x; echo 2 > x/new')] });
    await opened.changes.tryOut();
    await assertFollowsUsersFile(opened);
  });

  it("takes in the user's files when the hunk that replaces the folder is not chosen", async () => {
    const opened = await afterRun({
      files: { 'x/a': '1\n', other: '1\n' },
      script: [shell('rm -r x; echo 2 > x; echo 2 > other')],
    });
    await assertFollowsUsersFile(opened, await opened.hunksOf('other'));
  });
});

describe('a verdict on a submodule', () => {
  async function openWithSubmodule() {
    const library = new Project({ 'lib/code.js': '1' }, { git: true });
    const project = new Project({ '.gitignore': 'lib/\n*.log\n', 'kept.log': '1' }, { git: true });
    project.git('add', '-f', 'kept.log');
    project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.cwd, 'module');
    return openSession({ project });
  }

  async function assertStaleAfterSaving({ session, project }, file) {
    await session.verify({ command: 'true' });
    assert.equal(await isStale(session), false);
    project.write(file, '2');
    assert.equal(await isStale(session), true);
  }

  it("is stale once a file that it tracks changes, whatever the outer repository's rules say", async () => {
    await assertStaleAfterSaving(await openWithSubmodule(), 'module/lib/code.js');
  });

  it('still knows the tracked files around it while .gitmodules has a conflict', async () => {
    const opened = await openWithSubmodule();
    opened.project.write('.gitmodules', '<<<<<<< HEAD\n');
    opened.project.git('add', '-f', 'kept.log');
    await assertStaleAfterSaving(opened, 'kept.log');
  });
});
