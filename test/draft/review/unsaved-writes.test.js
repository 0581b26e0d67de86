import assert from 'node:assert/strict';
import { DiskWorkspace } from '../../../src/index.js';
import { Project, rows } from '../../support/project.js';
import { edit, say, together, write } from '../../support/script.js';
import { afterRun, openSession } from '../../support/session.js';

/** A host with an editor, in which f.txt can have unsaved text. */
class EditedWorkspace extends DiskWorkspace {
  text;

  constructor(project) {
    super(project.cwd);
    this.project = project;
  }

  async read(path) {
    return this.unsavedPaths().includes(path) ? { type: 'file', bytes: Buffer.from(this.text) } : super.read(path);
  }

  async write(path, version) {
    if (this.unsavedPaths().includes(path)) this.text = version.bytes.toString();
    else await super.write(path, version);
  }

  unsavedPaths() {
    return this.text === undefined ? [] : ['f.txt'];
  }

  async holdsUnsavedWrite(path) {
    return this.unsavedPaths().includes(path);
  }

  type(words) {
    this.text = words + (this.text ?? this.project.read('f.txt'));
  }

  save() {
    this.project.write('f.txt', this.text);
    this.discard();
  }

  discard() {
    this.text = undefined;
  }
}

const changed = (...numbers) => numbers.reduce((text, n) => text.replace(`row ${n}\n`, `new ${n}\n`), rows(9));
const editRows = (...numbers) => together(...numbers.map((n) => edit('f.txt', `row ${n}\n`, `new ${n}\n`)));

/** Rows 3 and 7 are pending, and the user has typed a line. */
async function withUnsavedText(...more) {
  const project = new Project({ 'f.txt': rows(9) }, { git: true });
  const workspace = new EditedWorkspace(project);
  const script = [together(editRows(3, 7), ...more), say('Edited.')];
  const opened = await afterRun({ project, workspace, script });
  workspace.type('typed\n');
  return { ...opened, workspace, ids: await opened.hunksOf('f.txt') };
}

