// Ways in which two sound steps together could lose work.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { Home } from '../../../src/store/home.js';
import { Project, rows } from '../../support/project.js';
import { edit, eventually, say, shell, together, write } from '../../support/script.js';
import { afterRun, openSession } from '../../support/session.js';

const modeOf = (project, file) => fs.statSync(project.at(file)).mode & 0o777;

describe("a command's move", () => {
  it('that is too large for the draft is dropped whole, and undone in the replica', async () => {
    const files = Object.fromEntries(Array.from({ length: 5001 }, (_, n) => [`a/${n}`, '']));
    const { model, pending, eventsOf } = await afterRun({ files, script: [shell('mv a b'), shell('ls')] });
    assert.deepEqual([await pending(), model.results()[1]], [[], 'a\n[exit code 0]']);
    assert.match(eventsOf('tool-result')[0].display.output, /dropped/);
  });

  if (process.platform === 'linux') {
    for (const target of ["$'caf\\xe9'", "$'caf\\xe9'/notes"])
      it(`to ${target}, which is not UTF-8, is said to be undone, and is`, async () => {
        const folder = target.endsWith('/notes') ? "mkdir $'caf\\xe9'; " : '';
        const { model, pending, eventsOf } = await afterRun({
          files: { notes: 'notes\n' },
          script: [shell(`${folder}mv notes ${target}; touch $'ok\\xef\\xbf\\xbd'`), shell('ls')],
        });
        assert.deepEqual(await pending(), ['added ok\uFFFD']);
        assert.match(eventsOf('tool-result')[0].display.output, /valid UTF-8.*: caf\uFFFD, notes\]$/);
        assert.equal(model.results()[1], 'notes\nok\uFFFD\n[exit code 0]');
      });

    for (const [rules, command] of [
      ['*.bak', "mv a.md $'caf\\xe9'.bak"],
      ['local/', "mkdir local; mv a.md local/$'caf\\xe9'"],
      ['*\n!*/\n!*.md', "mkdir $'caf\\xe9'; mv a.md $'caf\\xe9'/"],
    ])
      it(`to a name that is ignored as well as not UTF-8 is undone: ${command}`, async () => {
        const { model, pending } = await afterRun({
          files: { '.gitignore': `${rules}\n`, 'a.md': 'notes\n' },
          script: [shell(command), shell('cat a.md')],
        });
        assert.deepEqual([await pending(), model.results()[1]], [[], 'notes\n[exit code 0]']);
        assert.match(model.results()[0], /valid UTF-8.*a\.md/);
      });

    it('is not undone for an ignored name that is not UTF-8, which an earlier command made', async () => {
      const { pending } = await afterRun({
        files: { '.gitignore': '*.bak\n', notes: 'notes\n' },
        script: [shell("touch $'caf\\xe9'.bak; sleep 0.05"), shell('rm notes')],
      });
      assert.deepEqual(await pending(), ['deleted notes']);
    });

    for (const [why, spoil, said] of [
      ['a name that is not UTF-8', "touch $'caf\\xe9'", /valid UTF-8.*notes/],
      ['a file that is too large', 'truncate -s 65M large', /dropped.*notes/],
    ]) {
      it(`that is undone for ${why} takes with it what was put in its place`, async () => {
        const { model, pending } = await afterRun({
          files: { notes: 'notes\n', 'folder/more': 'more\n' },
          script: [
            shell(`rm -r notes folder; mkdir notes; touch notes/new folder other; ${spoil}`),
            shell('cat notes folder/more'),
          ],
        });
        assert.deepEqual([await pending(), model.results()[1]], [['added other'], 'notes\nmore\n[exit code 0]']);
      });

      it(`that is undone for ${why} stays undone while a process runs`, async () => {
        const { model, pending } = await afterRun({
          files: { notes: 'notes\n' },
          script: [shell('sleep 60', { background: true }), shell(`rm notes; ${spoil}`), shell('cat notes')],
        });
        assert.deepEqual([await pending(), model.results()[2]], [[], 'notes\n[exit code 0]']);
      });

      it(`in the background that is undone for ${why} is told of by the next command, once`, async () => {
        const command = `until [ -e go ]; do sleep 0.02; done; rm notes; ${spoil}; rm go; sleep 60`;
        const { session, project, model } = await afterRun({
          files: { notes: 'notes\n' },
          script: [shell(command, { background: true }), say('Started.'), shell('true'), shell('true')],
        });
        const { replicas } = new Home(project.cwd, project.home);
        const go = path.join(
          replicas,
          fs.readdirSync(replicas, { recursive: true }).find((file) => /^w[bu]\d.*notes$/.test(file)),
          '../go',
        );
        fs.writeFileSync(go, '');
        await eventually(() => !fs.existsSync(go));
        await session.run('Go on.', { mode: 'quick' });
        assert.match(model.results()[1], said);
        assert.equal(model.results()[2], '[exit code 0]');
      });
    }

    it('to a name that is not UTF-8 does not outlast the check that made it', async () => {
      const { session } = await openSession({ files: { notes: '' } });
      const command = 'test "$(ls)" = notes && mv notes $\'caf\\xe9\'';
      for (const time of ['first', 'second']) assert.equal((await session.verify({ command })).outcome, 'passed', time);
    });
  }

  it('to an ignored path stays a move, and other changes there are said to be lost', async () => {
    const { model, changes, project } = await afterRun({
      files: { '.gitignore': 'local/\n.env\n', '.env': 'A=1\n', notes: 'notes\n', 'folder/more': 'more\n' },
      script: [
        shell('mkdir local; mv notes folder local/; echo built > local/out; echo B=2 >> .env'),
        shell('sleep 0.05'),
        shell('true'),
      ],
    });
    assert.match(model.results()[0], /will not get these changes.*: \.env\]$/);
    assert.equal(model.results()[2], '[exit code 0]');
    await changes.accept();
    assert.deepEqual(
      [project.read('local/notes'), project.read('local/folder/more'), project.has('local/out')],
      ['notes\n', 'more\n', false],
    );
  });

  it('is held back whole if the user has edited a line of the old file that it changes too', async () => {
    const { changes, project } = await afterRun({ files: { a: rows(9) }, script: [shell('mv a b; echo its >> b')] });
    project.write('a', `${rows(9)}mine\n`);
    assert.deepEqual([(await changes.accept()).conflicts.length, project.has('b')], [2, false]);
  });

  it('keeps private files private', async () => {
    const project = new Project({ key: 'key', other: 'other' });
    for (const file of ['key', 'other']) fs.chmodSync(project.at(file), 0o600);
    const { changes } = await afterRun({ project, script: [shell('mv key moved; rm other')] });
    await changes.tryOut();
    assert.equal(modeOf(project, 'moved'), 0o600);
    await changes.trial.takeBack();
    assert.deepEqual([modeOf(project, 'key'), modeOf(project, 'other')], [0o600, 0o600]);
  });
});

