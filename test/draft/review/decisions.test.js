import assert from 'node:assert/strict';
import fs from 'node:fs';
import fc from 'fast-check';
import { DiskWorkspace } from '../../../src/index.js';
import { latin1, Project, rows } from '../../support/project.js';
import { edit, say, shell, together, write } from '../../support/script.js';
import { afterRun, openSession } from '../../support/session.js';

const changed = rows(9).replace('row 2', 'two').replace('row 8', 'eight');
const twoHunks = (...more) =>
  afterRun({
    files: { f: rows(9) },
    script: [together(edit('f', 'row 2', 'two'), edit('f', 'row 8', 'eight')), say('Done.'), ...more],
  });

describe('undo', () => {
  it('takes decisions back one by one, with the same hunks, also after a resume', async () => {
    const { project, session, changes, hunksOf } = await twoHunks();
    const [first, second] = await hunksOf('f');
    await changes.accept([first]);
    await changes.reject([second]);
    await session.dispose();

    const resumed = await openSession({ project, runId: session.runId });
    assert.deepEqual(resumed.changes.undoable(), { decision: 'reject', paths: ['f'] });
    await resumed.changes.undo();
    assert.deepEqual(await resumed.hunksOf('f'), [second]);
    await resumed.changes.undo();
    assert.deepEqual([await resumed.hunksOf('f'), project.read('f')], [[first, second], rows(9)]);
    await assert.rejects(resumed.changes.undo(), /no decision to undo/);
  });

  it('takes back every kind of change in one decision', async () => {
    const { project, before, changes, pending } = await afterRun({
      files: { gone: 'a', 'folder/x': 'x', mode: 'm', binary: latin1('\0a') },
      script: [
        shell(
          "rm -r gone folder; echo f > folder; chmod +x mode; printf '\\0b' > binary; mkdir new; ln -s mode new/link",
        ),
      ],
    });
    const all = await pending();
    await changes.accept();
    await changes.undo();
    assert.deepEqual([project.snapshot(), await pending()], [before, all]);
  });

  it('keeps what the user and the agent have done since', async () => {
    const { project, session, changes, draftOf } = await twoHunks(edit('f', 'row 5', 'five'));
    await changes.accept();
    project.write('f', `${changed}mine\n`);
    await session.run('More.', { mode: 'quick' });
    await changes.undo();
    assert.deepEqual(
      [project.read('f'), await draftOf('f')],
      [`${rows(9)}mine\n`, `${changed.replace('row 5', 'five')}mine\n`],
    );
  });

  it('is refused, for all files, if the user has changed the accepted lines', async () => {
    const { project, changes } = await afterRun({ script: [write('a', 'a\n'), write('b', 'b\n')] });
    await changes.accept();
    project.write('a', 'mine\n');
    await assert.rejects(changes.undo(), /same lines of a/);
    assert.deepEqual([project.read('a'), project.read('b')], ['mine\n', 'b\n']);
  });

  it('goes on to older decisions after one that it refused, and returns to that one when it can', async () => {
    const files = { a: 'a\n', b: 'b\n', c: 'c\n' };
    const { project, changes, hunksOf } = await afterRun({
      files,
      script: [together(...Object.keys(files).map((name) => write(name, 'new\n')))],
    });
    for (const name of Object.keys(files)) await changes.accept(await hunksOf(name));
    const texts = () => Object.keys(files).map((name) => project.read(name).trim());
    project.write('c', 'mine\n');
    await assert.rejects(changes.undo(), /same lines of c.*next Undo is for the decision before/);
    assert.deepEqual(changes.undoable(), { decision: 'accept', paths: ['b'] });
    await changes.undo();
    assert.deepEqual(texts(), ['new', 'b', 'mine']);
    project.write('c', 'new\n');
    await changes.undo();
    assert.deepEqual(texts(), ['new', 'b', 'c']);
  });

  it('finds only the accepted lines of a hunk left after a rewind', async () => {
    const { project, session, changes, hunksOf, eventsOf } = await afterRun({
      files: { f: 'a\nz\n' },
      script: [write('f', 'a\nb\nc\nz\n')],
    });
    await changes.accept(await hunksOf('f'), { lines: { side: 'draft', start: 2, end: 3 } });
    await session.rewind(eventsOf('task')[0].seq);
    assert.deepEqual([project.read('f'), await changes.list()], ['a\nc\nz\n', []]);
  });

  it('keeps only the accepted lines of what a rewound task added to a new file', async () => {
    const { project, session, changes, hunksOf, eventsOf } = await afterRun({
      script: [write('f', 'a\nb\n'), say('Made.'), write('f', 'a\nb\nc\nd\n')],
    });
    await session.run('More.', { mode: 'quick' });
    await changes.accept(await hunksOf('f'), { lines: { side: 'draft', start: 0, end: 3 } });
    await session.rewind(eventsOf('task')[1].seq);
    assert.deepEqual([project.read('f'), await changes.list()], ['a\nb\nc\n', []]);
  });

  for (const files of [{}, { f: '' }])
    it(`keeps an earlier task's lines next to accepted ones, in ${'f' in files ? 'an old' : 'a new'} file`, async () => {
      const script = [write('f', 'a\nb\nc\nd\ne\n'), say('Made.'), write('f', 'a\nB\nC\nd\ne\n')];
      const { session, changes, hunksOf, eventsOf, draftOf } = await afterRun({ files, script });
      await session.run('More.', { mode: 'quick' });
      await changes.accept(await hunksOf('f'), { lines: { side: 'draft', start: 0, end: 2 } });
      await session.rewind(eventsOf('task')[1].seq);
      assert.equal(await draftOf('f'), 'a\nB\nd\ne\n');
    });

  it('rewinds every edit of a new file but those in the accepted lines', async () => {
    const withEdits = (edited) => edited.reduce((text, row) => text.replace(`row ${row}\n`, `edit ${row}\n`), rows(12));
    const choices = fc.tuple(
      fc.subarray([1, 3, 6, 9, 12], { minLength: 1 }),
      fc.nat(10),
      fc.integer({ min: 1, max: 6 }),
    );
    const property = fc.asyncProperty(choices, async ([edited, start, length]) => {
      const script = [write('f', rows(12)), say('Made.'), write('f', withEdits(edited))];
      const { project, session, changes, hunksOf, eventsOf } = await afterRun({ script });
      await session.run('More.', { mode: 'quick' });
      const end = Math.min(12, start + length);
      await changes.accept(await hunksOf('f'), { lines: { side: 'draft', start, end } });
      await session.rewind(eventsOf('task')[1].seq);
      await changes.accept();
      assert.equal(project.read('f'), withEdits(edited.filter((row) => start < row && row <= end)));
    });
    await fc.assert(property, { seed: 7, numRuns: 25 });
  });

  it('brings back the whole hunk of which some lines were decided', async () => {
    const { project, changes, hunksOf } = await afterRun({ files: { f: 'a\n' }, script: [write('f', 'a\nb\nc\nd\n')] });
    const ids = await hunksOf('f');
    await changes.accept(ids, { lines: { side: 'draft', start: 2, end: 3 } });
    assert.deepEqual([project.read('f'), (await hunksOf('f')).length], ['a\nc\n', 2]);
    await assert.rejects(changes.accept(ids), /no longer pending/);
    await changes.undo();
    assert.deepEqual([project.read('f'), await hunksOf('f')], ['a\n', ids]);
  });
});

