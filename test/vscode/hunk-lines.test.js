import assert from 'node:assert/strict';
import { nearest, toEditorLines } from '../../src/vscode/review/hunk-lines.js';

describe("a hunk's lines in the editor", () => {
  it('count a lone carriage return as a line end', () => {
    assert.deepEqual(toEditorLines('a\rb\r\nc\rd\ne')({ start: 1, end: 2 }), { start: 2, end: 4 });
  });

  it('decide which hunk is at the cursor', () => {
    const hunks = [
      [2, 5],
      [9, 9],
      [20, 21],
    ].map(([start, end]) => ({ lines: { start, end } }));
    assert.deepEqual(
      [0, 4, 6, 9, 13, 99].map((line) => hunks.indexOf(nearest(hunks, line))),
      [0, 0, 0, 1, 1, 2],
    );
  });
});
