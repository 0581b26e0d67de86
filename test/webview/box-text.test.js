import assert from 'node:assert/strict';
import {
  afterGivingBack,
  afterSending,
  afterTyping,
  EMPTY_BOX,
  unsentIn,
  withoutSent,
} from '../../src/webview/composer/box-text.js';

const sent = afterSending(afterTyping(EMPTY_BOX, 'First.'), 1);

describe("the input box's text", () => {
  it('keeps a message until it is stored, and has nothing to send meanwhile', () => {
    assert.deepEqual([sent.text, unsentIn(sent)], ['First.', '']);
    assert.deepEqual(withoutSent(sent, 1), EMPTY_BOX);
  });

  it('keeps what is typed meanwhile, and sends only that', () => {
    const typed = afterTyping(sent, 'First.Second.');
    assert.equal(unsentIn(typed), 'Second.');
    assert.equal(withoutSent(typed, 1).text, 'Second.');
    assert.equal(withoutSent(afterSending(typed, 2), 2).text, 'First.');
  });

  it('leaves text alone that has replaced the message', () => {
    assert.equal(withoutSent(afterTyping(sent, 'Other.'), 1).text, 'Other.');
  });

  it('holds a message that was not stored once, ready to be sent again', () => {
    for (const box of [sent, withoutSent(sent, 1)])
      assert.deepEqual(afterGivingBack(box, 'First.', 1), { text: 'First.', sending: [] });
    assert.equal(afterGivingBack(afterTyping(sent, 'First.More'), 'First.', 1).text, 'First.\n\nMore');
  });

  it('does not take text that is given back for the message on its way', () => {
    assert.equal(withoutSent(afterGivingBack(sent, 'Earlier.', undefined), 1).text, 'Earlier.');
  });
});
