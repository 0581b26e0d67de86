import assert from 'node:assert/strict';
import { chipNames } from '../../src/webview/composer/chip-names.js';

const namesOf = (...labels) =>
  chipNames(labels.map((label) => ({ label }))).map(({ name, folder }) => `${name} ${folder}`.trim());

describe('the names of chips', () => {
  it('have no folder unless two files share a name', () => {
    assert.deepEqual(namesOf('src/a.js', 'src/a.js:3', 'src/lib/'), ['a.js', 'a.js:3', 'lib/']);
  });

  it('have the folders that tell them apart', () => {
    assert.deepEqual(namesOf('packages/api/src/index.js', 'packages/web/src/index.js:3'), [
      'index.js …/api/src',
      'index.js:3 …/web/src',
    ]);
  });

  it('differ where no folder is one file’s own', () => {
    assert.deepEqual(namesOf('index.js', 'a/b/index.js', 'b/a/index.js'), [
      'index.js .',
      'index.js …/b',
      'index.js …/a',
    ]);
  });
});
