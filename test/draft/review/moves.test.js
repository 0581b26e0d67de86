import assert from 'node:assert/strict';
import fs from 'node:fs';
import fc from 'fast-check';
import { sourceTest } from '../../../src/protocol/events/changes.js';
import { Project, rows } from '../../support/project.js';
import { edit, say, shell, together } from '../../support/script.js';
import { afterRun, openSession } from '../../support/session.js';
import { brokenSums, TEST, workingSums } from '../../support/sums.js';

const withWords = (words) =>
  Object.entries(words).reduce((text, [row, word]) => text.replace(`row ${row}\n`, `${word}\n`), rows(20));
const edited = withWords({ 2: 'two', 15: 'fifteen' });

async function afterScript(script, options = { files: { 'src/old': rows(20) } }) {
  const opened = await afterRun({ ...options, script: [...script, say('Done.')] });
  const files = () => opened.changes.reviewFiles();
  const outline = async () =>
    (await files()).map(({ path, from, hunks }) =>
      [from && `${from} →`, path, ...hunks.map(({ scope, conflict }) => (conflict ? `${scope}!` : scope))]
        .filter(Boolean)
        .join(' '),
    );
  const ids = async () => (await files()).flatMap(({ hunks }) => hunks.map(({ id }) => id));
  const onDisk = () =>
    Object.fromEntries(
      fs.readdirSync(opened.project.at('src')).map((name) => [name, opened.project.read(`src/${name}`)]),
    );
  return { ...opened, outline, ids, onDisk };
}
const edits = (file) => together(edit(file, 'row 2\n', 'two\n'), edit(file, 'row 15\n', 'fifteen\n'));
const moved = () => afterScript([shell('mv src/old src/new'), edits('src/new')]);

