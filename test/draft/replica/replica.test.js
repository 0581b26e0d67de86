import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Project } from '../../support/project.js';
import { edit, eventually, read, say, shell, write } from '../../support/script.js';
import { afterRun, openSession } from '../../support/session.js';

for (const isolation of ['auto', 'off']) {
  const security = { isolation };

  describe(`a replica, with isolation ${isolation}`, () => {
    it('holds the draft and the ignored files', async () => {
      const files = { '.gitignore': '.env\n', '.env': 'KEY\n', a: 'old\n' };
      const { model } = await afterRun({ security, files, script: [edit('a', 'old', 'new'), shell('cat a .env')] });
      assert.equal(model.results()[1], 'new\nKEY\n[exit code 0]');
    });

    it('stages what a command adds, changes and deletes, however it ends', async () => {
      const { pending, project, before } = await afterRun({
        security,
        files: { a: '', b: '', c: '', same: 'x' },
        script: [shell('echo 1 > a; rm b; chmod +x c; touch d same; sleep 300', { timeout: 1 })],
      });
      assert.deepEqual(await pending(), ['modified a', 'deleted b', 'modified c', 'added d']);
      assert.deepEqual(project.snapshot(), before);
    });

    it("keeps a session's builds out of review, in sight of its tools, and from the next session", async () => {
      const first = await afterRun({
        security,
        files: { '.gitignore': 'out/\n' },
        script: [shell('mkdir out; echo built > out/x; echo "" > .gitignore'), read('out/x'), shell('cat out/x')],
      });
      assert.deepEqual(await first.pending(), ['modified .gitignore']);
      for (const result of first.model.results().slice(1)) assert.match(result, /^(1\t)?built/);
      await first.session.dispose();
      const second = await afterRun({ security, project: first.project, script: [shell('ls -A')] });
      assert.equal(second.model.results()[0], '.gitignore\n[exit code 0]');
    });

    it('follows a reject and the edits that the user makes between commands', async () => {
      const { session, changes, project, model } = await afterRun({
        security,
        files: { a: 'a\n', b: 'b\n' },
        script: [shell('echo agent > a; touch extra'), say('Done.'), shell('cat *')],
      });
      await changes.reject();
      project.write('b', 'mine\n');
      await session.run('Look.', { mode: 'quick' });
      assert.equal(model.results()[1], 'a\nmine\n[exit code 0]');
    });

    it('does not revert what the user types during a command', async () => {
      const project = new Project({ f: 'one\n\ntwo\n' });
      const go = `${project.shared}/go`;
      const script = [shell(`echo waiting; until [ -e '${go}' ]; do sleep 0.02; done; echo three >> f`)];
      const { session, eventsOf, draftOf } = await openSession({ security, project, script });
      const running = session.run('Go.', { mode: 'quick' });
      await eventually(() => eventsOf('output').length > 0);
      project.write('f', 'mine\n\ntwo\n');
      fs.writeFileSync(go, '');
      await running;
      assert.equal(await draftOf('f'), 'mine\n\ntwo\nthree\n');
    });

    it("has the user's history and index, and never writes to their .git", async () => {
      const project = new Project({ a: 'a\n' }, { git: true });
      project.write('a', 'uncommitted\n');
      const script = [
        shell('git log --format=%s; git status -s; git remote'),
        shell('git checkout -- a; git branch other; git gc -q'),
      ];
      const { model, before, draftOf } = await afterRun({ security, project, script });
      assert.equal(model.results()[0], 'Begin\n M a\n[exit code 0]');
      assert.deepEqual(project.snapshot(), before);
      assert.equal(await draftOf('a'), 'a\n');
    });

    it('re-points an absolute link, so that it does not lead to the real files', async () => {
      const project = new Project({ 'lib/v': 'old\n' });
      project.write('node_modules/lib', { link: project.at('lib') });
      const { before, draftOf } = await afterRun({
        security,
        project,
        script: [shell('echo new > node_modules/lib/v')],
      });
      assert.deepEqual([project.snapshot(), await draftOf('lib/v')], [before, 'new\n']);
    });

    it("shows the workspace's path in output", async () => {
      const { model, project } = await afterRun({ security, script: [shell('pwd')] });
      assert.equal(model.results()[0], `${project.cwd}\n[exit code 0]`);
    });

    it('moves the time of a changed file on by a whole second', async () => {
      const time = shell(`node -p "Math.floor(fs.statSync('a').mtimeMs / 1000)"`);
      const { model } = await afterRun({ security, script: [write('a', '1'), time, write('a', '2'), time] });
      const [, first, , second] = model.results().map((result) => Number.parseInt(result));
      assert.ok(second > first, `${second} is not after ${first}`);
    });

    it('is not shared by two sessions at once', async () => {
      const first = await afterRun({
        security,
        script: [shell('mkdir node_modules; touch node_modules/first'), say('Done.'), shell('ls node_modules')],
      });
      const second = await afterRun({ security, project: first.project, script: [shell('ls -A')] });
      await first.session.run('Look.', { mode: 'quick' });
      assert.deepEqual(
        [second.model.results()[0], first.model.results()[1]],
        ['[exit code 0]', 'first\n[exit code 0]'],
      );
    });
  });
}

if (process.platform === 'linux') {
  describe('a replica under bubblewrap', () => {
    it("catches a write to the workspace's absolute path", async () => {
      const project = new Project();
      const { pending } = await afterRun({ project, script: [shell(`touch '${project.at('a')}'`)] });
      assert.deepEqual([await pending(), project.has('a')], [['added a'], false]);
    });
  });
}