describe('an accept that cannot be written', () => {
  it('names the file, keeps its hunks, and deletes nothing that was moved there', async () => {
    const project = new Project({ old: 'content\n' });
    const disk = new DiskWorkspace(project.cwd);
    let isFull = true;
    const workspace = Object.assign(new DiskWorkspace(project.cwd), {
      write: (path, version) =>
        isFull && path === 'new' ? Promise.reject(new Error('ENOSPC')) : disk.write(path, version),
    });
    const { changes, pending } = await afterRun({ project, workspace, script: [shell('mv old new; echo 1 > first')] });
    await assert.rejects(changes.accept(), /Cannot write new.*ENOSPC/);
    assert.deepEqual([await pending(), project.read('old')], [['added new', 'deleted old'], 'content\n']);
    isFull = false;
    await changes.accept();
    assert.deepEqual(fs.readdirSync(project.cwd), ['first', 'new']);
  });

  it('does not keep the other files from review', async () => {
    const { project, changes, pending } = await afterRun({
      files: { a: 'a' },
      script: [write('a', 'b'), write('c', 'c')],
    });
    fs.truncateSync(project.at('a'), 65 * 2 ** 20);
    assert.deepEqual(await pending(), ['modified a', 'added c']);
    await assert.rejects(changes.accept(), /larger than 64 MB/);
    await changes.reject();
    assert.deepEqual(await pending(), []);
  });
});

