import assert from 'node:assert/strict';
import { piecesOf, referenceIn } from '../../src/webview/transcript/references.js';

describe('a reference to a file', () => {
  for (const [text, path, line] of [
    ['See src/a.ts.', 'src/a.ts', undefined],
    ['at f (file:///p/a.test.js:12:3)', '/p/a.test.js', 12],
    ['File "app/m.py", line 7, in f', 'app/m.py', 7],
    ['src/a.ts(4,9): error', 'src/a.ts', 4],
    ['见src/a.go:10-20的代码', 'src/a.go', 10],
    ['C:\\p\\a.cs:5', 'C:\\p\\a.cs', 5],
  ]) {
    it(`is found in ${text}`, () => {
      const pieces = piecesOf(text);
      assert.deepEqual(
        [pieces.flatMap(({ reference }) => reference ?? []), pieces.map((piece) => piece.text).join('')],
        [[{ path, line }], text],
      );
    });
  }

  it('may be any name where it stands alone, but no address', () => {
    assert.deepEqual(referenceIn('文档/a b.md#L3-L4'), { path: '文档/a b.md', line: 3 });
    assert.deepEqual(['command:tiller.stop', 'javascript:alert(1)'].map(referenceIn), [undefined, undefined]);
  });
});
