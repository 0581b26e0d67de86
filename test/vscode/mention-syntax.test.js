import assert from 'node:assert/strict';
import { hasMention, mentionsIn, placeIn } from '../../src/vscode/input/mention-syntax.js';

const wordsIn = (text, known) => mentionsIn(text, known).map(({ word }) => word);

describe('the mentions in a message', () => {
  for (const [text, words] of [
    ['See @a.js, @src/ and @diff.', ['@a.js', '@src/', '@diff']],
    ["(@a.js:3) has @b.js's fault: @a.js:3?", ['@a.js:3', '@b.js']],
    ['@a.js,@b.js', ['@a.js', '@b.js']],
    ['看@a.js的内容和 @docs/说明.md。', ['@a.js', '@docs/说明.md']],
    ['比较@a.js和@src/的内容', ['@a.js', '@src/']],
    ['@app/(auth)/[id].tsx', ['@app/(auth)/[id].tsx']],
    ['Install @types/node for @Component({', ['@types/node', '@Component']],
    ['Ask tom@example.com or josé@example.com about react@18', []],
    ['@@ -1,2 +1,2 @@ and a lone @', []],
    ['`@diff` and\n```py\n@problems\n```\nbut @a.js', ['@a.js']],
  ])
    it(`are [${words.join(' ')}] in ${JSON.stringify(text)}`, () => assert.deepEqual(wordsIn(text), words));

  it('can be names that end in punctuation', () => {
    assert.deepEqual(mentionsIn('@notes(1)')[0].spellings, ['@notes(1)', '@notes(1']);
  });

  it('leave out a known one, with spaces too, but not a longer path that starts with it', () => {
    assert.deepEqual(wordsIn('@docs/my notes.md, @src/, @src/a.js', ['@docs/my notes.md', '@src/']), ['@src/a.js']);
    assert.deepEqual([hasMention('See @a.js.', '@a.js'), hasMention('See @a.json', '@a.js')], [true, false]);
  });

  it('can name lines', () => {
    const places = ['@a.js', '@a.js:3', '@a.js:9-3', '@a.js:3:14', '@a.js#L3-L9'].map(placeIn);
    assert.deepEqual(
      places.map(({ path, lines }) => [path, lines?.first, lines?.last].join()),
      ['a.js,,', 'a.js,3,3', 'a.js,3,9', 'a.js,3,3', 'a.js,3,9'],
    );
  });
});
