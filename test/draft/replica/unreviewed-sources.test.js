import assert from 'node:assert/strict';
import { Project } from '../../support/project.js';
import { edit, shell } from '../../support/script.js';
import { afterRun } from '../../support/session.js';

for (const isolation of ['auto', 'off']) {
  const security = { isolation };

  describe(`a command's change that cannot be staged, with isolation ${isolation}`, () => {
    it('in an ignored repository is undone and said to be, while its builds stay and edit works', async () => {
      const files = {
        'repos/svc/.gitignore': 'dist\n',
        'repos/svc/a': 'old\n',
        'repos/svc/b': 'b\n',
        'repos/svc/same': 'x\n',
      };
      const project = new Project({ '.gitignore': '/repos/\n', ...files }, { git: true });
      project.git('-C', 'repos/svc', 'init');
      const script = [
        shell('cd repos/svc; echo new > a; rm b; touch c same; mkdir dist; echo built > dist/out'),
        shell('cd repos/svc; cat a b dist/out; ls'),
        edit('repos/svc/a', 'old', 'edited'),
        shell('echo more >> repos/svc/a'),
      ];
      const { model, eventsOf, pending, draftOf } = await afterRun({ security, project, script });
      assert.match(model.results()[0], /Use edit or write.*dropped: repos\/svc\/a, repos\/svc\/b, repos\/svc\/c\]$/);
      assert.equal(eventsOf('tool-result')[0].display.output, model.results()[0]);
      assert.equal(model.results()[1], 'old\nb\nbuilt\na\nb\ndist\nsame\n[exit code 0]');
      assert.deepEqual([await pending(), await draftOf('repos/svc/a')], [['modified repos/svc/a'], 'edited\nmore\n']);
    });

    it('beside a workspace that is a subfolder is undone and said to be, while builds stay', async () => {
      const project = new Project(
        { '.gitignore': 'dist\n', 'lib/a': 'old\n', 'lib/b': 'b\n', 'app/f': 'f\n' },
        { git: true },
      );
      const script = [
        shell('echo g >> f; cd ../lib; echo new > a; rm b; mkdir dist new; touch new/c; echo built > dist/out'),
        shell('cd ../lib; cat a b dist/out; ls'),
      ];
      const { model, eventsOf, pending } = await afterRun({ security, project, cwd: project.at('app'), script });
      assert.match(
        model.results()[0],
        /outside the workspace.*dropped: \.\.\/lib\/a, \.\.\/lib\/b, \.\.\/lib\/new\/c\]$/,
      );
      assert.equal(eventsOf('tool-result')[0].display.output, model.results()[0]);
      assert.deepEqual(
        [model.results()[1], await pending()],
        ['old\nb\nbuilt\na\nb\ndist\n[exit code 0]', ['modified f']],
      );
    });

    for (const folder of ['lib', 'dist']) {
      it(`is no deletion if it moves a file out of the workspace, to ${folder}`, async () => {
        const project = new Project({ '.gitignore': 'dist\n', [`${folder}/a`]: '', 'app/f': 'f\n' }, { git: true });
        const script = [shell(`mv f ../${folder}/`), shell(`cat f; ls ../${folder}`)];
        const { model, pending } = await afterRun({ security, project, cwd: project.at('app'), script });
        assert.deepEqual([model.results()[1], await pending()], ['f\na\n[exit code 0]', []]);
      });
    }

    it("to a file of the user's in an ignored folder is said to be lost", async () => {
      const files = { '.gitignore': 'deploy\ndist\n', 'deploy/hosts': 'a\n', 'dist/out': 'a\n' };
      const { model } = await afterRun({
        security,
        files,
        script: [shell('echo b | tee deploy/hosts deploy/new dist/out')],
      });
      assert.match(model.results()[0], /will not get these changes.*: deploy\/hosts\]$/);
    });
  });
}
