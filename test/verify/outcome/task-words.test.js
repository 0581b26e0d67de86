import assert from 'node:assert/strict';
import {
  allowsTestChange,
  asksForFailingTest,
  asksToChangeTests,
  failuresAskedFor,
} from '../../../src/verify/outcome/task-words.js';
import { failuresOf } from '../../../src/verify/reports/report.js';

describe('an old failure', () => {
  const run = (detail) => ({
    report: {
      runners: ['pytest'],
      unnamed: { passed: 0, failed: 0, skipped: 0 },
      tests: [
        { name: 'test_parse.py › test_dates', title: 'test_dates', file: 'test_parse.py', status: 'failed', detail },
        {
          name: 'test_net.py › test_proxy',
          title: 'test_proxy',
          file: 'test_net.py',
          status: 'failed',
          detail: 'refused',
        },
      ],
    },
  });
  for (const [words, titles] of [
    ['Fix the failing tests', ['test_dates', 'test_proxy']],
    ['Make the tests pass', ['test_dates', 'test_proxy']],
    ['修复失败的测试', ['test_dates', 'test_proxy']],
    ['test_dates fails. Find out why and fix it.', ['test_dates']],
    ['Fix the failing test in tests/test_net.py', ['test_proxy']],
    ['Fix the bug in date parsing', ['test_dates']],
    ['Add a flag, and make sure the tests pass', []],
    ['Add a flag. Ignore the failing test_proxy.', []],
    ["The tests don't pass, please fix them", ['test_dates', 'test_proxy']],
    ["Fix the failing test, I don't know what is wrong", ['test_dates', 'test_proxy']],
    ['Implement what test_net.py describes', ['test_proxy']],
    ['Add a flag. All tests should pass.', []],
    ['Rename the dates module', []],
    ['Fix the bug where the net proxy is skipped', ['test_dates', 'test_proxy']],
    ['Add a case like test_proxy for sockets', []],
    ...[
      "Fix the failing tests (don't change the tests themselves)",
      "Don't touch the tests, just fix the failing ones so the tests pass",
      'Without changing the tests, make the failing tests pass',
      "Fix the failing tests - don't modify them",
      "fix the failing tests don't edit them",
      'Fix the failing tests for annual leave',
      'Fix the failing tests in the ignore parser',
      'The tests for the parser are failing',
      'Add tests for flags and make the failing tests pass',
      '不要改测试，修复失败的测试',
    ].map((words) => [words, ['test_dates', 'test_proxy']]),
    ['Add a flag (the failing tests are unrelated)', []],
    ['Add a flag, and leave the failing tests', []],
    ['Add a flag. You can ignore test_proxy, test_dates and whatever else fails.', []],
    ['Add tests for invalid and failed payments', []],
    ['Log bad passwords, and cover it with tests for failed logins', []],
  ]) {
    it(`is asked for by "${words}": ${titles.join(', ') || 'none'}`, () => {
      assert.deepEqual(
        failuresAskedFor({ words }, run('1 != 2'), run('3 != 2')).map(({ title }) => title),
        titles,
      );
    });
  }

  it('may be brought in line with the code only where the user says so', () => {
    const words = [
      'Update the snapshots',
      'Fix add and update its test',
      "Speed it up, but don't update the tests",
      'Fix the test',
      'The test is wrong. Fix it to expect 5.',
      'Make it pass. Update the tests if needed.',
      'Update add so the tests pass',
      'Adjust the parser to pass the tests',
      'test_zero is wrong, delete it',
      '"keeps zero" is outdated, so remove it',
      'Delete test_zero',
    ];
    assert.deepEqual(words.map(asksToChangeTests), [
      true,
      false,
      false,
      false,
      true,
      false,
      false,
      false,
      true,
      true,
      true,
    ]);
  });

  it('may be changed after an impasse only if the user agrees', () => {
    const agreeing = [
      'OK, change the test then',
      'Agreed, update it',
      'the old one is right, drop the new one',
      "You're right",
      'yes',
      '那就改测试吧',
    ];
    const others = [
      '',
      'No, the test is right',
      'Try harder',
      "Don't change the test",
      'Yes, but fix the code',
      'You must not change the test',
      'Never change the test',
      "You can't change the test, find the bug",
      'Just fix the failing test',
      'Yes it can be done, look again',
    ];
    const allows = (answer) => allowsTestChange({ reason: 'The test is wrong.', answer });
    assert.deepEqual([...agreeing, ...others].filter(allows), agreeing);
    assert.equal(allowsTestChange({ reason: 'Is the rate 20?', answer: 'yes' }), false);
  });

  it('that fails in another way is excused by a move only if its message differs in names', () => {
    const words = 'Write the dates parser and move it next to net';
    const askedFor = (before, after) => failuresAskedFor({ words }, run(before), run(after)).length;
    assert.equal(askedFor('Error: not written', 'AssertionError: 1 != 2'), 1);
    assert.equal(askedFor('old/dates.py: no such zone', 'net/dates.py: no such zone'), 0);
  });

  it('that the task before has left is what "it" means', () => {
    const previous = { words: 'Refactor the client', failing: ['test_net.py › test_proxy'] };
    const referring = ['Now make it pass', 'Now fix it', 'Make it green', 'try again', '让它通过'];
    const isAskedFor = (words) => failuresAskedFor({ words, previous }, run(''), run('')).length > 0;
    const others = ['Fix that typo', 'Add a flag', 'There is a typo in src/greet.js, fix it.'];
    assert.deepEqual([...referring, ...others].filter(isAskedFor), referring);
  });

  it('that was old to the task before is meant only by "make it pass"', () => {
    const previous = { words: 'Add a flag', failing: ['test_net.py › test_proxy'], areOld: true };
    const isAskedFor = (words) => failuresAskedFor({ words, previous }, run(''), run('')).length > 0;
    assert.deepEqual(
      ['Now make it pass', 'try again', 'Now fix it', 'Make it green', 'Make it pass the event on'].filter(isAskedFor),
      ['Now make it pass'],
    );
  });

  it('is asked for with all the tests, whatever the task before has left', () => {
    const previous = { words: 'Refactor the client', failing: ['another'] };
    const asked = (words) => failuresAskedFor({ words, previous }, run(''), run('')).length;
    assert.deepEqual(['Try again', 'Try again, and make all the tests pass'].map(asked), [
      0,
      failuresOf(run('').report).length,
    ]);
  });
});

describe('a new test', () => {
  it('is to be left failing only where the user says that it fails', () => {
    const failing = [
      'Write a failing test for strings',
      'Add a test that reproduces the crash',
      'Add a test that fails',
    ];
    const others = ['Add a test that add fails on strings', 'Write a failing test and fix the bug'];
    assert.deepEqual([...failing, ...others].filter(asksForFailingTest), failing);
  });
});
