import assert from 'node:assert/strict';
import fs from 'node:fs';
import { StaleHunkError } from '../../../src/index.js';
import { rows } from '../../support/project.js';
import { edit, say, shell, together, write } from '../../support/script.js';
import { afterRun } from '../../support/session.js';

const twoHunks = (more = []) =>
  afterRun({
    files: { f: rows(9) },
    script: [together(edit('f', 'row 2', 'two\n2'), edit('f', 'row 8', 'eight')), say('Done.'), ...more],
  });

describe('the change set', () => {
  it('lists files with their hunks and counts, and leaves the workspace alone', async () => {
    const { changes, project, before } = await twoHunks();
    const [{ path, kind, hunks, addedLines, removedLines }] = await changes.list();
    assert.deepEqual([path, kind, hunks.length, addedLines, removedLines], ['f', 'modified', 2, 3, 2]);
    await changes.reject();
    assert.deepEqual(project.snapshot(), before);
  });

  it('keeps the id of a hunk while others are decided or edited', async () => {
    const { changes, hunksOf, session, project } = await twoHunks([edit('f', 'two', 'TWO')]);
    const [first, second] = await hunksOf('f');
    await session.run('More.', { mode: 'quick' });
    await assert.rejects(changes.accept([first, second]), StaleHunkError);
    assert.equal(project.read('f'), rows(9));
    await changes.accept([second]);
    assert.equal(project.read('f'), rows(9).replace('row 8', 'eight'));
  });

  it("merges the user's edit of other lines, even of the next one", async () => {
    const { changes, project } = await twoHunks();
    const mine = `top\n${rows(9).replace('row 3', 'mine')}`;
    project.write('f', mine);
    assert.deepEqual(await changes.accept(), { conflicts: [] });
    assert.equal(project.read('f'), mine.replace('row 2', 'two\n2').replace('row 8', 'eight'));
  });

  it("holds back a hunk that the user's edit overlaps, until they choose", async () => {
    const { changes, project, hunksOf } = await twoHunks();
    const [, second] = await hunksOf('f');
    project.write('f', rows(9).replace('row 8', 'mine'));
    assert.deepEqual(await changes.accept(), { conflicts: [second] });
    assert.match(project.read('f'), /two[^]*mine/);
    await changes.accept([second], { overwrite: true });
    assert.match(project.read('f'), /two[^]*row 7\neight\nrow 9/);
  });

  it('ends a conflict when the user takes their edit back, and drops a hunk that they made too', async () => {
    const { changes, project } = await twoHunks();
    const conflicts = async (text) => {
      project.write('f', text);
      return (await changes.review('f')).hunks.map(({ conflict }) => conflict ?? false);
    };
    assert.deepEqual(await conflicts(rows(9).replace('row 8', 'mine')), [false, true]);
    assert.deepEqual(await conflicts(rows(9)), [false, false]);
    assert.deepEqual(await conflicts(rows(9).replace('row 8', 'eight')), [false]);
  });

  it('takes a file that the user made, changed or deleted meanwhile for a conflict', async () => {
    const { changes, project } = await afterRun({
      files: { changed: 'a\n', deleted: 'a\n' },
      script: [write('made', 'agent\n'), shell('rm changed'), edit('deleted', 'a', 'b')],
    });
    project.write('made', 'mine\n');
    project.write('changed', 'mine\n');
    fs.rmSync(project.at('deleted'));
    const before = project.snapshot();
    assert.equal((await changes.accept()).conflicts.length, 3);
    assert.deepEqual(project.snapshot(), before);
  });

  it('keeps modes, links and hard links on accept', async () => {
    const { changes, project } = await afterRun({
      files: { run: { executable: 'a\n' }, target: 'a\n', link: { link: 'target' } },
      script: [edit('run', 'a', 'b'), edit('link', 'a', 'b')],
    });
    fs.linkSync(project.at('run'), project.at('twin'));
    await changes.accept();
    assert.deepEqual([project.read('twin'), fs.statSync(project.at('run')).mode & 0o777], ['b\n', 0o755]);
    assert.deepEqual([project.read('target'), fs.readlinkSync(project.at('link'))], ['b\n', 'target']);
  });

  it('puts a file where a folder was, and a folder where a file was', async () => {
    const { changes, project, model } = await afterRun({
      files: { 'a/x': 'x', b: 'b' },
      script: [shell('rm -r a b; echo A > a; mkdir b; echo Y > b/y'), shell('cat a b/y')],
    });
    assert.match(model.results()[1], /^A\nY\n/);
    await changes.accept();
    assert.deepEqual([project.read('a'), project.read('b/y')], ['A\n', 'Y\n']);
  });
});
