import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { bundleProgram } from '../../scripts/bundle-tests.js';
import { verifyEventLog } from '../../src/index.js';
import { readEvents } from '../../src/store/event-log.js';
import { scratchFolder } from '../support/project.js';
import { eventually, say, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

async function onSmallDisk(points) {
  const job = { disk: scratchFolder(), scratch: scratchFolder(), points };
  const mounts = ['--dev-bind', '/', '/', '--size', String(4 * 2 ** 20), '--tmpfs', job.disk];
  const program = [await bundleProgram('test/session/on-small-disk.js'), JSON.stringify(job)];
  const { stdout } = await execa('bwrap', [...mounts, process.execPath, ...program], { lines: true });
  return stdout.map((line) => JSON.parse(line));
}

function assertWentOn({ point, status, unanswered, chain, finished, sizes, a }) {
  assert.deepEqual(
    { point, status, unanswered, chain },
    { point, status: 'done', unanswered: [], chain: { ok: true } },
  );
  assert.equal(sizes.d, 5, `At ${point}`);
  if (finished.includes('write')) assert.equal(sizes.b, 10_000, `At ${point}`);
  if (finished.includes('shell')) assert.deepEqual([point, a, sizes.c], [point, 'new\n', 8893]);
}

/** Puts a file where the content store should be, so that every write to it fails. Returns what mends that. */
function blockContent(session) {
  const content = path.join(path.dirname(session.getEventLog().path), 'content');
  fs.renameSync(content, `${content}-away`);
  fs.writeFileSync(content, '');
  return () => {
    fs.rmSync(content);
    fs.renameSync(`${content}-away`, content);
  };
}

(process.platform === 'linux' ? describe : describe.skip)('a chat on a full disk', function () {
  this.timeout(240_000);

  it('says so when a command fills it, and goes on with the work of that command once there is room', async () => {
    const [outcome] = await onSmallDisk(['command']);
    assert.match(outcome.reasons[0], /disk that holds .* is full/);
    assertWentOn({ ...outcome, finished: ['write', 'shell'] });
  });

  it('goes on with an intact chain and all finished work, at whichever event the disk fills', async () => {
    const step = process.env.TILLER_RUNS ? 1 : 3;
    const outcomes = await onSmallDisk(Array.from({ length: 30 / step }, (_, index) => 2 + index * step));
    assert.ok(outcomes.filter(({ reasons }) => reasons.length > 0).length > outcomes.length / 2);
    for (const outcome of outcomes) assertWentOn(outcome);
  });
});

describe('a chat that cannot be stored for a while', () => {
  it('keeps finished work in memory, starts nothing new, and stores all by itself once it can', async () => {
    const { session, model, changes, project, pending } = await openSession({ script: [write('a', 'a\n')] });
    const mend = blockContent(session);
    const { status, reason } = await session.run('Write.', { mode: 'quick' });
    assert.deepEqual([status, model.requests.length, await pending()], ['failed', 1, ['added a']]);
    assert.match(reason, /Cannot write to/);
    await assert.rejects(session.run('Again.', { mode: 'quick' }), /Cannot write to/);
    await assert.rejects(changes.accept(), /Cannot write to/);
    assert.equal(project.has('a'), false);

    mend();
    const log = session.getEventLog().path;
    await eventually(async () => (await readEvents(path.dirname(log))).at(-1).type === 'run-end');
    assert.deepEqual(await verifyEventLog(log), { ok: true });
    assert.deepEqual(await (await openSession({ project, runId: session.runId })).pending(), ['added a']);
  });

  it('does not call a run done whose answer is not stored', async () => {
    const { session } = await afterRun({ script: [say('One.'), say('long '.repeat(3000))] });
    const mend = blockContent(session);
    assert.equal((await session.run('Say much.', { mode: 'quick' })).status, 'failed');
    mend();
  });
});
