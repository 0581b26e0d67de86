import assert from 'node:assert/strict';
import { ADD, brokenSums, fixAdd } from '../support/sums.js';
import { call, edit, eventually, say, together, write } from '../support/script.js';
import { inspect } from './inspect.js';
import { gate, journey, reopen, unsandboxed } from './journey.js';
import { changeWorkspaceSettings } from './shared-window.js';

const settings = { 'tiller.mode': 'auto', 'diffEditor.renderSideBySide': false };
const modeOf = (chat) => chat.getByLabel('Mode', { exact: true }).locator('option:checked').textContent();

describe('normal mode', () => {
  it('asks, plans, takes the edited plan, and verifies the work', async () => {
    const working = gate();
    const { editor, chat, model, project, shoot } = await journey({
      files: brokenSums,
      settings,
      script: [
        call('ask', { question: 'Should add also take strings?', options: ['Only numbers', 'Strings too'] }),
        call('plan', { steps: ['Rewrite the module', 'Add a changelog'] }),
        call('plan', { steps: ['Correct the sign in src/add.js', 'Reword its comment'], check: 'node --test' }),
        { ...fixAdd, until: working },
        say('The sign is corrected.'),
      ],
    });
    await editor.input.fill('why does add fail?');
    await eventually(async () => assert.equal(await modeOf(chat), 'Auto: Quick'));
    await editor.input.fill('fix add');
    await eventually(async () => assert.equal(await modeOf(chat), 'Auto: Normal'));
    await editor.input.press('Enter');

    const phase = (name) => chat.locator('.phases [aria-current]', { hasText: name }).waitFor();
    await editor.button('Only numbers').waitFor();
    await phase('Discuss');
    await shoot('question');
    await editor.button('Only numbers').click();
    await chat.getByText('Add a changelog').waitFor();
    await editor.say('That is too much.');
    await chat.getByText('Reword its comment').waitFor();
    await phase('Plan');
    await shoot('plan');

    await editor.button('Edit').click();
    await chat.getByLabel('Steps, one on each line').fill('Correct the sign, and nothing else');
    await chat.getByRole('textbox', { name: 'Check' }).fill('npm test');
    await shoot('plan-edited');
    await editor.pause();
    await editor.button('Approve').click();
    await phase('Execute');
    working.open();
    await chat.locator('.verdict.passed', { hasText: 'npm test passes · 2 tests' }).waitFor();
    assert.deepEqual(
      model
        .results()
        .slice(0, 3)
        .map((result) => /Only numbers|That is too much|nothing else[^]*npm test/.test(result)),
      [true, true, true],
    );
    assert.equal(project.read(ADD), brokenSums[ADD]);
    await editor.expand('verdict');
    await chat.getByText('1 failing before, 0 after; 2 tests, none lost').waitFor();
    await shoot('verified');

    await reopen(editor, 'fix add');
    await chat.locator('.verdict.passed').waitFor();
    await chat.getByText('Correct the sign, and nothing else').waitFor();
  });

  it('approves one-step plans by itself, asks for their check once, and keeps a mode that was picked', async () => {
    const step = (name) => [
      together(call('plan', { steps: [`Add ${name}`], check: 'true' }), write(name, 'x\n')),
      say(`Added ${name}.`),
    ];
    const { editor, chat } = await journey({
      settings: { ...settings, ...unsandboxed },
      script: [...step('a'), ...step('b'), write('c', 'x\n'), say('Added c.')],
    });
    await editor.say('add a');
    await chat.getByText('Check the work with this command?').waitFor();
    await editor.button('Allow').click();
    await chat.locator('.verdict.passed').waitFor();
    await editor.say('add b');
    await chat.getByText('Added b.').waitFor();
    await chat.locator('.verdict.passed').waitFor();
    assert.equal(await chat.getByText('Plan approved automatically').count(), 2);

    await editor.say('/quick add c');
    await chat.locator('.verdict', { hasText: 'Nothing was checked · quick mode' }).waitFor();
    await chat.getByText('3 files changed').waitFor();
    // What was never checked does not go stale, on the card or in the tree.
    await editor.run('Tiller: Focus on Changes View');
    await editor.changeRow(/^c,/).hover();
    await editor
      .changeRow(/^c,/)
      .getByRole('button', { name: /^Reject/ })
      .click();
    await chat.getByText('2 files changed').waitFor();
    await editor.pause();
    await editor.page.locator('.pane-header', { hasText: 'Nothing was checked · quick mode' }).waitFor();
    await chat.locator('.verdict:not(.stale)', { hasText: 'Nothing was checked' }).waitFor();
    await reopen(editor, 'add a');
    await eventually(async () => assert.equal(await modeOf(chat), 'Quick'));
    await chat.getByLabel('Mode', { exact: true }).selectOption('normal');
    await eventually(async () => assert.equal(await modeOf(chat), 'Normal'));
    await editor.run('Tiller: New Chat');
    await eventually(async () => assert.equal(await modeOf(chat), 'Auto'));
  });
});