describe("the user's typing in the draft", () => {
  it('wins over a command that was running, whose other changes still land', async () => {
    const project = new Project({ f: rows(5) });
    const wait = `echo on; until [ -e '${project.shared}/go' ]; do sleep 0.02; done`;
    const script = [edit('f', 'row 2', 'two'), shell(`${wait}; sed -i.bak 's/two/2/; s/row 5/five/' f; rm f.bak`)];
    const { session, changes, eventsOf, draftOf } = await openSession({ project, script });
    const running = session.run('Go.', { mode: 'quick' });
    await eventually(() => eventsOf('output').length > 0);
    const draft = await draftOf('f');
    await changes.edit('f', draft, draft.replace('two', 'two, mine'));
    project.write('../shared/go', '');
    await running;
    assert.equal(await draftOf('f'), rows(5).replace('row 2', 'two, mine').replace('row 5', 'five'));
    await assert.rejects(changes.edit('../go', '', 'x'), /no text/);
  });
});

describe("the model's stash", () => {
  it("survives the user's use of git", async () => {
    const stash = shell('git -c user.name=T -c user.email=t@example.com stash -q');
    const { session, project, draftOf } = await afterRun({
      files: { f: 'old\n' },
      git: true,
      script: [edit('f', 'old', 'new'), stash, say('Done.'), shell('git stash pop')],
    });
    project.write('g', '');
    project.commit('Meanwhile');
    await session.run('Go on.', { mode: 'quick' });
    assert.equal(await draftOf('f'), 'new\n');
  });
});

