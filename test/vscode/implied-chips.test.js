import assert from 'node:assert/strict';
import { ImpliedChips } from '../../src/vscode/input/implied-chips.js';

const selection = { id: 'selected', kind: 'lines', label: 'a.js:2', uri: 'a.js', origin: 'editor' };
const openFile = { id: 'open', kind: 'open-file', label: 'a.js', uri: 'a.js', origin: 'editor' };
const errors = { id: 'errors', kind: 'problems', label: '1 error', origin: 'editor' };
const typed = { id: '@a.js', mention: '@a.js', kind: 'file', label: 'a.js', uri: 'a.js' };

function boxWith(fromEditor, chips = []) {
  const implied = new ImpliedChips();
  implied.setFromEditor(fromEditor);
  implied.setTyped({ chips, unknown: [] });
  const shown = (added = [], text = '@a.js', chat = 'one') => implied.with(added, text, chat).chips.map(({ id }) => id);
  return { implied, shown };
}

describe('the chips that follow from the text and the editor', () => {
  it('do not repeat what the user has added, nor take its place when it is removed', () => {
    const { implied, shown } = boxWith([selection, errors]);
    const added = [
      { ...selection, id: 'picked', origin: undefined },
      { id: 'all', kind: 'problems', label: 'Problems' },
    ];
    assert.deepEqual(shown(added), ['picked', 'all']);
    for (const chip of added) implied.remove(chip, 'one');
    assert.deepEqual(shown(), []);
  });

  it("have a file's text in the place of its name, and beside its selection", () => {
    assert.deepEqual(boxWith([openFile], [typed]).shown(), ['@a.js']);
    assert.deepEqual(boxWith([selection], [typed]).shown(), ['@a.js', 'selected']);
  });

  it('stay removed in their chat until the editor has shown something else', () => {
    const { implied, shown } = boxWith([selection, errors]);
    implied.remove(selection, 'one');
    implied.afterTyping('More', 'one');
    implied.setFromEditor([selection]);
    assert.deepEqual([shown(), shown([], '', 'two')], [[], ['selected']]);
    for (const chips of [[openFile], [selection]]) implied.setFromEditor(chips);
    assert.deepEqual(shown(), ['selected']);
  });

  it('stay removed until their mention is typed anew', () => {
    const { implied, shown } = boxWith([], [typed]);
    implied.remove(typed, 'one');
    implied.afterTyping('See @a.js, please', 'one');
    assert.deepEqual(shown(), []);
    implied.afterTyping('See @a.j', 'one');
    assert.deepEqual([shown([], 'See @a.j'), shown()], [[], ['@a.js']]);
  });

  it('tell a selection that was removed from one that was sent', () => {
    const { implied } = boxWith([selection]);
    implied.markSent([selection], 'one');
    implied.remove(selection, 'two');
    assert.deepEqual([implied.isSelectionRemoved('one'), implied.isSelectionRemoved('two')], [false, true]);
  });

  it('stay removed while the text has their command', () => {
    const diff = { id: '/review', mention: '/review', kind: 'diff', label: 'Git diff' };
    const { implied, shown } = boxWith([], [diff]);
    implied.remove(diff, 'one');
    implied.afterTyping('/review this', 'one');
    assert.deepEqual(shown([], '/review this'), []);
    implied.afterTyping('', 'one');
    assert.deepEqual(shown([], '/review'), ['/review']);
  });

  it('have nothing of the editor while a question waits for words, and forget no removal over it', () => {
    const { implied, shown } = boxWith([selection, errors]);
    implied.remove(errors, 'one');
    implied.isAnswering = true;
    assert.deepEqual([shown(), implied.of('one').fromEditor], [[], []]);
    implied.isAnswering = false;
    assert.deepEqual(shown(), ['selected']);
  });
});