describe('a verdict', () => {
  it('flags a skipped test in the diff, and asks before it is accepted with the rest', async () => {
    const skip = edit('test/add.test.js', "test('adds two", "test.skip('adds two");
    const { editor, chat, project, model, shoot } = await journey({
      files: brokenSums,
      settings: { ...settings, 'tiller.goal.maxAttempts': 2 },
      script: [skip, say('It passes now.'), say('I see no other way.')],
    });
    await editor.say('/goal npm test passes');
    await chat.getByText('It passes, with findings').waitFor();
    assert.match(model.heard().at(-1), /test\/add\.test\.js:\d+: Skips a test/);
    await chat.locator('.verdict.warned > header', { hasText: /\d warning/ }).waitFor();
    await chat.locator('.changes > header', { hasText: '1 flagged' }).waitFor();
    await shoot('flagged-lines');
    await editor.expand('changes');
    await chat.locator('.file', { hasText: 'flagged' }).waitFor();
    await editor.expand('verdict');
    await inspect({ editor, chat, shoot }, 'flagged-details');
    await chat.locator('.verdict.warned .link').first().click();
    await editor.lensLabel('Skips a test').waitFor();
    await editor.lenses('Accept Anyway').waitFor();
    await shoot('flagged');

    await editor.button('Accept All').click();
    await editor.page.getByRole('button', { name: 'Show Me' }).click();
    assert.equal(project.read('test/add.test.js'), brokenSums['test/add.test.js']);
    await editor.clickLens('Accept Anyway', 0, 1);
    await eventually(() => assert.match(project.read('test/add.test.js'), /test\.skip/));
  });

  it('labels the needed hunks, and goes stale and then fails without one', async () => {
    const script = [together(edit(ADD, '// Sums.', '// Addition.'), fixAdd, write('NOTES.md', 'Notes\n'))];
    const { editor, chat, shoot } = await journey({ files: brokenSums, settings, script });
    await editor.say('/goal npm test passes');
    await editor.expand('verdict');
    await editor.button('Which Hunks Are Needed?').click();
    await chat.getByText('1 hunk is needed for the pass.').waitFor();
    await editor.expand('changes');
    await chat.locator('.file .line', { hasText: 'add.js' }).click();
    await editor.lensLabel(/Needed for the pass/).waitFor();
    await editor.lensLabel('Not needed for the pass').waitFor();
    await shoot('needed');

    await editor.button('Reject 2 Hunks Not Needed').click();
    await chat.getByText('1 file changed').waitFor();
    await chat.locator('.verdict.passed').waitFor();
    await editor.button('Undo').waitFor();
    await editor.clickLens('Reject', 0, 1);
    await chat.locator('.verdict.stale').waitFor();
    await shoot('stale');
    await editor.button('Check Again').click();
    await chat.locator('.verdict.failed').waitFor();
    await editor.expand('verdict');
    await chat.locator('.verdict.failed', { hasText: 'adds two numbers' }).waitFor();
    await shoot('failed');
  });

  it('follows its thresholds at once', async () => {
    const { editor, chat, project } = await journey({
      files: { ...brokenSums, '.gitignore': '.vscode\n' },
      settings,
      script: [fixAdd],
    });
    await editor.say('/goal npm test passes');
    await chat.locator('.verdict.passed .line').click();
    await chat.locator('.grade', { hasText: 'Verified' }).waitFor();
    await changeWorkspaceSettings(editor, project, { 'tiller.verdict.confidence': 0.9 });
    await chat.locator('.grade', { hasText: 'Unproven' }).waitFor();
  });
});
