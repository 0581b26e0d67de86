import assert from 'node:assert/strict';
import { countFailingTests } from '../../src/goal/failing-tests.js';
import { projectChecks } from '../../src/goal/project-checks.js';
import { resolveGoal } from '../../src/index.js';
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
  for (const [text, command] of [
    ['npm test passes', 'npm test'],
    ['Make npm run e2e -- --bail pass.', 'npm run e2e -- --bail'],
    ['`./check.sh --all` is green', './check.sh --all'],
    ['fix `parse` so that `cargo test parse` passes', 'cargo test parse'],
    ['make the tests pass', 'npm test'],
    ['no lint errors', 'npm run lint'],
    ['make it nicer', undefined],
    ['', undefined],
  ]) {
    it(`for "${text}" is ${command}`, async () => {
      assert.equal(await resolveGoal(text, new Project({ 'package.json': manifest }).cwd), command);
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
