import assert from 'node:assert/strict';
import { withUnsavedCells } from '../../../src/draft/notebooks/unsaved-cells.js';
import { notebook } from '../../support/notebook.js';

const withOpen = (text, sources) => {
  const open = sources.map((source) => ({ type: 'code', source, id: `cell-${source.split(/\W/)[0]}` }));
  return String(withUnsavedCells({ type: 'file', bytes: Buffer.from(text) }, open).bytes);
};

describe("a notebook's unsaved cells", () => {
  it('read as the file that saving them gives', () => {
    const sources = ['new = "é"', 'a = 1', 'b = 1\nprint(b)'];
    for (const eol of ['\n', '\r\n'])
      assert.equal(
        withOpen(notebook(['a = 1', 'b = 1', 'c = 1']).replaceAll('\n', eol), sources),
        notebook(sources).replaceAll('\n', eol),
      );
  });

  it('leave alone what is no notebook', () => {
    assert.equal(withOpen('{', ['a']), '{');
  });
});