describe('a moved file', () => {
  it('has a hunk for the move and ordinary hunks, which can be decided in any order and undone', async () => {
    const { changes, outline, ids, onDisk } = await moved();
    assert.deepEqual(await outline(), ['src/old → src/new move lines lines']);
    const all = await ids();
    const choices = fc.tuple(fc.shuffledSubarray([0, 1, 2], { minLength: 3 }), fc.subarray([0, 1, 2]));
    const property = fc.asyncProperty(choices, async ([order, accepted]) => {
      for (const index of order) await changes[accepted.includes(index) ? 'accept' : 'reject']([all[index]]);
      const text = withWords({
        ...(accepted.includes(1) && { 2: 'two' }),
        ...(accepted.includes(2) && { 15: 'fifteen' }),
      });
      assert.deepEqual([onDisk(), await outline()], [{ [accepted.includes(0) ? 'new' : 'old']: text }, []]);
      while (changes.undoable()) await changes.undo();
      assert.deepEqual([onDisk(), await outline()], [{ old: rows(20) }, ['src/old → src/new move lines lines']]);
      all.splice(0, 3, ...(await ids()));
    });
    await fc.assert(property, { seed: 1859, numRuns: 30 });
  });

  it("takes in the user's edit of its old path, for the model too", async () => {
    const { project, changes, draftOf, outline, onDisk } = await moved();
    project.write('src/old', withWords({ 9: 'mine' }));
    assert.deepEqual(await outline(), ['src/old → src/new move lines lines']);
    project.write('src/old', withWords({ 9: 'mine', 10: 'too' }));
    const merged = withWords({ 2: 'two', 9: 'mine', 10: 'too', 15: 'fifteen' });
    assert.equal(await draftOf('src/new'), merged);
    assert.deepEqual([await changes.accept(), onDisk()], [{ conflicts: [] }, { new: merged }]);
  });

  it('is in conflict only in the lines that both changed, also after a resume', async () => {
    const { project, session, outline, onDisk } = await moved();
    const mine = withWords({ 2: 'mine', 9: 'too' });
    project.write('src/old', mine);
    assert.deepEqual(await outline(), ['src/old → src/new move lines! lines']);
    await session.dispose();

    const { changes } = await openSession({ project, runId: session.runId });
    assert.deepEqual([(await changes.accept()).conflicts.length, onDisk()], [2, { old: mine }]);
    const ids = (await changes.reviewFiles())[0].hunks.map(({ id }) => id);
    assert.deepEqual(await changes.accept(ids), { conflicts: [ids[1]] });
    assert.deepEqual(onDisk(), { new: withWords({ 2: 'mine', 9: 'too', 15: 'fifteen' }) });
    assert.deepEqual(
      (await changes.reviewFiles())[0].hunks.map(({ conflict }) => conflict),
      [true],
    );
  });

  it('has its conflict again when Keep Mine is undone, and none when the user takes their edit back', async () => {
    const { project, changes, ids, outline } = await moved();
    project.write('src/old', withWords({ 2: 'mine' }));
    await changes.reject([(await ids())[1]]);
    assert.deepEqual(await outline(), ['src/old → src/new move lines']);
    await changes.undo();
    assert.deepEqual(await outline(), ['src/old → src/new move lines! lines']);
    project.write('src/old', rows(20));
    assert.deepEqual(await outline(), ['src/old → src/new move lines lines']);
  });

  it("has no conflict when a hunk that was accepted at its old path is undone around the user's edit", async () => {
    const { project, changes, ids, outline, onDisk } = await moved();
    await changes.accept([(await ids())[1]]);
    project.write('src/old', withWords({ 2: 'two', 9: 'mine' }));
    await changes.undo();
    assert.deepEqual(
      [onDisk(), await outline()],
      [{ old: withWords({ 9: 'mine' }) }, ['src/old → src/new move lines lines']],
    );
  });

  for (const [what, other] of Object.entries({
    'a branch that has one of its hunks': withWords({ 2: 'two' }),
    'no text': '',
  })) {
    it(`is as it was after ${what} and back`, async () => {
      const { project, outline, draftOf } = await moved();
      const before = await outline();
      project.write('src/old', other);
      await outline();
      project.write('src/old', rows(20));
      assert.deepEqual([await outline(), await draftOf('src/new')], [before, edited]);
    });
  }

  it("merges the user's later edit when the reject of its move is undone", async () => {
    const { project, changes, ids, outline, draftOf } = await moved();
    await changes.reject([(await ids())[0]]);
    project.write('src/old', withWords({ 9: 'mine' }));
    await changes.undo();
    assert.deepEqual(
      [await outline(), await draftOf('src/new')],
      [['src/old → src/new move lines lines'], withWords({ 2: 'two', 9: 'mine', 15: 'fifteen' })],
    );
  });

  for (const task of [0, 1, 2])
    for (const accepted of [[0], [1], [2], [0, 1], [1, 0], [0, 2], [2, 0], [2, 1]])
      it(`keeps its accepted hunks ${accepted}, and no other later one, through a rewind to task ${task}`, async () => {
        const { session, changes, eventsOf, onDisk, outline, ids } = await afterScript([
          shell('mv src/old src/new'),
          say('Moved.'),
          edit('src/new', 'row 2\n', 'two\n'),
          say('Edited.'),
          edit('src/new', 'row 15\n', 'fifteen\n'),
        ]);
        for (const words of ['More.', 'Yet more.']) await session.run(words, { mode: 'quick' });
        const left = [0, 1, 2];
        for (const hunk of accepted) {
          await changes.accept([(await ids())[left.indexOf(hunk)]]);
          left.splice(left.indexOf(hunk), 1);
        }
        await session.rewind(eventsOf('task')[task].seq);
        assert.equal((await ids()).length, left.filter((hunk) => hunk < task).length, String(await outline()));
        await changes.accept(await ids());
        const stays = (hunk) => hunk < task || accepted.includes(hunk);
        const text = withWords({ ...(stays(1) && { 2: 'two' }), ...(stays(2) && { 15: 'fifteen' }) });
        assert.deepEqual(onDisk(), { [stays(0) ? 'new' : 'old']: text });
      });

  for (const [how, later, isRejected] of [
    ['rewrote', edit('src/new', 'two\nthree\n', 'TWO\nrow 3\n')],
    ['reverted', edit('src/new', 'two\nthree\n', 'row 2\nrow 3\n')],
    ['rejected', edit('src/new', 'row 15\n', 'fifteen\n'), true],
  ])
    it(`gets back, after its move was accepted, the lines that a rewound task ${how}`, async () => {
      const first = together(shell('mv src/old src/new'), edit('src/new', 'row 2\nrow 3\n', 'two\nthree\n'));
      const { session, changes, eventsOf, ids, draftOf, onDisk } = await afterScript([first, say('Moved.'), later]);
      await session.run('More.', { mode: 'quick' });
      if (isRejected) await changes.reject([(await ids())[1]]);
      await changes.accept([(await ids())[0]]);
      await session.rewind(eventsOf('task')[1].seq);
      assert.deepEqual([onDisk(), await draftOf('src/new')], [{ new: rows(20) }, withWords({ 2: 'two', 3: 'three' })]);
    });

  it('keeps a warning on its lines, whatever becomes of the move', async () => {
    const project = new Project({ 'src/old': rows(20) }, { git: true });
    project.write('src/old', withWords({ 9: 'uncommitted' }));
    const { session, changes, ids } = await afterScript([shell('git checkout src/old; mv src/old src/new')], {
      project,
    });
    const warned = async () =>
      (await ids()).map((id) => session.flags().some(({ hunks }) => hunks.some(sourceTest([id]))));
    assert.deepEqual(await warned(), [true, true]);
    for (const decision of ['accept', 'reject']) {
      await changes[decision]([(await ids())[0]]);
      assert.deepEqual(await warned(), [true]);
      await changes.undo();
    }
  });

  it('takes no edit from a twin that it cannot be told from', async () => {
    const files = { 'src/a/i': rows(20), 'src/b/i': rows(20) };
    const { project, changes, outline } = await afterScript([shell('mv src/a src/z; mv src/b src/y')], { files });
    await outline();
    project.write('src/a/i', withWords({ 9: 'mine' }));
    assert.ok((await changes.accept()).conflicts.length > 0);
    assert.equal(project.read('src/a/i'), withWords({ 9: 'mine' }));
  });

  it("is not blamed for the user's edit of its old path", async () => {
    const { project, session } = await afterScript([shell(`mv ${TEST} test/sum.test.js`)], { files: brokenSums });
    project.write(TEST, brokenSums[TEST].replace("test('adds", "test.skip('adds"));
    assert.deepEqual((await session.verify({ command: 'node --test' })).findings, []);
  });

  it('is tried and reverted hunk by hunk', async () => {
    const { changes, ids, onDisk } = await moved();
    await changes.tryOut(await ids());
    const [{ path, from, hunks, draft }] = await changes.trial.reviewFiles();
    assert.deepEqual([from, path, String(draft.bytes), onDisk()], ['src/old', 'src/new', edited, { new: edited }]);
    await changes.trial.takeBack([hunks[1].id]);
    assert.deepEqual(onDisk(), { new: withWords({ 15: 'fifteen' }) });
    await changes.trial.takeBack([hunks[0].id]);
    assert.deepEqual(onDisk(), { old: withWords({ 15: 'fifteen' }) });
  });

  it('tells the model when only the move is rejected', async () => {
    const { session, changes, ids, model } = await moved();
    await changes.reject([(await ids())[0]]);
    await session.run('Go on.', { mode: 'quick' });
    assert.match(model.heard().at(-1), /rejected your move of src\/old\. The file stays/);
  });
});

