import assert from 'node:assert/strict';
import { isTypedInFull, preselected, wordBefore } from '../../src/webview/composer/completion-rules.js';
import { KeyQueue } from '../../src/webview/composer/key-queue.js';

const optionsOf = (...inserts) => inserts.map((insert) => ({ insert }));

describe('Enter on a word that could be completed', () => {
  it('takes an option only if a part of its name starts with the word', () => {
    const options = optionsOf('@src/custom.js', '@src/components/', '@src/user.service.ts', '@src/');
    const picks = ['@tom', '@Component', '@types/node', '@comp', '@service', '@src/'].map((word) =>
      preselected(options, word),
    );
    assert.deepEqual(picks, [-1, -1, -1, 1, 2, 3]);
    assert.equal(wordBefore('tom@ex', 6), undefined);
  });

  it('sends a message that ends in a whole path, or in the name of one file', () => {
    const paths = optionsOf('@src/a.js', '@api/index.js', '@web/index.js');
    const sends = (at, word, text = `Explain ${word}`) => isTypedInFull(paths[at], word, paths, text);
    assert.deepEqual([sends(0, '@src/a.js'), sends(0, '@a.js')], [true, true]);
    assert.deepEqual([sends(0, '@a.j'), sends(1, '@index.js'), sends(0, '@a.js', '@a.js')], [false, false, false]);
    assert.equal(isTypedInFull({ insert: '@addUp' }, '@addUp', paths, 'Explain @addUp'), false);
  });
});

describe('keys that are pressed before the options arrive', () => {
  /** Types the pieces with an Enter after each but the last. Only then does the first word get its option. */
  async function typeOn(pieces, insert, change = (text) => text) {
    let text = '';
    const sent = [];
    const keys = new KeyQueue(() => ({
      unsent: () => text,
      take: (option, start, end) => (text = `${text.slice(0, start)}${option.insert} ${text.slice(end)}`),
      send(_, length) {
        sent.push(text.slice(0, length));
        text = text.slice(length);
        return true;
      },
    }));
    const presses = pieces.slice(0, -1).map((piece, at) => {
      text += piece;
      const option = at === 0 ? Promise.resolve(insert && { insert }) : undefined;
      return keys.add({ word: wordBefore(text, text.length) ?? '', caret: text.length, option, sends: 'steer' });
    });
    text = change(text + pieces.at(-1));
    await Promise.all(presses);
    return [sent, text];
  }

  it('send what was typed before them, and leave the rest', async () => {
    assert.deepEqual(await typeOn(['Ask @tom', 'And then', 'more']), [['Ask @tom', 'And then'], 'more']);
  });

  it('complete their own word', async () => {
    assert.deepEqual(await typeOn(['See @a', 'please', 'x'], '@src/a.js'), [['See @src/a.js please'], 'x']);
  });

  it('do nothing once their text is deleted', async () => {
    assert.deepEqual(await typeOn(['Ask @tom', ''], undefined, () => 'Other words'), [[], 'Other words']);
  });
});
