import assert from 'node:assert/strict';
import { changeBetween } from '../../../src/draft/changes/file-change.js';
import { alikeGroups } from '../../../src/draft/review/alike-hunks.js';

const version = (text) => ({ type: 'file', bytes: Buffer.from(`top\n${text}end\n`) });
const filesOf = (pairs) => pairs.map(([from, to], index) => changeBetween(`${index}`, version(from), version(to)));
const outline = (files, standsAlone = () => false) =>
  alikeGroups(files, standsAlone).map(({ label, members }) => `${label}: ${members.map(({ file }) => file.path)}`);
const renamed = (line) => [`${line}\n`, `${line.replaceAll('getUser', 'fetchUser')}\n`];
const RENAMES = ["import { getUser } from './a';", 'getUser(getUser(1));', '  // getUser\n  await getUser();'].map(
  renamed,
);

describe('alike hunks', () => {
  it('are those that swap the same name, wherever it stands', () => {
    assert.deepEqual(outline(filesOf(RENAMES)), ['getUser → fetchUser: 0,1,2']);
  });

  for (const [what, to] of Object.entries({
    'another argument': 'fetchUser(other);\n',
    'a negation': '!fetchUser(id);\n',
    'one more line': 'fetchUser(id);\nsave();\n',
    'another indentation': '  fetchUser(id);\n',
    'another name': 'fetchUsers(id);\n',
  })) {
    it(`leave out a hunk with ${what}`, () => {
      assert.deepEqual(outline(filesOf([...RENAMES, ['getUser(id);\n', to]])), ['getUser → fetchUser: 0,1,2']);
    });
  }

  it('leave out a hunk with a warning or a conflict', () => {
    const files = filesOf([...RENAMES, ...RENAMES]);
    files[0].hunks[0].conflict = true;
    assert.deepEqual(
      outline(files, (hunk) => hunk === files[4].hunks[0]),
      ['getUser → fetchUser: 1,2,3,5'],
    );
  });

  it('swap a value only where it is that of the same name', () => {
    const flip = (name) => [`${name}: true\n`, `${name}: false\n`];
    assert.deepEqual(outline(filesOf(['debug', 'secure', 'debug', 'debug'].map(flip))), ['true → false: 0,2,3']);
  });

  it('add or remove exactly the same lines', () => {
    const added = ['use a;\n', 'use a;\n', 'use b;\n', 'use a;\n'].map((line) => ['', line]);
    assert.deepEqual(outline(filesOf([...added, ['use a;\n', '']])), ['+ use a;: 0,1,3']);
  });

  it('move files in the same way', () => {
    const move = (from, path) => ({ from, path, hunks: [{ scope: 'move' }] });
    const moves = ['a', 'b', 'c'].map((name) => move(`old/${name}`, `new/${name}`));
    assert.deepEqual(outline([...moves, move('old/d', 'new/e')]), ['old → new: new/a,new/b,new/c']);
  });
});
