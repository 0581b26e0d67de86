import assert from 'node:assert/strict';
import fs from 'node:fs';
import { DiskWorkspace, verifyEventLog } from '../../src/index.js';
import { Project } from '../support/project.js';
import { call, edit, endless, eventually, read, shell, together, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

describe('a session', () => {
  it('has its whole log on disk and with `persist` when a run returns', async () => {
    const persisted = [];
    const persist = async ({ hash }) => void persisted.push(await hash);
    const { session } = await afterRun({ persist, script: [write('a', 'text')] });
    const { path } = session.getEventLog();
    assert.deepEqual(await verifyEventLog(path), { ok: true });
    assert.deepEqual(
      fs
        .readFileSync(path, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).hash),
      persisted,
    );
  });

  it('tells `stageChange` of each change to the draft', async () => {
    const told = [];
    const stageChange = (path, content) => told.push([path, content && String(content)]);
    const { changes } = await afterRun({ stageChange, script: [write('a', 'text')] });
    await changes.reject();
    assert.deepEqual(told, [
      ['a', 'text'],
      ['a', undefined],
    ]);
  });

  it("reads, searches and runs commands on the host's unsaved text", async () => {
    const project = new Project({ a: 'saved\n' });
    const workspace = Object.assign(new DiskWorkspace(project.cwd), {
      read: async () => ({ type: 'file', bytes: Buffer.from('unsaved\n') }),
      unsavedPaths: () => ['a'],
    });
    const { model, pending } = await afterRun({
      project,
      workspace,
      script: [together(read('a'), call('search', { pattern: 'saved' }), shell('cat a'))],
    });
    assert.deepEqual(model.results(), ['1\tunsaved\n', 'a:1:unsaved', 'unsaved\n[exit code 0]']);
    assert.deepEqual(await pending(), []);
  });

  it("gives a model's failure as a result, and keeps the task for another try", async () => {
    const { result, session, model } = await afterRun({ script: [{ status: 401, message: 'No.' }] });
    assert.deepEqual([result.status, result.cause], ['failed', 'key']);
    assert.equal((await session.goOn()).status, 'done');
    assert.deepEqual(model.heard(), ['Do the task.']);
  });

  it('does one run at a time, ends it when disposed, and then does none', async () => {
    const { session, model } = await openSession({ script: [endless('So far')] });
    const running = session.run('One.', { mode: 'quick' });
    await assert.rejects(session.run('Two.', { mode: 'quick' }), /is running/);
    await eventually(() => model.requests.length === 1);
    await Promise.all([session.dispose(), session.dispose()]);
    assert.equal((await running).status, 'aborted');
    await assert.rejects(session.run('Three.', { mode: 'quick' }), /disposed/);
  });

  it("ends a run on the host's signal", async () => {
    const { result, model } = await afterRun({ signal: AbortSignal.abort() });
    assert.deepEqual([result.status, model.requests.length], ['aborted', 0]);
  });

  it('refuses a missing folder, a home inside the workspace and an unknown encoding', async () => {
    const project = new Project();
    await assert.rejects(openSession({ cwd: project.at('missing') }), /no folder/);
    await assert.rejects(openSession({ project, home: project.at('.tiller') }), /inside/);
    await assert.rejects(openSession({ project, encoding: 'runes' }), /"runes" is not an encoding/);
    assert.deepEqual(project.snapshot(), []);
  });

  it('is resumed with its conversation and its hunks', async () => {
    const first = await afterRun({ files: { a: 'old\n' }, script: [edit('a', 'old', 'new')] });
    const hunks = await first.hunksOf('a');
    await first.session.dispose();
    const second = await openSession({ project: first.project, runId: first.session.runId });
    assert.deepEqual(second.session.getSession(), first.session.getSession());
    await second.changes.accept(hunks);
    assert.equal(first.project.read('a'), 'new\n');
  });

  it('cannot be resumed from an id that was never stored', async () => {
    await assert.rejects(openSession({ runId: 'unknown' }), /no stored session unknown/);
    await assert.rejects(openSession({ runId: '../..' }), /not a run id/);
  });
});
