import assert from 'node:assert/strict';
import { WindowFolders } from '../../src/draft/files/window-folders.js';
import { mentionedFolders, latestRequest } from '../../src/vscode/chat/folder-offers.js';
import { Project } from '../support/project.js';

const message = (text, more) => ({ kind: 'message', as: 'task', text, ...more });

function offered(items, files = {}) {
  const project = new Project({ 'web/a': '', 'backend/a': '', 'c++/a': '', ...files });
  const listed = ['web', 'backend', 'c++'].map((name) => ({ name, path: project.at(name) }));
  const folders = new WindowFolders(project.at('web'), () => listed);
  return mentionedFolders(latestRequest(items).items, folders).map(({ name }) => name);
}

describe('a chat for another folder', () => {
  it('is offered for a folder that is attached from, or that the user or the model names', () => {
    assert.deepEqual(offered([message('This.', { attached: [{ label: '../backend/a:1-2' }] })]), ['backend']);
    assert.deepEqual(offered([message('Also in the Backend, and in c++.')]), ['backend', 'c++']);
    assert.deepEqual(offered([message('This.'), { kind: 'tool', subject: 'backend/a' }]), ['backend']);
    assert.deepEqual(offered([message('This.'), { kind: 'reply', text: 'That needs a chat for backend.' }]), [
      'backend',
    ]);
  });

  it('stays on offer through a steer, and goes with the next task', () => {
    assert.deepEqual(offered([message('In backend.'), message('Quickly.', { as: 'steer' })]), ['backend']);
    assert.deepEqual(offered([message('In backend.'), message('Next.')]), []);
  });

  it('is not offered for a longer word, or for a subfolder of the same name', () => {
    assert.deepEqual(offered([message('List the backends.')]), []);
    assert.deepEqual(offered([message('Change backend/a.')], { 'web/backend/a': '' }), []);
  });
});
