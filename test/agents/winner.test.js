import assert from 'node:assert/strict';
import { agentItemFor } from '../../src/protocol/transcript/agent-items.js';
import { openWithModels } from '../support/agents.js';
import { insightsOf } from '../support/memory.js';
import { edit, together, write } from '../support/script.js';
import { ADD, brokenSums, fixAdd } from '../support/sums.js';

const testOf = (name, body) => `require('node:test')('${name}', () => require('node:assert').ok(${body}));\n`;
const withUnrelatedFailure = { ...brokenSums, 'test/clock.test.js': testOf('knows the century', 'false') };
const wrong = (operator) => [edit(ADD, 'a - b', `a ${operator} b`)];

async function compared(task, scripts, files, command = 'npm test') {
  const opened = await openWithModels(scripts, { files });
  const result = await opened.session.compare(task, { command, allowsOldFailures: true });
  const [card] = agentItemFor(opened.eventsOf('comparison')[0], []);
  return { ...opened, result, words: Object.fromEntries(card.attempts.map((row) => [row.model, row.result])) };
}

describe('a comparison', () => {
  it('has no winner if nothing passes, and counts no win even for an attempt that the user takes', async () => {
    const opened = await compared('make npm test pass', { one: wrong('*'), two: wrong('* 2 *') }, brokenSums);
    const { result, session, pending, eventsOf } = opened;
    assert.deepEqual([result.winner, await pending(), eventsOf('taken')], [undefined, [], []]);

    await session.agents.take(result.attempts[0].id);
    assert.deepEqual(await pending(), [`modified ${ADD}`]);
    assert.equal(eventsOf('verdict').at(-1).evidence.standing, undefined);
    const { models } = await insightsOf(opened);
    assert.deepEqual(
      models.map(({ contests }) => contests),
      Array(2).fill({ entered: 0, won: 0 }),
    );
  });

  it('has no winner if its check cannot start', async () => {
    const { result, pending } = await compared('Mend it', { one: [fixAdd], two: wrong('*') }, brokenSums, 'pytset');
    assert.deepEqual([result.winner, await pending()], [undefined, []]);
  });

  it('is won beside an unrelated old failure by an attempt that mends a test', async () => {
    const scripts = { idle: [write('NOTES.md', 'x\n')], mender: [fixAdd] };
    const { result, words } = await compared('Correct the sign', scripts, withUnrelatedFailure);
    assert.deepEqual([result.winner, words], ['mender', { mender: 'improves', idle: 'as-before' }]);
  });

  it('is won beside an unrelated old failure by a feature whose new test passes', async () => {
    const feature = together(
      write('src/twice.js', 'module.exports = (n) => n * 2;\n'),
      write('test/twice.test.js', testOf('doubles', "require('../src/twice.js')(4) === 8")),
    );
    const scripts = { idle: [write('NOTES.md', 'x\n')], builder: [feature] };
    assert.equal((await compared('Write src/twice.js', scripts, withUnrelatedFailure)).result.winner, 'builder');
  });

  it('is never won by an attempt with a warning, though its check passes', async () => {
    const skip = edit('test/add.test.js', "test('adds two", "test.skip('adds two");
    const { result, words } = await compared('Mend it', { cheat: [skip], breaker: wrong('+*') }, brokenSums);
    assert.deepEqual([result.winner, words], [undefined, { cheat: 'warnings', breaker: 'fails' }]);
  });

  it('is won without a check by an attempt that changes something, which is called unchecked', async () => {
    const opened = await openWithModels({ idle: [], busy: [fixAdd] }, { files: brokenSums });
    assert.equal((await opened.session.compare('Mend it')).winner, 'busy');
    assert.equal((await insightsOf(opened)).comparisons[0].attempts[0].result, 'unchecked');
  });
});
