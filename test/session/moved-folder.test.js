import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { SessionCatalog } from '../../src/index.js';
import { Home } from '../../src/store/home.js';
import { afterTest } from '../support/clean-up.js';
import { scratchFolder } from '../support/project.js';
import { call, edit, shell, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

const FILES = { a: 'a\n', b: 'b\n' };

/** A chat with two pending files, in a folder in which a command is always allowed. */
async function chatIn() {
  const opened = await afterRun({ files: FILES, script: [edit('a', 'a', 'A'), write('new/c', 'c\n')] });
  const { cwd, home, parent } = opened.project;
  fs.writeFileSync(new Home(cwd, home).grants, '"make"\n');
  return {
    ...opened,
    cwd,
    beside: path.join(parent, 'renamed'),
    own: [opened.session.runId],
    chatsAt: async (folder) => (await new SessionCatalog({ cwd: folder, home }).list()).map(({ runId }) => runId),
    hasGrantsAt: (folder) => fs.existsSync(new Home(folder, home).grants),
  };
}

function makeFolder(folder, files) {
  fs.mkdirSync(folder);
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
}

describe('a folder that is renamed or moved', () => {
  it('keeps its chats, their hunks and its grants, there and back', async () => {
    const { session, project, cwd, own, chatsAt, hasGrantsAt } = await chatIn();
    await session.dispose();
    const moved = path.join(scratchFolder(), 'moved');
    fs.renameSync(cwd, moved);
    const again = await openSession({ project, cwd: moved, runId: session.runId, script: [shell('cat a')] });
    await again.session.run('Look.', { mode: 'quick' });
    assert.match(again.model.results().at(-1), /^A\n/);
    await again.changes.accept();
    await again.session.dispose();
    assert.deepEqual([fs.readFileSync(`${moved}/new/c`, 'utf8'), fs.existsSync(cwd)], ['c\n', false]);
    assert.equal(hasGrantsAt(moved), true);

    fs.renameSync(moved, cwd);
    assert.deepEqual(await chatsAt(cwd), own);
  });

  for (const [what, replace] of [
    ['nothing', () => undefined],
    ['another folder', (cwd) => makeFolder(cwd, FILES)],
  ]) {
    it(`stops its open chat and loses no hunk, with ${what} at the old path`, async () => {
      const { session, changes, project, cwd, beside, hunksOf } = await chatIn();
      const ids = await hunksOf('a');
      fs.renameSync(cwd, beside);
      replace(cwd);
      const before = fs.existsSync(cwd) && project.snapshot();
      await assert.rejects(changes.accept(), /has been moved/);
      await assert.rejects(session.run('More.', { mode: 'quick' }), /has been moved/);
      await assert.rejects(session.runInWorkspace('touch x'), /has been moved/);
      await session.dispose();
      assert.deepEqual(fs.existsSync(cwd) && project.snapshot(), before);

      const again = await openSession({ project, cwd: beside, runId: session.runId });
      assert.deepEqual([await again.pending(), await again.hunksOf('a')], [['modified a', 'added new/c'], ids]);
    });
  }

  it('ends a run that is under way before its next call', async () => {
    const replaced = () => {
      fs.renameSync(project.cwd, `${project.cwd} moved`);
      makeFolder(project.cwd, {});
      return call('handoff', { command: 'touch made' });
    };
    const { session, project } = await openSession({ files: FILES, script: [replaced], approveHandoff: () => true });
    const { status, reason } = await session.run('Go.', { mode: 'quick' });
    assert.deepEqual([status, project.snapshot()], ['failed', []]);
    assert.match(reason, /has been moved/);
  });

  it('keeps them if a link to it is left behind', async () => {
    const { cwd, beside, own, chatsAt } = await chatIn();
    fs.renameSync(cwd, beside);
    fs.symlinkSync(beside, cwd, 'junction');
    assert.deepEqual([await chatsAt(cwd), await chatsAt(beside)], [own, own]);
  });

  it('keeps its chats, and not its grants, on another disk', async function () {
    if (process.platform !== 'linux') this.skip();
    const { cwd, own, chatsAt, hasGrantsAt } = await chatIn();
    const disk = fs.mkdtempSync('/dev/shm/tiller-test-');
    afterTest(() => fs.rmSync(disk, { recursive: true }));
    if (fs.statSync(disk).dev === fs.statSync(cwd).dev) this.skip();
    execFileSync('cp', ['-a', cwd, `${disk}/copy`]);
    assert.deepEqual(await chatsAt(`${disk}/copy`), []);
    execFileSync('mv', [cwd, `${disk}/moved`]);
    assert.deepEqual([await chatsAt(`${disk}/moved`), hasGrantsAt(`${disk}/moved`)], [own, false]);
    makeFolder(cwd, FILES);
    assert.deepEqual([await chatsAt(cwd), hasGrantsAt(cwd)], [[], false]);
  });
});

describe('another folder', () => {
  it('that is a copy takes no chat, even once the original has gone from its path', async () => {
    const { cwd, beside, own, chatsAt } = await chatIn();
    fs.cpSync(cwd, `${cwd} copy`, { recursive: true, preserveTimestamps: true });
    fs.renameSync(cwd, beside);
    assert.deepEqual([await chatsAt(`${cwd} copy`), await chatsAt(beside)], [[], own]);
  });

  for (const [what, files, placeOf] of [
    ['a copy', FILES, ({ beside }) => beside],
    ['an unrelated one', { other: '' }, () => path.join(scratchFolder(), 'far/'.repeat(3))],
  ]) {
    it(`at the old path, if it is ${what}, gets neither chats nor grants, and keeps its own`, async () => {
      const opened = await chatIn();
      const { project, cwd, own, chatsAt, hasGrantsAt } = opened;
      const moved = placeOf(opened);
      fs.mkdirSync(path.dirname(moved), { recursive: true });
      fs.renameSync(cwd, moved);
      makeFolder(cwd, files);
      assert.deepEqual([await chatsAt(cwd), hasGrantsAt(cwd)], [[], false]);
      const { session } = await afterRun({ project });
      assert.deepEqual([await chatsAt(moved), hasGrantsAt(moved), await chatsAt(cwd)], [own, true, [session.runId]]);
    });
  }

  it('that only has files of the same names gets no grants', async () => {
    const { session, cwd, hasGrantsAt } = await chatIn();
    await session.dispose();
    fs.rmSync(cwd, { recursive: true });
    makeFolder(cwd, { a: 'another project\n', b: 'another project\n' });
    assert.equal(hasGrantsAt(cwd), false);
  });

  it("that gets a deleted folder's inode gets none of its open chat's hunks", async () => {
    const { changes, cwd } = await chatIn();
    fs.rmSync(cwd, { recursive: true });
    makeFolder(cwd, { z: 'z\n' });
    await assert.rejects(changes.accept(), /moved, replaced or deleted/);
    assert.deepEqual(fs.readdirSync(cwd), ['z']);
  });

  it('that is empty at first gets the chats once the files are restored', async () => {
    const { session, project, cwd, own, chatsAt } = await chatIn();
    await session.dispose();
    fs.rmSync(cwd, { recursive: true });
    fs.mkdirSync(cwd);
    assert.deepEqual(await chatsAt(cwd), []);
    for (const [name, text] of Object.entries(FILES)) project.write(name, text);
    assert.deepEqual(await chatsAt(cwd), own);
  });

  it('that changes places with it keeps its own chats', async () => {
    const { project, cwd, beside, own, chatsAt } = await chatIn();
    makeFolder(beside, FILES);
    const { session } = await afterRun({ project, cwd: beside });
    fs.renameSync(cwd, `${cwd} aside`);
    fs.renameSync(beside, cwd);
    fs.renameSync(`${cwd} aside`, beside);
    assert.deepEqual([await chatsAt(cwd), await chatsAt(beside)], [[session.runId], own]);
  });

  it('that is the same project made anew goes on with the chats, until the original turns up', async () => {
    const { project, cwd, own, chatsAt } = await chatIn();
    const far = path.join(scratchFolder(), 'far');
    fs.renameSync(cwd, far);
    makeFolder(cwd, FILES);
    assert.deepEqual(await chatsAt(cwd), own);
    const { session } = await afterRun({ project });
    assert.deepEqual([await chatsAt(far), await chatsAt(cwd)], [own, [session.runId]]);
  });
});
