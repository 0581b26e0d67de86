import assert from 'node:assert/strict';
import { isPlainAgreement } from '../../src/protocol/agreement.js';

const each = (text) => text.split('|');

describe('plain agreement', () => {
  it('is a yes and nothing more, in English or Chinese', () => {
    const words = [
      ...each('yes, go ahead|Yes.|y|OK!|okay, do it|Looks good to me, thanks|LGTM|go ahead please|Sure 👍|approved'),
      ...each('yes please|That’s fine, go on|go ahead with the plan|sounds good - proceed|ok and go ahead|  yep\n'),
      ...each('好|好的，开始吧|可以。|同意|没问题，继续|就这么办！|请按计划执行|行，谢谢|ＯＫ，开始|嗯嗯，好的'),
    ];
    assert.deepEqual(
      words.filter((text) => !isPlainAgreement(text)),
      [],
    );
  });

  it('is no condition, addition, question, doubt or refusal', () => {
    const words = [
      ...each(
        "yes but use X|ok, and also add a test|ok, and|ok, and also…|ok...|no|yes?|not ok|don't go ahead|yes, no",
      ),
      ...each(
        'go ahead with step 1|ok 2|thanks|please||.|go back|yes 👎|good grief|yesterday|okgo|is it ok|start over',
      ),
      ...each('不行|不同意|好吗|可以？|好的，但是别改测试|可以，再加一个测试|先别开始|对吧|行了|好……|谢谢|好难|请确认'),
    ];
    assert.deepEqual(words.filter(isPlainAgreement), []);
  });

  it('is decided at once for a long text', () => {
    assert.equal(isPlainAgreement(`${'go ahead 好的 '.repeat(5000)}but no`), false);
  });
});
