import assert from 'node:assert/strict';
import { failedStatically } from '../../../src/verify/check/stages.js';

describe('a check that lints and then runs an unknown runner', () => {
  const parsedCheck = { commands: [['eslint', '.'], ['./run-tests']] };
  const warning = '✖ 1 problem (0 errors, 1 warning)\n';

  for (const [name, output, expected] of [
    ['an error', '✖ 1 problem (1 error, 0 warnings)\n', true],
    ["an error behind a task runner's prefix", 'web:lint: ✖ 1 problem (1 error, 0 warnings)\n', true],
    ['too many warnings', `${warning}ESLint found too many warnings (maximum: 0).\n`, true],
    ['a warning that it allows', `${warning}expected 5, got -1\n`, false],
    ['nothing', 'expected 5, got -1\n', false],
  ]) {
    it(`has ${expected ? '' : 'not '}failed in the linter if that reports ${name}`, () => {
      assert.equal(failedStatically('npm test', parsedCheck, { passed: false, output }), expected);
    });
  }
});
