import assert from 'node:assert/strict';
import { stepOf } from '../support/agent-scripts.js';
import { edit, say } from '../support/script.js';
import { ADD, brokenSums, fixAdd } from '../support/sums.js';
import { journey } from './journey.js';

describe('a comparison in which nothing passes', () => {
  it('has no winner, stages nothing, and still lets the user take an attempt', async () => {
    const { editor, chat, shoot } = await journey({
      files: brokenSums,
      settings: { 'tiller.compare.attempts': 2 },
      script: (request) => stepOf([edit(ADD, 'a - b', 'a * b')], request),
    });
    await editor.say('/compare Make npm test pass');
    const card = chat.getByRole('region', { name: 'Comparison' });
    await card.getByText("No winner. No attempt's changes pass the check. Nothing was put in the draft").waitFor();
    assert.doesNotMatch(await card.innerText(), /Unproven|Rejected/);
    assert.equal(await chat.getByText('1 file changed').count(), 0);
    await shoot('compare-no-winner');

    await editor.button('Take Attempt 2').click();
    await chat.getByText('1 file changed').waitFor();
    assert.doesNotMatch(await card.innerText(), /Nothing was put/);
  });
});

describe('a watch', () => {
  it('says that its command cannot start, and that a fix was dismissed or taken, and keeps a fix when it is stopped', async () => {
    const { editor, chat, project, shoot } = await journey({
      files: { ...brokenSums, [ADD]: brokenSums[ADD].replace('a - b', 'a + b') },
      script: (request) => stepOf([fixAdd, say('The sign was wrong.')], request),
    });
    await editor.say('/watch npm run tset');
    await chat.getByText(/The command cannot start: .*Missing script: "tset"/).waitFor();

    await editor.say('/watch npm test');
    const watch = chat.getByRole('region', { name: 'Watching npm test' });
    await watch.getByText('passing').waitFor();
    project.write(ADD, brokenSums[ADD]);
    await editor.openFile(ADD);
    await editor.page.keyboard.press('Control+End');
    await editor.page.keyboard.press('Enter');
    await editor.page.keyboard.press('Control+s');
    await watch.getByRole('button', { name: 'Dismiss' }).click();
    await watch.getByText('You dismissed the fix.').waitFor();

    await watch.getByRole('button', { name: 'Steer Monitor' }).click();
    await watch.getByLabel('What should it do differently?').fill('Try again.');
    await editor.button('Steer').click();
    await watch.getByRole('button', { name: 'Take' }).click();
    await watch.getByText('You took the fix into the draft.').waitFor();
    await chat.getByText('1 file changed').waitFor();
    await shoot('watch-results');

    await watch.getByRole('button', { name: 'Steer Monitor' }).click();
    await watch.getByLabel('What should it do differently?').fill('And again.');
    await watch.getByLabel('What should it do differently?').press('Enter');
    await watch.getByText('A fix is ready').waitFor();
    await watch.getByRole('button', { name: 'Stop Monitor' }).click();
    await watch.getByRole('button', { name: 'Watch Again' }).waitFor();
    await watch.getByText('A fix is ready').waitFor();
    assert.equal(await chat.getByText('The budget does not hold').count(), 0);
    await watch.locator('.head').getByRole('button', { name: 'Dismiss' }).click();
    await watch.waitFor({ state: 'detached' });
  });
});
