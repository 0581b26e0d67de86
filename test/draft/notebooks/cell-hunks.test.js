import assert from 'node:assert/strict';
import fc from 'fast-check';
import { changeBetween } from '../../../src/draft/changes/file-change.js';
import { rebase } from '../../../src/draft/changes/rebase.js';
import { cellView } from '../../../src/draft/notebooks/cell-hunks.js';
import { sourceTest } from '../../../src/protocol/events/changes.js';
import { notebook } from '../../support/notebook.js';

const file = (text) => ({ type: 'file', bytes: Buffer.from(text) });
const between = (base, draft) => changeBetween('n.ipynb', file(base), file(draft));
const decide = (change, how, index) => cellView(change).decide(how, new Set([cellView(change).hunks[index].id]));
const sources = ({ bytes }) =>
  JSON.parse(String(bytes).replace('\ufeff', '')).cells.map(({ source }) => source.join(''));

describe("a notebook's change", () => {
  const base = notebook(['a = 1', 'b = 1\nkeep\nprint(b)', 'gone', 'c = "é"']);
  const draft = notebook(['import os', 'a = 1', 'b = 2\nkeep\nprint(b + 1)', 'c = "é"', 'last']);

  it('has a hunk for each cell, shown as its source', () => {
    const { hunks, draft: shown } = cellView(between(base, draft));
    const lines = String(shown.bytes).slice(1).split('\n');
    assert.deepEqual(
      hunks.map(({ cell, draft: { start, end } }) => [cell, lines.slice(start, end).join('|')]),
      [
        [1, '# %%|import os|'],
        [3, '# %%|b = 2|keep|print(b + 1)|'],
        [4, ''],
        [5, '# %%|last|'],
      ],
    );
  });

  it('writes an accepted cell as Jupyter would, and no other byte', () => {
    assert.equal(
      String(decide(between(base, draft), 'accept', 3).base.bytes),
      notebook(['a = 1', 'b = 1\nkeep\nprint(b)', 'gone', 'c = "é"', 'last']),
    );
  });

  it('keeps mixed line ends between cells', () => {
    const mixed = (sources) => notebook(sources).replace('  },\n', '  },\r\n');
    const change = between(mixed(['a = 1', 'b = 1', 'c = 1']), mixed(['a = 2', 'b = 1', 'c = 2']));
    assert.deepEqual(
      [cellView(change).hunks.length, String(decide(change, 'accept', 1).base.bytes)],
      [2, mixed(['a = 1', 'b = 1', 'c = 2'])],
    );
  });

  it('shows a change of outputs, and of anything but the cells', () => {
    const ran = JSON.parse(notebook(['a']));
    ran.cells[0].outputs = [{ output_type: 'display_data', data: { 'text/plain': ['Figure'], 'image/png': 'AAAA' } }];
    ran.metadata.kernelspec = { name: 'other' };
    const { hunks, draft: shown } = cellView(between(notebook(['a']), JSON.stringify(ran)));
    assert.deepEqual(
      hunks.map(({ scope }) => scope),
      ['cell', 'notebook'],
    );
    assert.match(String(shown.bytes), /# output: Figure\n# output: \(image\/png \w{8}\)[^]*"other"/);
  });

  it('is in conflict only in the cell that the user changed too', () => {
    const change = rebase(
      between(notebook(['a = 1', 'b = 1']), notebook(['a = 2', 'b = 2'])),
      file(notebook(['a = 1', 'b = 3'])),
    );
    const conflicts = (one) => cellView(one).hunks.map(({ conflict }) => conflict);
    assert.deepEqual([conflicts(change), conflicts(decide(change, 'accept', 0))], [[undefined, true], [true]]);
    assert.deepEqual(sources(decide(change, 'reject', 1).draft), ['a = 2', 'b = 3']);
  });

  it('passes on what is known of a stored hunk to the cells that are left of it', () => {
    const change = between(notebook(['a']), notebook(['a', 'x', 'y', 'z']));
    const { hunks } = cellView(decide(change, 'accept', 0));
    assert.deepEqual(
      hunks.map(({ id }) => sourceTest([id])(change.hunks[0].id)),
      [true, true],
    );
  });

  it('is left to lines if a side is no notebook', () => {
    for (const text of ['', '{', '[]', '{"cells":[1]}']) assert.equal(cellView(between(base, text)), undefined);
  });

  it('stays a notebook through any decisions, and ends as the draft if all are accepts', () => {
    const layout = fc.constantFrom(
      (text) => text,
      (text) => text.replaceAll('\n', '\r\n'),
      (text) => `\ufeff${JSON.stringify(JSON.parse(text))}`,
    );
    const side = fc
      .tuple(fc.array(fc.constantFrom('a', 'a b', 'é\nb', 'c', ''), { maxLength: 5 }), layout)
      .map(([cells, lay]) => lay(notebook(cells)));
    const choices = fc.infiniteStream(fc.tuple(fc.nat(), fc.boolean()));
    const property = fc.property(
      side,
      side,
      choices,
      fc.constantFrom('accept', 'reject', 'any'),
      (from, to, stream, mode) => {
        let change = between(from, to);
        for (let left = 30; change.hunks.length > 0; left--) {
          assert.ok(left > 0, 'The hunks never end.');
          const [pick, isAccepted] = stream.next().value;
          const { hunks } = cellView(change);
          assert.equal(new Set(hunks.map(({ id }) => id)).size, hunks.length);
          const how = mode === 'any' ? ['reject', 'accept'][Number(isAccepted)] : mode;
          const kept = how === 'accept' ? 'draft' : 'base';
          const after = decide(change, how, pick % hunks.length);
          assert.deepEqual(after[kept].bytes, change[kept].bytes);
          change = after;
        }
        sources(change.base);
        if (mode !== 'any') assert.equal(String(change.base.bytes), mode === 'accept' ? to : from);
      },
    );
    fc.assert(property, { seed: 1859, numRuns: 400 });
  });
});
