import assert from 'node:assert/strict';
import { call, edit, read, shell, write } from '../../support/script.js';
import { Project } from '../../support/project.js';
import { openSession } from '../../support/session.js';

const FILES = { 'frontend/src/app.js': 'app\n', 'backend/src/server.js': 'server\n' };
const NEEDS_A_CHAT = /another folder of the user's window.*only frontend.*a chat for backend/;

/** Runs a script in the first of a window's folders, which are given as paths by their names. */
async function inWindow(script, { files = FILES, folders = { frontend: 'frontend', backend: 'backend' } } = {}) {
  const project = new Project(files);
  const listed = Object.entries(folders).map(([name, folder]) => ({ name, path: project.at(folder) }));
  const steps = typeof script === 'function' ? script(project) : script;
  const opened = await openSession({ project, script: steps, cwd: listed[0].path, windowFolders: () => listed });
  await opened.session.run('Do the task.', { mode: 'quick' });
  return opened;
}

describe('a session in one of several folders', () => {
  it('tells the model which folder it can change', async () => {
    const { model } = await inWindow([]);
    assert.match(model.heard().join(), /You work in frontend[^]*- backend, at \.\.\/backend/);
  });

  for (const [manner, step] of Object.entries({
    'written with its name first': () => write('backend/src/server.js', 'new\n'),
    'edited with its name first': () => edit('backend/src/server.js', 'server', 'new'),
    'new, with its name first': () => write('./Backend/src/routes.js', 'new\n'),
    'reached through ..': () => write('../backend/src/server.js', 'new\n'),
    absolute: (project) => write(project.at('backend/src/new/routes.js'), 'new\n'),
    'edited without its name': () => edit('src/server.js', 'server', 'new'),
    'read without its name': () => read('src/server.js'),
    listed: () => call('list', { path: 'backend' }),
  }))
    it(`refuses a path of another folder that is ${manner}, and leads nowhere else`, async () => {
      const { model, pending } = await inWindow((project) => [step(project)]);
      assert.match(model.results()[0], NEEDS_A_CHAT);
      assert.doesNotMatch(model.results()[0], /Use write|Call again/);
      assert.deepEqual(await pending(), []);
    });

  it('knows a folder by the name that the window shows, by its own, and by the way to it', async () => {
    const { model, pending } = await inWindow(
      ['Server/a.js', 'api/a.js', 'services/api/a.js'].map((path) => write(path, 'new\n')),
      { files: { 'apps/web/a': '', 'services/api/a': '' }, folders: { Web: 'apps/web', Server: 'services/api' } },
    );
    for (const result of model.results()) assert.match(result, /is in Server/);
    assert.deepEqual(await pending(), []);
  });

  it("undoes what a command puts under another folder's name, and keeps the rest", async () => {
    const { model, pending } = await inWindow([
      shell('mkdir -p backend/src && echo new > backend/src/server.js && echo new > src/new.js'),
      shell('mkdir -p backend && mv src/app.js backend/app.js'),
      shell('ls src backend/src/server.js'),
    ]);
    const [made, , listed] = model.results();
    assert.match(made, /folder of the user's window.*backend\/src\/server.js/);
    assert.match(listed, /No such file[^]*app.js/);
    assert.deepEqual(await pending(), ['added src/new.js']);
  });

  it('works in a real subfolder of the same name', async () => {
    const { model, pending } = await inWindow(
      [
        edit('backend/client.js', 'client', 'new'),
        write('backend/deep/new.js', 'new\n'),
        shell('echo new > backend/made.js'),
        write('backend/src/server.js', 'new\n'),
      ],
      { files: { ...FILES, 'frontend/backend/client.js': 'client\n' } },
    );
    assert.match(model.results()[3], NEEDS_A_CHAT);
    assert.deepEqual(await pending(), [
      'modified backend/client.js',
      'added backend/deep/new.js',
      'added backend/made.js',
    ]);
  });

  it("corrects a path that starts with its own folder's name, and lets a package of that name begin", async () => {
    const { model, pending } = await inWindow([
      write('frontend/src/app.js', 'new\n'),
      write('frontend/__init__.py', '\n'),
    ]);
    assert.match(model.results()[0], /write src\/app.js for frontend\/src\/app.js/);
    assert.deepEqual(await pending(), ['added frontend/__init__.py']);
  });

  it('changes a folder of the window that lies inside its own, by the whole path', async () => {
    const { model, pending } = await inWindow([write('api/a.js', 'new\n'), write('packages/api/a.js', 'new\n')], {
      files: { 'repo/packages/api/a.js': '' },
      folders: { repo: 'repo', api: 'repo/packages/api' },
    });
    assert.match(model.results()[0], /write packages\/api\/a.js for api\/a.js/);
    assert.deepEqual(await pending(), ['modified packages/api/a.js']);
  });

  it('says and refuses nothing in a window of one folder', async () => {
    const { model, pending } = await inWindow([write('frontend/src/app.js', 'new\n')], {
      folders: { frontend: 'frontend' },
    });
    assert.doesNotMatch(model.heard().join(), /several folders/);
    assert.deepEqual(await pending(), ['added frontend/src/app.js']);
  });
});
