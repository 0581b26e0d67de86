import assert from 'node:assert/strict';
import { together } from '../support/script.js';
import { ADD, breakAdd, raiseVat, vatSums, workingSums } from '../support/sums.js';
import { jsonLines, setUp } from './tiller.js';

describe('--apply', () => {
  it('leaves a changed test pending and says how to take it, which needs no flag', async () => {
    const { tiller, project } = await setUp(vatSums, [together(...raiseVat)]);
    const { exitCode, stderr } = await tiller('run', 'Raise the VAT', '--apply');
    assert.deepEqual([exitCode, project.read('src/vat.js')], [1, vatSums['src/vat.js']]);
    assert.match(stderr, /npm test passes · 3 tests\n {2}Note: [^]*Nothing was applied[^]*tiller accept --run/);
    assert.equal((await tiller('accept')).exitCode, 0);
    assert.match(project.read('test/vat.test.js'), /20/);
  });

  it('writes a changed test with --with-test-changes', async () => {
    const { tiller, project } = await setUp(vatSums, [together(...raiseVat)]);
    assert.equal((await tiller('run', 'Raise the VAT', '--apply', '--with-test-changes')).exitCode, 0);
    assert.match(project.read('test/vat.test.js'), /20/);
  });

  it('writes nothing when an old lint error comes before the tests, and tiller check runs those', async () => {
    const files = {
      ...workingSums,
      'package.json': '{ "scripts": { "test": "node lint.js && node --test" } }',
      'lint.js': 'console.log("old.js:1 unused"); process.exit(1);\n',
    };
    const { tiller, project } = await setUp(files, [breakAdd]);
    const run = await tiller('run', 'Refactor add', '--apply');
    assert.deepEqual([run.exitCode, project.read(ADD)], [1, workingSums[ADD]]);
    assert.match(run.stderr, /stopped before its tests[^]*tiller check 'node --test'/);
    const check = await tiller('check', 'node --test', '--json');
    assert.deepEqual([check.exitCode, jsonLines(check.stdout)[0].verdict.outcome], [1, 'failed']);
  });

  it('writes nothing whose check nobody was there to allow', async () => {
    const { tiller, project } = await setUp(workingSums, [breakAdd]);
    const { exitCode, stdout } = await tiller(
      'run',
      'Refactor add',
      '--apply',
      '--json',
      '--sandbox',
      'danger-full-access',
    );
    assert.deepEqual([exitCode, project.read(ADD)], [1, workingSums[ADD]]);
    assert.match(jsonLines(stdout).at(-1).heldBack[0], /did not run/);
  });
});
