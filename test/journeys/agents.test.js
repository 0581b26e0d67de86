import assert from 'node:assert/strict';
import { byTask, preferring, stepOf, textOf } from '../support/agent-scripts.js';
import { call, edit, endless, eventually, read, say, shell, write } from '../support/script.js';
import { ADD, brokenSums, fixAdd } from '../support/sums.js';
import { inspect } from './inspect.js';
import { journey, unsandboxed } from './journey.js';

const workingSums = { ...brokenSums, [ADD]: brokenSums[ADD].replace('a - b', 'a + b') };

/** Rivals on the scripted server of the main model, which tells them apart by name. */
const rivals =
  (...names) =>
  ({ url }) => ({
    'tiller.model.price': { input: 1, output: 5 },
    'tiller.model.rivals': names.map((name) => ({ name, baseUrl: url, price: { input: 3, output: 15 } })),
  });

describe('other agents', () => {
  it('compete for a task, and any attempt can be looked at and taken in the place of the winner', async () => {
    const scripts = {
      scripted: [edit(ADD, 'a - b', 'b + a'), say('Swapped.')],
      plain: [fixAdd, say('Added.')],
      wrong: [edit(ADD, 'a - b', 'a * b'), say('Multiplied.')],
      slow: [endless('Let me think.')],
      down: [{ status: 401, message: 'No such key.' }],
    };
    const trip = await journey({
      files: brokenSums,
      settings: rivals('plain', 'wrong', 'slow', 'down'),
      script: (request) => stepOf(scripts[request.model], request),
      server: { replyAside: preferring('a + b') },
    });
    const { editor, chat, project, shoot } = trip;
    await editor.say('/compare Fix the sum');
    await editor.pick('npm test');
    await editor.quickInput.getByPlaceholder('Which models should attempt it?').waitFor();
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();

    await chat.locator('.agent.done').nth(2).waitFor();
    await chat.getByRole('group', { name: 'Execute plain' }).locator('.head .line').click();
    await chat.locator('.strand').getByText('Added.').waitFor();
    await shoot('compare-running');
    await editor.button('Stop Execute slow').click();
    await chat.locator('.verdict.passed').waitFor();

    const rows = chat.locator('.comparison tbody');
    const texts = (await rows.allInnerTexts()).map((text) => text.replace(/\s+/g, ' '));
    assert.match(texts[0], /^1\. plain winner passes Show Diff taken passed 2\/2 \+1 ?−1 [\d.]+ m?s \$0\.\d+/);
    assert.match(texts[1], /^2\. scripted passes/);
    assert.match(texts[2], /^3\. wrong (still )?fails .* 1\/2/);
    assert.match(texts.slice(3).join(), /slow stopped/);
    assert.match(texts.slice(3).join(), /down failed .*No such key/);
    assert.equal(project.read(ADD), brokenSums[ADD]);

    await editor.button('Show Diff of Attempt 2').click();
    await editor.tab('add.js (Attempt 2: scripted)').waitFor();
    await editor.page
      .locator('.monaco-diff-editor')
      .getByText(/b\s\+\sa/)
      .waitFor();
    await inspect(trip, 'compare');

    await editor.button('Take Attempt 2').click();
    await rows.nth(1).getByText('taken').waitFor();
    await chat.locator('.verdict.passed').waitFor();
    await editor.button('Accept All').click();
    await eventually(() => assert.equal(project.read(ADD), brokenSums[ADD].replace('a - b', 'b + a')));
    await chat.locator('.comparison').getByRole('button', { name: 'Dismiss' }).click();

    await editor.say('/insights');
    const past = editor.insights.getByRole('region', { name: 'Comparisons' });
    await past.getByRole('rowheader', { name: 'scripted your choice' }).waitFor();
    await past.getByRole('rowheader', { name: 'plain winner' }).waitFor();
    await past.getByText('Suggestion: Add a test. dismissed').waitFor();
    const own = editor.insights.getByRole('region', { name: 'Models' }).getByRole('row', { name: /^scripted/ });
    assert.match(await own.innerText(), /100% \(1\/1\)\s+100% \(1\/1\)/);
    await shoot('insights-comparisons');
  });

  it('are at most eight, can be taken again after a reject, and leave no empty diff after a reload', async () => {
    const trip = await journey({
      files: brokenSums,
      settings: rivals(...'abcdefgh'),
      script: (request) =>
        stepOf(request.model === 'a' ? [fixAdd, write('NOTES.md', 'It adds.\n'), say('Added.')] : [], request),
    });
    const { editor, chat, model } = trip;
    const models = editor.quickInput.getByPlaceholder('Which models should attempt it?');
    const compare = async (...toggled) => {
      await editor.say('/compare Fix the sum');
      await editor.pick('npm test');
      await models.waitFor();
      for (const name of toggled) await editor.pick(name);
      await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    };
    await compare('h');
    await editor.notification('At most 8 models can compete.').waitFor();
    assert.equal(model.requests.length, 0);

    await compare(...'bcdefg');
    await chat.locator('.verdict.passed').waitFor();
    await editor.button('Reject All').click();
    await chat.getByText('Take Again').click();
    await editor.button('Accept All').waitFor();
    await chat.getByText('Take Again').waitFor({ state: 'detached' });

    await editor.widenSidebar(250);
    await trip.shoot('compare-narrow');
    const overflow = await chat.locator('.comparison .scroller').evaluate((box) => box.scrollWidth - box.clientWidth);
    assert.equal(overflow, 0);

    await editor.openFile(ADD);
    await editor.tab('add.js').dblclick();
    await editor.button('Show Diff of Attempt 1').click();
    await editor.tab('Attempt 1: a').waitFor();
    // Unlike the browser's reload, this one waits until the tabs are stored.
    await Promise.all([editor.page.waitForEvent('load'), editor.run('Developer: Reload Window')]);
    await editor.showChat();
    await editor.tab('add.js').waitFor();
    await editor.tab('Attempt 1: a').waitFor({ state: 'detached' });
    await chat.locator('.verdict.passed').waitFor();
  });

  it('watch a command at no cost, and offer a fix for a save that breaks it, without taking the focus', async () => {
    const trip = await journey({
      files: workingSums,
      script: [edit(ADD, 'a + b + 1', 'a + b'), say('I took out the stray 1.')],
    });
    const { editor, chat, model, project } = trip;
    await editor.say('/watch npm test');
    const watch = chat.getByRole('region', { name: 'Watching npm test' });
    await watch.getByText('passing').waitFor();
    assert.equal(model.requests.length + model.sideRequests.length, 0);

    await editor.openFile(ADD);
    for (const key of ['Control+End', 'ArrowLeft', 'ArrowLeft']) await editor.page.keyboard.press(key);
    await editor.page.keyboard.insertText(' + 1');
    await editor.page.keyboard.press('Control+s');
    await watch.getByText(`A fix is ready: ${ADD}`).waitFor();
    await editor.status.getByText('fix on offer').waitFor();
    assert.equal(await editor.page.locator('.monaco-editor.focused[data-uri$="add.js"]').count(), 1);
    assert.match(project.read(ADD), /a \+ b \+ 1/);
    await watch.getByRole('button', { name: 'Show Diff' }).click();
    await editor.tab('add.js (Offered Fix)').waitFor();
    await inspect(trip, 'watch');

    await editor.reload();
    await watch.getByText('stopped').waitFor();
    await trip.shoot('watch-stopped');
    await editor.button('Take').click();
    await chat.locator('.verdict.passed').waitFor();
    await editor.button('Accept All').click();
    await eventually(() => assert.equal(project.read(ADD), workingSums[ADD]));
    await editor.button('Watch Again').click();
    await watch.getByText('passing').waitFor();
    await editor.button('Stop Monitor').click();
    await watch.waitFor({ state: 'detached' });
  });

  it('explore, and propose goals that start with a click', async () => {
    const proposal = call('propose', { goals: [{ text: 'Say in <b>add.js</b> what it takes' }] });
    const { editor, chat, shoot } = await journey({
      files: brokenSums,
      script: [read(ADD), proposal, say('The sum subtracts.'), fixAdd],
    });
    await editor.say('/explore');
    const goals = chat.getByRole('region', { name: 'Proposed goals' });
    await goals.getByText('Say in <b>add.js</b> what it takes').waitFor();
    await editor.button('Rate 5 of 5').waitFor();
    await shoot('explore');
    await goals.getByRole('button', { name: /^npm test passes/ }).click();
    await chat.locator('.verdict.passed').waitFor();
  });

  it('draft a plan that the main agent carries out', async () => {
    const { editor, chat } = await journey({
      files: brokenSums,
      script: [say('The sum subtracts.'), call('plan', { steps: ['Add instead'], check: 'npm test' }), fixAdd],
    });
    await editor.say('/plan Fix the sum');
    await editor.button('Approve').click();
    await chat.locator('.verdict.passed').waitFor();
    assert.deepEqual(await chat.locator('.agent .role').allInnerTexts(), ['Explore', 'Plan']);
  });

  it("work side by side in the user's own roles, and each can be steered, asked about and stopped", async () => {
    const tasks = [
      { role: 'auditor', task: 'Look at the locks' },
      { role: 'execute', task: 'List the folder' },
    ];
    const others = byTask({
      Survey: [call('delegate', { tasks }), say('Both have reported.')],
      'List the folder': [shell('ls')],
    });
    const { editor, chat, model, project, shoot } = await journey({
      files: brokenSums,
      settings: unsandboxed,
      script(request) {
        if (!textOf(request).includes('Say here how it should work')) return others(request);
        return textOf(request).includes('Only the front door') ? say('The front door is locked.') : endless('Looking.');
      },
    });
    await editor.run('Tiller: New Role…');
    await editor.answer(/^A name/, 'auditor');
    await editor.pick('For this project');
    await editor.tab('auditor.md').waitFor();
    assert.match(project.read('.tiller/agents/auditor.md'), /^tools: \[read, search, list\]$/m);

    await editor.say('Survey the house');
    await chat.getByText('Asked by Execute').waitFor();
    await editor.button('Steer auditor: Look at the locks').click();
    await chat.getByLabel('What should it do differently?').fill('Only the front door');
    await shoot('delegate');
    await chat.getByLabel('What should it do differently?').press('Enter');
    await chat.locator('.agent.done').waitFor();
    await editor.button('Stop Execute: List the folder').click();
    await chat.getByText('Both have reported.').waitFor();
    assert.match(model.results().at(-1), /front door is locked[^]*outcome="stopped"/);
    assert.equal(await chat.locator('.approval').count(), 0);
  });
});
