import assert from 'node:assert/strict';
import { say, shell, write } from '../support/script.js';
import { serving } from './serving.js';
import { byTask, jsonLines, setUp } from './tiller.js';

describe('tiller undo', () => {
  it('takes back --apply, accept and reject, the latest first, whichever session it was in', async () => {
    const script = byTask({ First: [write('a.txt', 'new\n')], Second: [write('b.txt', 'b\n')], Third: [say('No.')] });
    const { tiller, project } = await setUp({ 'a.txt': 'old\n' }, script);
    assert.match((await tiller('run', 'First', '--mode', 'quick', '--apply')).stderr, /tiller undo --run \w+/);
    await tiller('run', 'Second', '--mode', 'quick');
    await tiller('reject');
    await tiller('run', 'Third', '--mode', 'quick');

    const [{ decision, paths }] = jsonLines((await tiller('undo', '--json')).stdout);
    assert.deepEqual([decision, paths, project.read('a.txt')], ['reject', ['b.txt'], 'new\n']);
    await tiller('accept');
    assert.equal(project.read('b.txt'), 'b\n');
    assert.match((await tiller('undo')).stderr, /out of b\.txt/);
    assert.match((await tiller('undo')).stderr, /out of a\.txt/);
    assert.deepEqual([project.read('a.txt'), project.has('b.txt')], ['old\n', false]);
    assert.match((await tiller('changes')).stdout, /a\.txt \(modified/);
    const { exitCode, stderr } = await tiller('undo');
    assert.deepEqual([exitCode, stderr], [1, 'error: There is no decision to undo.\n']);
  });

  it('changes nothing if the user has edited the same lines since', async () => {
    const { tiller, project } = await setUp({ 'a.txt': 'old\n' }, [write('b.txt', 'b\n'), write('a.txt', 'new\n')]);
    await tiller('run', 'Change it', '--mode', 'quick', '--apply');
    project.write('a.txt', 'mine\n');
    const { exitCode, stderr } = await tiller('undo');
    assert.match(stderr, /Nothing was undone/);
    assert.deepEqual([exitCode, project.read('a.txt'), project.has('b.txt')], [1, 'mine\n', true]);
  });
});

describe("A draft that takes away the user's uncommitted work", () => {
  const MINE = 'v1\nmine\n';
  async function withWork() {
    const made = await setUp({ 'notes.txt': 'v1\n' }, [shell('git checkout .')], { git: true });
    made.project.write('notes.txt', MINE);
    return made;
  }

  it('is written only by accept --flagged, which undo takes back', async () => {
    const { tiller, project } = await withWork();
    const { exitCode, stderr } = await tiller('run', 'Tidy up', '--mode', 'quick', '--apply', '--yes');
    assert.match(stderr, /Nothing was applied\.\n {2}notes\.txt:2: A command took away uncommitted work[^]*--flagged/);
    assert.match((await tiller('changes')).stdout, /^! A command took away/m);
    assert.match((await tiller('changes', '--patch')).stderr, /Warning: notes\.txt:2: A command took away/);
    assert.deepEqual([exitCode, (await tiller('accept')).exitCode, project.read('notes.txt')], [1, 1, MINE]);
    await tiller('accept', '--flagged');
    assert.equal(project.read('notes.txt'), 'v1\n');
    await tiller('undo');
    assert.deepEqual([(await tiller('accept')).exitCode, project.read('notes.txt')], [1, MINE]);
  });

  it('has a warning in the result of a batch', async () => {
    const { tiller, project } = await withWork();
    project.write('../shared/jobs.json', JSON.stringify({ id: 'tidy', task: 'Tidy up', mode: 'quick' }));
    const { stdout, stderr } = await tiller('batch', '../shared/jobs.json', '--yes', '--json');
    assert.match(jsonLines(stdout)[0].warnings[0], /^notes\.txt:2: .*uncommitted work/);
    assert.match(stderr, /tidy: Warning: notes\.txt/);
    assert.equal(project.read('notes.txt'), MINE);
  });

  it('is written by the server only for "flagged", which its undo takes back', async () => {
    const made = await withWork();
    const { open, post, until } = await serving(made, '--yes');
    const session = await open();
    await post(`${session}/tasks`, { task: 'Tidy up', mode: 'quick' });
    assert.equal((await until(session, 'result')).at(-1).warnings.length, 1);
    assert.deepEqual([(await post(`${session}/accept`)).code, made.project.read('notes.txt')], [422, MINE]);
    await post(`${session}/accept`, { flagged: true });
    assert.deepEqual(await post(`${session}/undo`), { code: 200, decision: 'accept', paths: ['notes.txt'] });
    assert.deepEqual([(await post(`${session}/undo`)).code, made.project.read('notes.txt')], [422, MINE]);
  });
});
