import assert from 'node:assert/strict';
import { leftByEdit } from '../../src/vscode/input/earlier-message.js';

const [a, b, c] = ['a.js', 'b.js', 'c.js'].map((label) => ({ kind: 'file', label, text: '' }));

describe('an unfinished edit', () => {
  it('leaves no attachment whose chip or mention is gone, and names the mentions that are to attach nothing', () => {
    const earlier = { text: 'See @a.js @b.js', attachments: [a, b, c] };
    assert.deepEqual(leftByEdit(earlier, 'See @a.js @d.js', ['0', '@d.js']), {
      attachments: [c],
      removedMentions: ['@a.js', '@d.js'],
    });
  });
});