describe('a file that the user moves', () => {
  const move = async ({ project, changes, outline }, from, to, alsoWrites) => {
    fs.renameSync(project.at(from), project.at(to));
    if (alsoWrites) project.write(to, alsoWrites);
    // The editor may notice the deletion first.
    await outline();
    await changes.followMoves([to]);
  };

  it('takes its hunks along, through an edit too', async () => {
    const opened = await afterScript([edits('src/old')]);
    await move(opened, 'src/old', 'src/mine', withWords({ 9: 'mine' }));
    assert.deepEqual(await opened.outline(), ['src/mine lines lines']);
    await opened.changes.accept();
    assert.deepEqual(opened.onDisk(), { mine: withWords({ 2: 'two', 9: 'mine', 15: 'fifteen' }) });
  });

  it('is news for the model', async () => {
    const opened = await afterScript([edits('src/old')]);
    await move(opened, 'src/old', 'src/mine');
    await opened.session.run('Go on.', { mode: 'quick' });
    assert.match(opened.model.heard().at(-1), /moved src\/old to src\/mine/);
  });

  it('takes its decisions along, so that they can be undone', async () => {
    const opened = await afterScript([edits('src/old')]);
    await opened.changes.reject([(await opened.ids())[0]]);
    await move(opened, 'src/old', 'src/mine');
    await opened.changes.undo();
    assert.deepEqual(await opened.outline(), ['src/mine lines lines']);
  });

  it('has all its hunks again after a branch that holds one of them under another name', async () => {
    const opened = await afterScript([edits('src/old')]);
    await move(opened, 'src/old', 'src/other', withWords({ 2: 'two' }));
    await move(opened, 'src/other', 'src/old', rows(20));
    assert.deepEqual(await opened.outline(), ['src/old lines lines']);
  });

  for (const [how, words] of Object.entries({ unchanged: {}, edited: { 9: 'mine' } }))
    it(`comes back ${how} without a hunk that was rejected under its other name`, async () => {
      const opened = await afterScript([edits('src/old')]);
      await move(opened, 'src/old', 'src/other');
      await opened.changes.reject([(await opened.ids())[0]]);
      await move(opened, 'src/other', 'src/old', withWords(words));
      opened.project.write('src/old', withWords({ ...words, 19: 'later' }));
      await opened.changes.accept();
      assert.deepEqual(opened.onDisk(), { old: withWords({ ...words, 15: 'fifteen', 19: 'later' }) });
    });

  it('comes back with nothing pending once all has been decided under its other name', async () => {
    const opened = await afterScript([edits('src/old')]);
    await move(opened, 'src/old', 'src/other');
    await opened.changes.reject([(await opened.ids())[0]]);
    await opened.changes.accept();
    await opened.session.dispose();
    fs.renameSync(opened.project.at('src/other'), opened.project.at('src/old'));
    assert.deepEqual(await (await openSession({ project: opened.project, runId: opened.session.runId })).pending(), []);
  });

  it('keeps its hunks when it comes back over a file that the draft has added there', async () => {
    const opened = await afterScript([edits('src/old'), say('Done.'), shell('echo added > src/old')]);
    await move(opened, 'src/old', 'src/other');
    await opened.session.run('Go on.', { mode: 'quick' });
    await move(opened, 'src/other', 'src/old');
    assert.deepEqual(await opened.outline(), ['src/old file!', 'src/other file!']);
  });

  it('keeps its hunks when it is deleted, and the draft edits the same lines of a copy at its old path', async () => {
    const opened = await afterScript([edits('src/old'), say('Done.'), edit('src/old', 'row 2\n', 'copy\n')]);
    await move(opened, 'src/old', 'src/other');
    await opened.changes.reject([(await opened.ids())[1]]);
    opened.project.write('src/old', rows(20));
    await opened.session.run('Go on.', { mode: 'quick' });
    fs.rmSync(opened.project.at('src/other'));
    assert.deepEqual(await opened.outline(), ['src/old lines', 'src/other file!']);
  });

  it('gives no hunk to another file at its old path', async () => {
    const opened = await afterScript([edits('src/old')]);
    await move(opened, 'src/old', 'src/other');
    opened.project.write('src/old', 'moved elsewhere\nrow 15\n');
    assert.deepEqual(await opened.outline(), ['src/other lines lines']);
  });

  it('gives no hunk to a similar file that has not moved', async () => {
    const files = { 'src/a': withWords({ 1: 'a' }), 'src/b': withWords({ 1: 'b' }) };
    const opened = await afterScript([edit('src/a', 'row 9\n', 'nine\n'), edits('src/b')], { files });
    opened.project.write('src/a', withWords({ 1: 'a', 9: 'nine' }));
    await opened.outline();
    await move(opened, 'src/b', 'src/c');
    assert.deepEqual(await opened.outline(), ['src/c lines lines']);
  });

  it("does not count as the model's removing its tests", async () => {
    const opened = await afterScript([edit(TEST, 'const assert', '// Sums\nconst assert')], { files: workingSums });
    await move(opened, TEST, 'test/sum.test.js');
    assert.deepEqual((await opened.session.verify({ command: 'node --test' })).findings, []);
  });

  it('takes them along when its folder moves', async () => {
    const opened = await afterScript([edits('src/old')]);
    await move(opened, 'src', 'lib');
    assert.deepEqual(await opened.outline(), ['lib/old lines lines']);
  });

  it('leaves them in conflict if the new file is another one', async () => {
    const opened = await afterScript([edits('src/old')]);
    await move(opened, 'src/old', 'src/mine', 'unrelated\n');
    assert.deepEqual(await opened.outline(), ['src/old file!']);
  });

  it('has only ordinary hunks left if the draft made the same move', async () => {
    const opened = await moved();
    await move(opened, 'src/old', 'src/new');
    assert.deepEqual(await opened.outline(), ['src/new lines lines']);
  });

  it('is in conflict by its name alone if the draft moved it elsewhere', async () => {
    const opened = await moved();
    await move(opened, 'src/old', 'src/mine');
    assert.deepEqual(await opened.outline(), ['src/mine → src/new move! lines lines']);
    await opened.changes.reject([(await opened.ids())[0]]);
    await opened.changes.accept();
    assert.deepEqual(opened.onDisk(), { mine: edited });
  });

  it("leaves nothing of another branch's version in the draft's move once it is back", async () => {
    const stopWith = (...versions) =>
      fc.tuple(fc.constantFrom('src/old', 'src/mine', 'src/third'), fc.constantFrom(...versions));
    const others = [{}, { 9: 'theirs' }, { 2: 'clash' }];
    const stop = stopWith(...others, { 2: 'two' }, { 5: 'other', 15: 'fifteen' });
    const stops = fc.array(stop, { minLength: 1, maxLength: 3 });
    const trip = async (route, isReopened) => {
      const opened = await moved();
      const { project, session } = opened;
      let at = 'src/old';
      for (const [to, words] of route) await move(opened, at, (at = to), withWords(words));
      if (isReopened) await session.dispose();
      else await move(opened, at, (at = 'src/old'), rows(20));
      fs.renameSync(project.at(at), project.at('src/old'));
      project.write('src/old', rows(20));
      const { changes } = isReopened ? await openSession({ project, runId: session.runId }) : opened;
      await changes.reviewFiles();
      assert.deepEqual((await changes.accept()).conflicts, []);
      assert.deepEqual(opened.onDisk(), { new: edited });
    };
    await trip([['src/mine', { 9: 'theirs' }]], false);
    await trip([['src/mine', { 9: 'theirs' }]], true);
    await trip(
      [
        ['src/mine', {}],
        ['src/old', { 9: 'theirs' }],
      ],
      false,
    );
    await fc.assert(fc.asyncProperty(stops, fc.boolean(), trip), {
      seed: 1,
      numRuns: 20,
    });
  });
});
