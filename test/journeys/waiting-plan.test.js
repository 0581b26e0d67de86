import assert from 'node:assert/strict';
import { stepOf, textOf } from '../support/agent-scripts.js';
import { call, eventually, say, together } from '../support/script.js';
import { brokenSums, fixAdd } from '../support/sums.js';
import { journey, reopen } from './journey.js';

const settings = { 'tiller.mode': 'normal', 'tiller.plan.autoApprove': 'never' };
const plan = call('plan', { steps: ['Correct the sign', 'Add a changelog'], check: 'npm test' });

describe('a plan that waits', () => {
  it("keeps its edits through a switch of chats and a reload, as /plan's comes back, and is answered in words", async () => {
    const main = [together(fixAdd, plan), fixAdd, say('The sign is corrected.')];
    const { editor, chat, model, shoot } = await journey({
      files: brokenSums,
      settings,
      script(request) {
        if (textOf(request).includes('Your role is to plan')) return stepOf([plan], request);
        return textOf(request).includes('Mend the sum') ? stepOf([], request) : main.shift();
      },
    });
    const steps = chat.getByLabel('Steps, one on each line');
    const check = chat.getByRole('textbox', { name: 'Check' });
    const showsEdits = () =>
      eventually(async () =>
        assert.deepEqual([await steps.inputValue(), await check.inputValue()], ['Only the sign', 'node --test']),
      );
    await editor.say('Fix add');
    await editor.button('Edit').click();
    await chat.locator('.step.unused', { hasText: 'not run yet' }).waitFor();
    await steps.fill('Only the sign');
    await check.fill('node --test');

    await editor.run('Tiller: New Chat');
    await chat.locator('.welcome').waitFor();
    await editor.say('/plan Mend the sum');
    const card = chat.getByText('Approve this plan?');
    await card.waitFor();
    await editor.button('Fix add, waiting for you').click();
    await showsEdits();

    // The editor stores which chat is in front a moment after the switch.
    await editor.pause();
    await editor.reload();
    await showsEdits();
    assert.equal(await chat.locator('.step.failed, .notice').count(), 0);
    await shoot('plan-after-reload');
    await editor.button(/Mend the sum, waiting for you/).click();
    await steps.waitFor({ state: 'detached' });
    await card.waitFor();
    assert.equal(model.requests.length, 3);
    await shoot('planner-after-reload');

    await editor.say('ok, and also update the README');
    await chat.getByText('Plan sent back').waitFor();
    await card.waitFor();
    assert.match(textOf(model.requests[3]), /Your role is to plan[^]*also update the README/);
    await editor.button('Stop').click();
    await editor.button('Continue').waitFor();

    await editor.button('Fix add, waiting for you').click();
    await showsEdits();
    await editor.say('yes, go ahead');
    await chat.getByText('The sign is corrected.').waitFor();
    await chat.locator('.verdict', { hasText: 'node --test' }).waitFor();
    assert.match(model.heard().join('\n'), /approved this plan.*\n1\. Only the sign\n/);
    await shoot('plan-approved-in-words');

    // A plan that was stopped stays away.
    await reopen(editor, 'Mend the sum');
    await editor.button('Continue').waitFor();
    assert.equal(await card.count(), 0);
  });
});