describe('hunks that another branch has already', () => {
  it('come back with the branch, even after a resume', async () => {
    const { project, session, pending } = await afterRun({
      files: { f: rows(3), gone: 'x' },
      script: [edit('f', 'row 2', 'two'), shell('rm gone')],
    });
    project.write('f', rows(3).replace('row 2', 'two'));
    fs.rmSync(project.at('gone'));
    assert.deepEqual(await pending(), []);
    await session.dispose();
    project.write('f', rows(3));
    project.write('gone', 'x');
    assert.deepEqual(await (await openSession({ project, runId: session.runId })).pending(), [
      'modified f',
      'deleted gone',
    ]);
  });

  const withWords = (words) =>
    Object.entries(words).reduce((text, [row, word]) => text.replace(`row ${row}\n`, `${word}\n`), rows(20));
  const drafted = { 2: 'two', 9: 'row 9\nadded', 15: 'fifteen' };
  const edits = (file) => together(...Object.entries(drafted).map(([n, to]) => edit(file, `row ${n}\n`, `${to}\n`)));

  for (const [kind, script, file] of [
    ['an edited file', [edits('f')], 'f'],
    ['a moved file', [shell('mv f g'), edits('g')], 'g'],
  ])
    it(`come back in ${kind} after any route through branches, also if the first has moved on`, async () => {
      const rest = fc.subarray([
        [5, 'five'],
        [19, 'nineteen'],
      ]);
      const branch = fc.tuple(fc.subarray(Object.entries(drafted)), rest).map((words) => words.flat());
      const trip = async (route, last) => {
        const { project, session, changes } = await afterRun({ files: { f: rows(20) }, script });
        for (const words of [...route, last]) {
          project.write('f', withWords(Object.fromEntries(words)));
          await changes.reviewFiles();
        }
        assert.deepEqual((await changes.accept()).conflicts, []);
        assert.equal(project.read(file), withWords({ ...Object.fromEntries(last), ...drafted }));
        await session.dispose();
      };
      await fc.assert(fc.asyncProperty(fc.array(branch, { minLength: 1, maxLength: 3 }), rest, trip), {
        seed: 1,
        numRuns: 12,
      });
    });

  it('come back each time', async () => {
    const { project, pending } = await afterRun({ files: { f: rows(20) }, script: [edit('f', 'row 2\n', 'two\n')] });
    for (const words of [{ 2: 'two' }, { 9: 'nine' }, {}, { 2: 'two' }, { 9: 'nine' }]) {
      project.write('f', withWords(words));
      assert.deepEqual(await pending(), words[2] ? [] : ['modified f']);
    }
  });

  it("bring no line of the user's back into a moved file", async () => {
    const script = [shell('mv f g'), edits('g'), say('Done.'), edit('g', 'row 18\n', 'later\n')];
    const { project, session, changes } = await afterRun({ files: { f: rows(20) }, script });
    const save = (words) => {
      project.write('f', withWords(words));
      return changes.reviewFiles();
    };
    await save({ 2: 'two', 5: 'debugging' });
    await session.run('More.', { mode: 'quick' });
    await save({ 2: 'two', 5: 'debugging', 15: 'fifteen' });
    await save({ 2: 'two', 15: 'fifteen' });
    await changes.accept();
    assert.equal(project.read('g'), withWords({ ...drafted, 18: 'later' }));
  });

  it('stay away if the user has typed them and goes on editing there', async () => {
    const { project, pending } = await afterRun({ files: { f: rows(20) }, script: [edits('f')] });
    for (const more of [
      {},
      { 2: 'two!' },
      { 9: 'nine\nadded' },
      { 9: 'row 9\nadded!', 10: 'ten' },
      { 5: 'row 5\nadded', 9: 'row 9' },
    ]) {
      project.write('f', withWords({ ...drafted, ...more }));
      assert.deepEqual(await pending(), []);
    }
  });
});

describe('taking back', () => {
  it("leaves the user's own empty folder", async () => {
    const project = new Project();
    fs.mkdirSync(project.at('uploads'));
    const { changes, before } = await afterRun({
      project,
      script: [write('uploads/new/a', 'a'), write('uploads/b', 'b')],
    });
    await changes.tryOut();
    await changes.trial.takeBack();
    assert.deepEqual(project.snapshot(), before);
  });

  it('has nothing to do where an accept has replaced the tried lines', async () => {
    const script = [together(edit('f', 'row 1', 'A'), edit('f', 'row 5', 'other')), say('Done.'), edit('f', 'A', 'B')];
    const { changes, session, project } = await afterRun({ files: { f: rows(5) }, script });
    await changes.tryOut();
    await session.run('More.', { mode: 'quick' });
    await changes.accept();
    assert.deepEqual(
      [await changes.trial.takeBack(), project.read('f')],
      [{ conflicts: [] }, rows(5).replace('row 1', 'B')],
    );
  });

  it('an accept between a rewind and its undoing leaves the hunk in the draft', async () => {
    const script = [together(edit('f', 'row 1', 'A'), edit('f', 'row 5', 'B'))];
    const { changes, session, hunksOf, eventsOf, draftOf, project } = await afterRun({ files: { f: rows(5) }, script });
    const whole = await draftOf('f');
    await changes.accept([(await hunksOf('f'))[0]]);
    const rewind = await session.rewind(eventsOf('task')[0].seq);
    await changes.undo();
    await session.rewind(rewind);
    assert.deepEqual([project.read('f'), await draftOf('f')], [rows(5), whole]);
  });
});

describe('what a command makes unreadable', () => {
  it('is made readable again, and is no deletion', async () => {
    const script = [
      shell('echo y > f; chmod 000 d f'),
      shell('stat -c %a d f 2>/dev/null || stat -f %Lp d f; cat d/a'),
    ];
    const { model, pending } = await afterRun({ files: { 'd/a': 'a\n', f: 'x\n' }, script });
    assert.deepEqual([await pending(), model.results()[1]], [['modified f'], '700\n400\na\n[exit code 0]']);
  });
});
