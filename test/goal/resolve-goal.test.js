import assert from 'node:assert/strict';
import { countFailingTests } from '../../src/goal/failing-tests.js';
import { projectChecks } from '../../src/goal/project-checks.js';
import { readGoal } from '../../src/goal/resolve-goal.js';
import { Project } from '../support/project.js';

const scripts = {
  start: 'node .',
  build: 'tsc',
  pretest: 'x',
  'test:watch': 'x',
  lint: 'eslint',
  test: 'mocha',
  'a; b': 'x',
};
const manifest = JSON.stringify({ scripts });

describe("a goal's command", () => {
  for (const [text, command, isCertain] of [
    ['npm test passes', 'npm test', true],
    ['npm run check 通过', 'npm run check', true],
    ['make check passes', 'make check', true],
    ['Make npm run e2e -- --bail pass.', 'npm run e2e -- --bail', true],
    ['pytest -k "slow and db" is green', 'pytest -k "slow and db"', true],
    ['`./check.sh --all`', './check.sh --all', true],
    ['npm test passes and `a || b` passes', 'npm test && (a || b)', true],
    ['make all tests pass', 'npm test', true],
    ['no lint errors', 'npm run lint', true],
    ['fix `parse` so that `cargo test parse` passes', 'cargo test parse', false],
    ['npm test without changing the tests', 'npm test', false],
    ['never run `npm publish`, just make the tests pass', 'npm test', false],
    ['lint and tests are fine', 'npm run lint', false],
    ['bundle size is under 100kb'],
    ['make it nicer'],
    [''],
  ]) {
    it(`for "${text}" is ${command}${isCertain === false ? ', as a guess' : ''}`, async () => {
      assert.deepEqual(
        await readGoal(text, new Project({ 'package.json': manifest }).cwd),
        command && { command, isCertain },
      );
    });
  }
});

describe("a project's checks", () => {
  const commandsOf = async (files) => (await projectChecks(new Project(files).cwd)).map(({ command }) => command);

  it('are its scripts that end, tests first, with its own package manager', async () => {
    assert.deepEqual(await commandsOf({ 'package.json': `\ufeff${manifest}`, 'pnpm-lock.yaml': '' }), [
      'pnpm test',
      'pnpm run lint',
      'pnpm run build',
    ]);
  });

  it('come from other manifests too, whatever state package.json is in', async () => {
    assert.deepEqual(await commandsOf({ 'package.json': '{', 'pyproject.toml': '' }), ['pytest']);
  });
});

describe('the count of failing tests', () => {
  for (const [output, count] of [
    ['ℹ pass 3\nℹ fail 2\n', 2],
    ['  5 passing (9ms)\n  1 failing\n', 1],
    ['Tests:       4 failed, 1 passed, 5 total\n', 4],
    ['==== 3 failed, 2 passed in 0.12s ====\n', 3],
    ['FAILED (failures=1, errors=2)\n', 3],
    ['test result: FAILED. 1 passed; 6 failed; 0 ignored\n', 6],
    ['SyntaxError: 7 failed things\n', undefined],
  ]) {
    it(`in ${JSON.stringify(output)} is ${count}`, () => assert.equal(countFailingTests(output), count));
  }
});
