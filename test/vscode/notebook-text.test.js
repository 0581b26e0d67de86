import assert from 'node:assert/strict';
import { hasCellsOf, withNotebookEdits } from '../../src/vscode/review/documents/notebook-text.js';

/** In a spelling that the editor does not use. */
const terse = (...sources) =>
  `{"nbformat": 4, "cells": [\n  ${sources.map((source) => `{"source": ${JSON.stringify(source)}, "cell_type": "code"}`).join(',\n  ')}\n], "metadata": {"b": 1, "a": 2}}\n`;

const savedCell = (source) => ({
  cell_type: 'code',
  execution_count: null,
  metadata: {},
  outputs: [],
  source: source.split(/(?<=\n)/),
});
const saved = (sources, metadata = { a: 2, b: 1 }) =>
  JSON.stringify({ cells: sources.map(savedCell), metadata, nbformat: 4 });

describe("the edits in a notebook's diff", () => {
  const base = terse('a = 1', 'b = 1\nb', 'c = 1');
  const loaded = terse('a = 2', 'b = 2\nb', 'c = 1');
  const after = (...args) => withNotebookEdits({ loaded, base, saved: saved(...args) });

  it('change no byte if the user changed nothing', () => {
    assert.equal(after(['a = 2', 'b = 2\nb', 'c = 1']), loaded);
  });

  it("give a reverted cell the bytes of the user's file", () => {
    assert.equal(after(['a = 2', 'b = 1\nb', 'c = 1']), terse('a = 2', 'b = 1\nb', 'c = 1'));
  });

  it('respell only the cell that was edited, and drop one that was removed', () => {
    const edited = JSON.stringify(savedCell('a = 3'));
    assert.equal(after(['a = 3', 'c = 1']), terse('A', 'c = 1').replace(/\{"source": "A".*?\}/, edited));
  });

  it('leave outputs as they were spelled, unless the user reverted or cleared them', () => {
    const withOutputs = (...outputs) => JSON.stringify({ cells: [{ ...savedCell('x'), outputs }] });
    const [image, stream] = [(png) => ({ data: { 'image/png': png } }), (text) => ({ name: 'stdout', text })];
    const [old, drawn] = [withOutputs(image('AAAA\n')), withOutputs(image('BBBB\n'))];
    const streams = withOutputs(stream('1\n'), stream('2\n'));
    const results = [
      { base: streams, loaded: streams, saved: withOutputs(stream('1\n2\n')) },
      { base: old, loaded: drawn, saved: withOutputs(image('BBBB')) },
      { base: old, loaded: drawn, saved: withOutputs(image('AAAA')) },
      { base: old, loaded: old, saved: withOutputs() },
    ].map(withNotebookEdits);
    assert.deepEqual(results, [streams, drawn, old, withOutputs()]);
  });

  it('keep outputs that the user reverted beside a source that they did not', () => {
    const notebook = (source, text) =>
      JSON.stringify({ cells: [{ ...savedCell(source), outputs: [{ name: 'stdout', text }] }] });
    const edited = notebook('new', 'mine');
    assert.equal(
      withNotebookEdits({ base: notebook('old', 'mine'), loaded: notebook('new', 'drafted'), saved: edited }),
      edited,
    );
  });

  it("take a change of the notebook's metadata", () => {
    assert.deepEqual(JSON.parse(after(['a = 2'], { a: 3 })).metadata, { a: 3 });
  });

  it('know which text the editor has loaded', () => {
    const cells = ['a = 2', 'b = 2\r\nb', 'c = 1'].map((text) => ({ document: { getText: () => text } }));
    assert.deepEqual([hasCellsOf(loaded, cells), hasCellsOf(base, cells)], [true, false]);
  });
});
