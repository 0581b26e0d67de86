import assert from 'node:assert/strict';
import { stepOf, textOf } from '../support/agent-scripts.js';
import { call, eventually, say, together } from '../support/script.js';
import { brokenSums, fixAdd } from '../support/sums.js';
import { journey, reopen } from './journey.js';

const settings = { 'tiller.mode': 'normal', 'tiller.plan.autoApprove': 'never' };
const plan = call('plan', { steps: ['Correct the sign', 'Add a changelog'], check: 'npm test' });

describe('a plan that waits', () => {
  it('keeps its edits through a switch of chats and a reload, and is approved in words', async () => {
    const { editor, chat, model, shoot } = await journey({
      files: brokenSums,
      settings,
      script: [together(fixAdd, plan), fixAdd, say('The sign is corrected.')],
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
    await editor.button('Fix add, waiting for you').click();
    await showsEdits();

    await editor.reload();
    await showsEdits();
    assert.deepEqual([model.requests.length, await chat.locator('.step.failed, .notice').count()], [1, 0]);
    await shoot('plan-after-reload');

    await editor.say('yes, go ahead');
    await chat.getByText('The sign is corrected.').waitFor();
    await chat.locator('.verdict', { hasText: 'node --test' }).waitFor();
    assert.match(model.heard().join('\n'), /approved this plan.*\n1\. Only the sign\n/);
    await shoot('plan-approved-in-words');
  });

  it("comes back from /plan's planner after a reload, and stays away after Stop", async () => {
    const { editor, chat, model, shoot } = await journey({
      files: brokenSums,
      settings,
      script: (request) => stepOf(textOf(request).includes('Your role is to plan') ? [plan] : [], request),
    });
    const card = chat.getByText('Approve this plan?');
    await editor.say('/plan Fix add');
    await card.waitFor();
    await editor.reload();
    await card.waitFor();
    assert.equal(model.requests.length, 2);
    await shoot('planner-after-reload');

    await editor.say('ok, and also update the README');
    await chat.getByText('Plan sent back').waitFor();
    await card.waitFor();
    assert.match(textOf(model.requests[2]), /Your role is to plan[^]*also update the README/);

    await editor.button('Stop').click();
    await editor.button('Continue').waitFor();
    await reopen(editor, 'Fix add');
    await editor.button('Continue').waitFor();
    assert.equal(await card.count(), 0);
  });
});