describe('a decision that went into unsaved text', () => {
  it('is undone when that text is discarded, and the model is told', async () => {
    const { session, changes, workspace, ids, model, pending, hunksOf, draftOf } = await withUnsavedText();
    await changes.accept([ids[0]]);
    workspace.type('more\n');
    await changes.accept([ids[1]]);
    assert.deepEqual(await pending(), []);

    workspace.discard();
    assert.deepEqual(await pending(), ['modified f.txt']);
    assert.deepEqual([await hunksOf('f.txt'), await draftOf('f.txt')], [ids, changed(3, 7)]);
    assert.equal(changes.undoable(), undefined);
    assert.equal((await session.receipt()).patch.toString(), '');
    await session.run('Go on.', { mode: 'quick' });
    assert.match(model.heard().join('\n'), /f\.txt had gone into unsaved text/);
  });

  it('leaves a kept hunk pending again, and not on trial', async () => {
    const { changes, workspace, pending, draftOf } = await withUnsavedText();
    await changes.tryOut();
    await changes.trial.keep();
    workspace.discard();
    assert.deepEqual([await pending(), await draftOf('f.txt')], [['modified f.txt'], changed(3, 7)]);
    assert.deepEqual([await changes.trial.list(), changes.undoable()], [[], undefined]);
  });

  it('leaves a hunk that was taken back on trial again', async () => {
    const { changes, workspace } = await withUnsavedText();
    workspace.discard();
    await changes.tryOut();
    workspace.type('typed\n');
    await changes.trial.takeBack();
    workspace.discard();
    assert.equal((await changes.trial.list())[0].hunks.length, 2);
  });

  it('leaves alone what was saved, what was rejected, and the other files of the decision', async () => {
    const { project, changes, workspace, ids, pending, draftOf } = await withUnsavedText(
      editRows(5),
      write('a.txt', 'a\n'),
    );
    await changes.accept([ids[0]]);
    workspace.save();
    workspace.type('more\n');
    await changes.reject([ids[1]]);
    await changes.accept();
    workspace.discard();
    assert.deepEqual([await pending(), await draftOf('f.txt')], [['modified f.txt'], `typed\n${changed(3, 7)}`]);
    assert.deepEqual([project.read('a.txt'), changes.undoable()], ['a\n', { decision: 'accept', paths: ['a.txt'] }]);
  });

  it("keeps the model's later work on the same lines", async () => {
    const project = new Project({ 'f.txt': rows(9) });
    const workspace = new EditedWorkspace(project);
    const script = [editRows(3, 7), say('Edited.'), edit('f.txt', 'new 3', 'newer 3')];
    const { session, changes, draftOf } = await afterRun({ project, workspace, script });
    workspace.type('typed\n');
    await changes.accept();
    await session.run('Once more.', { mode: 'quick' });
    workspace.discard();
    const [{ hunks }] = await changes.list();
    assert.equal(await draftOf('f.txt'), changed(3, 7).replace('new 3', 'newer 3'));
    assert.deepEqual(
      hunks.map(({ conflict }) => conflict),
      [undefined, undefined],
    );
  });

  it('is in conflict if it changed a line that was only in the discarded text', async () => {
    const project = new Project({ 'f.txt': rows(9) });
    const workspace = new EditedWorkspace(project);
    workspace.type('my ');
    const { changes, draftOf } = await afterRun({ project, workspace, script: [edit('f.txt', 'my row', 'my new')] });
    await changes.accept();
    workspace.discard();
    const [{ hunks }] = await changes.list();
    assert.deepEqual([hunks[0].conflict, await draftOf('f.txt')], [true, `my ${changed(1)}`]);
  });

  it('is undone if the file changed on disk before the text was discarded', async () => {
    const { project, changes, workspace, pending, draftOf } = await withUnsavedText();
    await changes.accept();
    project.write('f.txt', `${rows(9)}pulled\n`);
    workspace.discard();
    assert.deepEqual([await pending(), await draftOf('f.txt')], [['modified f.txt'], `${changed(3, 7)}pulled\n`]);
  });

  it('stands once the text is saved, whatever becomes of the file later', async () => {
    const { project, session, changes, workspace, pending } = await withUnsavedText();
    await changes.accept();
    workspace.save();
    assert.deepEqual(await pending(), []);
    await session.dispose();
    project.git('checkout', '--', 'f.txt');
    assert.deepEqual(await (await openSession({ project, workspace, runId: session.runId })).pending(), []);
  });

  it('is followed across a restart that brings the text back', async () => {
    const { project, session, changes, workspace } = await withUnsavedText();
    await changes.accept();
    await session.dispose();
    const { pending, draftOf } = await openSession({ project, workspace, runId: session.runId });
    assert.deepEqual(await pending(), []);
    workspace.discard();
    assert.deepEqual([await pending(), await draftOf('f.txt')], [['modified f.txt'], changed(3, 7)]);
  });
});

describe('taking back a tried hunk that the user has edited', () => {
  it('restores the file, and leaves the edited lines pending until that is undone', async () => {
    const { project, changes, pending, draftOf } = await afterRun({
      files: { 'f.txt': rows(9) },
      script: [editRows(3, 7)],
    });
    await changes.tryOut();
    const edited = changed(3, 7).replace('new 3', 'new 3, and mine');
    project.write('f.txt', edited);
    await changes.trial.takeBack(undefined, { overwrite: true });
    assert.deepEqual(
      [project.read('f.txt'), await draftOf('f.txt')],
      [rows(9), rows(9).replace('row 3', 'new 3, and mine')],
    );
    await changes.undo();
    assert.deepEqual([project.read('f.txt'), await pending()], [edited, []]);
  });

  it('leaves an edited new file pending', async () => {
    const { project, changes, draftOf } = await afterRun({ script: [write('new.txt', 'text\n')] });
    await changes.tryOut();
    project.write('new.txt', 'text\nmine\n');
    await changes.trial.takeBack(undefined, { overwrite: true });
    assert.deepEqual([project.has('new.txt'), await draftOf('new.txt')], [false, 'text\nmine\n']);
  });
});
