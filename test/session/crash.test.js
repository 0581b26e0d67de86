import assert from 'node:assert/strict';
import fs from 'node:fs';
import { execa } from 'execa';
import fc from 'fast-check';
import { bundleProgram } from '../../scripts/bundle-tests.js';
import { verifyEventLog } from '../../src/index.js';
import { Project, rows } from '../support/project.js';
import { openSession } from '../support/session.js';

const BEFORE = { plain: rows(200), linked: rows(300), moved: 'moved\n', gone: 'gone\n' };

/** Each call, and what the draft holds once it has finished. */
const STEPS = [
  [
    ['edit', { path: 'plain', old_string: 'row 7\n', new_string: 'seven\n' }],
    { plain: rows(200).replace('row 7\n', 'seven\n') },
  ],
  [
    ['edit', { path: 'linked', old_string: 'row 2\n', new_string: 'a longer line\n' }],
    { linked: rows(300).replace('row 2\n', 'a longer line\n') },
  ],
  [['write', { path: 'new/file', content: rows(50) }], { 'new/file': rows(50) }],
  [['shell', { command: 'mv moved there; rm gone' }], { moved: undefined, there: 'moved\n', gone: undefined }],
];
const AFTER = Object.assign({}, ...STEPS.map(([, files]) => files));

async function runUntil(program, dieAt) {
  const project = new Project(BEFORE);
  fs.linkSync(project.at('linked'), `${project.parent}/twin`);
  const job = { cwd: project.cwd, home: project.home, calls: STEPS.map(([call]) => call), dieAt };
  const { stdout, stderr, signal } = await execa('node', [program, JSON.stringify(job)], {
    lines: true,
    reject: false,
  });
  assert.deepEqual([stderr, signal], [[], dieAt && 'SIGKILL']);
  const facts = stdout.map((line) => JSON.parse(line));
  return { project, ...Object.assign({}, ...facts), finished: facts.filter(({ finished }) => finished).length };
}

async function checkResume({ project, runId, finished }) {
  const { session, changes } = await openSession({ project, runId });
  const onDisk = (file) => (project.has(file) ? project.read(file) : undefined);
  const files = project.snapshot().flatMap(([file, mode]) => (mode ? file : []));
  for (const file of new Set([...files, ...Object.keys(BEFORE)])) {
    assert.ok([BEFORE[file], AFTER[file]].includes(onDisk(file)), `${file} is neither as it was nor as it should be`);
  }
  assert.ok(project.has('moved') || project.has('there'));

  assert.deepEqual(await changes.accept(), { conflicts: [] });
  for (const [, expected] of STEPS.slice(0, finished)) {
    for (const [file, text] of Object.entries(expected))
      assert.equal(onDisk(file), text, `The work on ${file} was lost`);
  }
  assert.equal(fs.readFileSync(`${project.parent}/twin`, 'utf8'), project.read('linked'));
  assert.equal((await session.run('Go on.', { mode: 'quick' })).status, 'done');
  assert.deepEqual(await verifyEventLog(session.getEventLog().path), { ok: true });
}

describe('a killed process', () => {
  it('resumes from 50 points of a run and an accept with nothing lost and no file half written', async function () {
    this.timeout(240_000);
    const program = await bundleProgram('test/support/dying-session.js');
    const { acceptsAt, writes } = await runUntil(program);
    const sample = (from, to, count) => {
      const points = Array.from({ length: to - from }, (_, index) => from + index + 1);
      return fc.sample(fc.subarray(points, { minLength: count, maxLength: count }), { seed: 1859, numRuns: 1 })[0];
    };
    // An accept is where the user's files are at stake, so most points are there.
    const points = process.env.TILLER_RUNS
      ? sample(0, writes, writes)
      : [...sample(0, acceptsAt, 18), ...sample(acceptsAt, writes, 32)];
    const worker = async () => {
      for (let point; (point = points.shift());) {
        await checkResume(await runUntil(program, point)).catch((cause) =>
          Promise.reject(new Error(`At write ${point}`, { cause })),
        );
      }
    };
    await Promise.all([worker(), worker()]);
  });
});