describe('a trial', () => {
  it('puts the hunks in the files and keeps them listed, to keep or take back', async () => {
    const { project, changes, pending } = await twoHunks();
    await changes.tryOut();
    assert.deepEqual([project.read('f'), await pending()], [changed, []]);
    const { base, draft, hunks } = await changes.trial.review('f');
    assert.deepEqual([String(base.bytes), String(draft.bytes)], [rows(9), changed]);

    project.write('f', `mine\n${changed}`);
    await changes.trial.keep([hunks[0].id]);
    await changes.trial.takeBack([hunks[1].id]);
    assert.deepEqual([project.read('f'), await changes.trial.list()], [`mine\n${rows(9).replace('row 2', 'two')}`, []]);
  });

  it('leads back to the start after several tries and a resume', async () => {
    const { project, before, session, changes } = await twoHunks(
      together(edit('f', 'two', 'TWO'), write('new/g', 'g')),
    );
    await changes.tryOut();
    await session.run('More.', { mode: 'quick' });
    await changes.tryOut();
    await session.dispose();
    const { trial } = (await openSession({ project, runId: session.runId })).changes;
    assert.deepEqual(
      (await trial.list()).map(({ kind }) => kind),
      ['modified', 'added'],
    );
    await trial.takeBack();
    assert.deepEqual(project.snapshot(), before);
  });

  it('does not take back lines that the user has changed since', async () => {
    const { project, changes } = await twoHunks();
    await changes.tryOut();
    project.write('f', changed.replace('eight', 'mine'));
    assert.equal((await changes.trial.takeBack()).conflicts.length, 1);
    assert.equal(project.read('f'), rows(9).replace('row 8', 'mine'));
  });

  it("can be undone around the user's edits", async () => {
    const { project, changes, draftOf } = await twoHunks();
    await changes.tryOut();
    project.write('f', `mine\n${changed}`);
    await changes.undo();
    assert.deepEqual(
      [project.read('f'), await draftOf('f'), await changes.trial.list()],
      [`mine\n${rows(9)}`, `mine\n${changed}`, []],
    );
  });
});

describe('the model', () => {
  it('is not told of a reject that was undone meanwhile', async () => {
    const { session, changes, model } = await twoHunks();
    await changes.reject();
    await changes.undo();
    await session.run('More.', { mode: 'quick' });
    assert.doesNotMatch(model.heard().join('\n'), /reject/);
  });

  it("is told once of the user's rejections and edits", async () => {
    const { session, changes, hunksOf, model, draftOf } = await twoHunks();
    await changes.reject([(await hunksOf('f'))[0]]);
    // The editor may still show the draft from before the reject.
    await changes.edit('f', changed, changed.replace('eight', 'EIGHT'));
    assert.equal(await draftOf('f'), rows(9).replace('row 8', 'EIGHT'));
    await session.run('More.', { mode: 'quick' });
    await session.run('And more.', { mode: 'quick' });
    assert.match(model.heard()[2], /rejected a change of yours to f[^]*-row 2\n\+two\n[^]*edited f in the draft/);
    assert.equal(model.heard().length, 4);
  });
});

describe('a rename', () => {
  it('is found if the file is the same or mostly so', async () => {
    const { changes } = await afterRun({
      files: { same: latin1('\0\x01'), most: rows(10), other: 'unrelated\n' },
      script: [shell('mv same same2; mv most most2; echo more >> most2; rm other; echo fresh > other2')],
    });
    assert.deepEqual(
      (await changes.list()).filter(({ rename }) => rename).map(({ path, rename }) => [path, rename]),
      [
        ['most2', { from: 'most', addedLines: 1, removedLines: 0 }],
        ['same2', { from: 'same', addedLines: 0, removedLines: 0 }],
      ],
    );
  });
});

describe('a patch', () => {
  for (const folder of ['', 'sub']) {
    it(`gives, through git apply in ${folder || 'the root'}, what accepting gives`, async () => {
      const files = {
        crlf: 'a\r\nb',
        'caf\xe9 "x"': latin1('\xe9\n'),
        binary: latin1('\0a'),
        mode: 'm',
        gone: 'g',
        'dir/x': 'x',
      };
      const project = new Project(
        Object.fromEntries(Object.entries(files).map(([file, content]) => [`${folder}/${file}`, content])),
        { git: true },
      );
      const command =
        'echo 1 | tee -a crlf caf* binary; chmod +x mode; rm -r gone dir; touch dir empty; ln -s crlf link';
      const { changes } = await afterRun({ project, cwd: project.at(folder), script: [shell(command)] });
      const patch = `${project.parent}/draft.patch`;
      fs.writeFileSync(patch, await changes.patch());
      const tree = () => project.snapshot().filter(([file]) => !file.startsWith('.git'));

      await changes.accept();
      const accepted = tree();
      await changes.undo();
      assert.notDeepEqual(tree(), accepted);
      project.git('-C', folder, 'apply', patch);
      assert.deepEqual(tree(), accepted);
    });
  }
});
