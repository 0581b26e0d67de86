import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { mend } from '../support/agents.js';
import { openLearning, pursue } from '../support/memory.js';
import { say, write } from '../support/script.js';

const starsOf = ({ memory }) => memory.ratings().map(({ stars }) => stars);

async function answered() {
  const opened = await openLearning();
  await opened.ask();
  return { ...opened, seq: opened.eventsOf('reply')[0].seq };
}

describe('a rating', () => {
  it('takes the place of an earlier one, and survives a restart and a torn line', async () => {
    const { session, memory, project, seq, ask, eventsOf } = await answered();
    memory.rate(seq, 2);
    memory.rate(seq, 5);
    fs.appendFileSync(path.join(path.dirname(session.getEventLog().path), 'ratings.jsonl'), '\n{"seq":');
    await ask();
    memory.rate(eventsOf('reply')[1].seq, 3);
    await session.dispose();
    assert.deepEqual(starsOf(await openLearning({ project, runId: session.runId })), [5, 3]);
  });

  it('is a whole number from 1 to 5, for a reply or a verdict', async () => {
    const opened = await answered();
    for (const stars of [0, 6, 2.5, NaN, '3']) assert.throws(() => opened.memory.rate(opened.seq, stars), /1 to 5/);
    for (const seq of [0, 1, -1, 999]) assert.throws(() => opened.memory.rate(seq, 3), /neither a reply nor/);
    assert.deepEqual(starsOf(opened), []);
  });

  it('counts in the verdict on the work that was rated, and in no later one', async () => {
    const opened = await openLearning({ script: [mend, say('Mended.'), write('more.txt', 'more\n')] });
    const feedback = async () =>
      (await opened.session.lastVerdict()).dimensions.find(({ name }) => name === 'feedback').status;
    await pursue(opened);
    const seen = [await feedback()];
    for (const [type, stars] of [
      ['reply', 4],
      ['verdict', 3],
    ]) {
      opened.memory.rate(opened.eventsOf(type).at(-1).seq, stars);
      seen.push(await feedback());
    }
    await opened.ask();
    await pursue(opened);
    assert.deepEqual([...seen, await feedback()], ['skipped', 'pass', 'fail', 'skipped']);
  });
});

describe('focus', () => {
  it('says which hunks have not been seen, also after a restart', async () => {
    const { session, memory, project } = await openLearning();
    memory.noteFocus({ hunk: 'b', path: 'state.txt', ms: 10, isClicked: false });
    assert.deepEqual(memory.unseen(['a', 'b', 'c']), ['a', 'c']);
    await session.dispose();
    assert.deepEqual((await openLearning({ project, runId: session.runId })).memory.unseen(['a', 'b']), ['a']);
  });
});
