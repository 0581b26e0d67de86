import assert from 'node:assert/strict';
import { edit, endless, eventually, say, shell, together, write } from '../support/script.js';
import { ADD, breakAdd, TEST, workingSums } from '../support/sums.js';
import { inspect } from './inspect.js';
import { holds, journey, LAPTOP } from './journey.js';

/** A laptop's window, and no setting but the model. */
const asItComes = { viewport: LAPTOP, settings: { 'tiller.mode': undefined } };

const heightOf = async (locator) => (await locator.boundingBox()).height;

/** Of the sidebar under its title, which the chat shares with the Changes tree. */
async function assertCalm({ editor, chat }) {
  await editor.page.locator('.pane-header', { hasText: 'Changes' }).waitFor();
  const sidebar = await heightOf(editor.page.locator('.part.sidebar > .content'));
  const share = (await heightOf(chat.locator('.transcript'))) / sidebar;
  assert.ok(share >= 2 / 3, `The transcript has ${Math.round(100 * share)}% of the sidebar.`);
  for (const line of await chat.locator('.states > *, .footer').all()) assert.ok((await heightOf(line)) < 30);
}

describe('the dock', () => {
  it('leaves the transcript two thirds after a typo and a rename, each of which takes one click', async () => {
    const trip = await journey({
      ...asItComes,
      files: { ...workingSums, [ADD]: workingSums[ADD].replace('Sums', 'Smus') },
      script: [
        say('It adds two numbers.'),
        edit(ADD, 'Smus', 'Sums'),
        say('The typo is fixed.'),
        together(edit(ADD, 'exports.add', 'exports.sum'), shell(`sed -i 's/{ add }/{ sum }/; s/add(/sum(/' ${TEST}`)),
        say('It is called sum.'),
      ],
    });
    const { editor, chat, project, shoot } = trip;
    await editor.say('What does add do?');
    await editor.button('Improve This Answer').waitFor();
    assert.equal(await chat.locator('.states > *').count(), 0);

    await editor.say('Fix the typo in src/add.js');
    await chat.locator('.verdict.passed', { hasText: 'npm test passes · 2 tests' }).waitFor();
    await assertCalm(trip);
    await shoot('dock-typo');
    await editor.button('Accept All').click();
    await eventually(() => assert.equal(project.read(ADD), workingSums[ADD]));
    await chat.locator('.undo', { hasText: 'Accepted in add.js' }).waitFor();

    await editor.say('Rename add to sum');
    await chat.locator('.verdict.passed', { hasText: '1 note' }).waitFor();
    await assertCalm(trip);
    await inspect(trip, 'dock-rename');
    await editor.button('Review').click();
    await editor.tab("Tiller's Draft").waitFor();
    await editor.button('Accept All').click();
    await eventually(() => assert.match(project.read(ADD) + project.read(TEST), /exports\.sum[^]*sum\(2, 3\)/));
  });

  it('says that new tests are meant to fail on the old code', async () => {
    const test =
      "require('node:test')('doubles', () => require('node:assert').equal(require('../src/add.js').twice(2), 4));\n";
    const { editor, chat, shoot } = await journey({
      ...asItComes,
      files: workingSums,
      script: [
        together(
          edit(ADD, 'exports.add', 'exports.twice = (a) => 2 * a;\nexports.add'),
          write('test/twice.test.js', test),
        ),
      ],
    });
    await editor.say('Add twice to src/add.js');
    await chat.locator('.step', { hasText: /New tests, old code.*fail, as expected/ }).waitFor();
    await shoot('dock-new-tests');
  });

  it('tells 60 files of a monorepo apart, and has Undo on the line of the changes', async () => {
    const paths = ['web', 'admin', 'api', 'application-server', 'application-shell'].flatMap((name) =>
      ['billing', 'accounts', 'search'].flatMap((feature) =>
        ['v1', 'v2'].flatMap((version) =>
          ['index.ts', 'subscription-renewal-handler.test.ts'].map(
            (file) => `packages/${name}/src/features/${feature}/${version}/handlers/${file}`,
          ),
        ),
      ),
    );
    const trip = await journey({
      viewport: asItComes.viewport,
      files: Object.fromEntries(paths.map((file) => [file, 'old\n'])),
      script: [shell("find packages -type f -exec sed -i 's/old/new/' {} +")],
    });
    const { editor, chat, project } = trip;
    await editor.say('Change them all.');
    await chat.locator('.verdict').waitFor();
    await editor.expand('changes');
    const rows = await chat.locator('.file .path').evaluateAll((all) =>
      all.map((row) => ({
        text: row.innerText.replace(/\s+/g, ' '),
        isCut: [row, ...row.children].some(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth),
      })),
    );
    assert.equal(new Set(rows.map(({ text }) => text)).size, 60);
    assert.deepEqual(
      rows.filter(({ text, isCut }) => isCut || !/^\S+\.ts \S*…\S*\/handlers$/.test(text)),
      [],
    );

    await editor.button(`Accept ${paths[0]}`).click();
    await chat.locator('.changes > header', { hasText: '59 files changed' }).getByLabel('Undo').waitFor();
    assert.equal(await chat.locator('.undo').count(), 0);
    await inspect(trip, 'dock-files');
    await editor.button('Undo').click();
    await eventually(() => assert.equal(project.read(paths[0]), 'old\n'));
  });

  it('keeps a failure in sight behind a long command, and nothing of a goal that was stopped or abandoned', async () => {
    const { editor, chat, shoot } = await journey({
      viewport: asItComes.viewport,
      files: { ...workingSums, [ADD]: workingSums[ADD].replace('a + b', 'a - b') },
      settings: { 'tiller.goal.maxAttempts': 1 },
      script: [endless('Thinking'), say('No idea.')],
    });
    await editor.say('/goal `node --test --test-concurrency=1 test/add.test.js`');
    await chat.getByText('Thinking').waitFor();
    await shoot('dock-goal');
    await editor.button('Stop').click();
    await editor.button('Continue').waitFor();
    assert.equal(await chat.locator('.states > *').count(), 0);
    await shoot('dock-stopped');

    await editor.button('Continue').click();
    const result = chat.locator('.verdict.failed .evidence', { hasText: 'fails · 1 of 2 tests' });
    assert.ok(await result.evaluate(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth));
    await inspect({ editor, chat, shoot }, 'dock-failed');
    await editor.button('Abandon Goal').click();
    await chat.locator('.states').waitFor({ state: 'hidden' });
  });
});

describe("the chat's tab", () => {
  it('takes the chat with all that is typed, keeps diffs off itself, survives a reload, and gives the chat back', async () => {
    const trip = await journey({
      viewport: asItComes.viewport,
      files: workingSums,
      script: [breakAdd, shell('true', { hosts: ['api.test'] }), say('It multiplies.')],
    });
    const { editor, chat, shoot } = trip;
    const { page, chatTab } = editor;
    const input = chatTab.getByLabel('Message to Tiller');
    const holdsInTab = (text) => eventually(async () => assert.equal(await input.inputValue(), text));
    const groupOf = (label) => page.locator('.editor-group-container', { has: editor.tab(label) });
    await editor.say('Multiply.');
    await editor.button('Deny with a Comment…').click();
    await chat.getByLabel('What should Tiller do instead?').fill('Half a comment');
    await editor.input.fill('Half a message');
    await page.locator('.pane-header', { hasText: 'Chat' }).hover();
    await page.getByRole('button', { name: 'Open Chat in Editor' }).click();
    await holdsInTab('Half a comment\n\nHalf a message');
    await page.getByText('The chat is in an editor tab.').waitFor();
    await chatTab.getByRole('button', { name: 'Allow', exact: true }).click();
    await chatTab.getByText('It multiplies.').waitFor();

    await chatTab.getByRole('button', { name: 'Review', exact: true }).click();
    await editor.lenses('Accept').waitFor();
    assert.equal(await groupOf('Tiller: Multiply.').locator('.tab').count(), 1);
    await inspect({ ...trip, chat: chatTab }, 'chat-tab');
    await editor.run('Tiller: Focus Chat');
    await input.and(chatTab.locator(':focus')).waitFor();
    await input.fill('Typed in the tab');

    await editor.run('Developer: Reload Window');
    await page.waitForEvent('load');
    await holdsInTab('Typed in the tab');
    await page.getByText('The chat is in an editor tab.').waitFor();
    await editor.tab('(Draft)').click({ button: 'middle' });
    await chatTab.getByRole('button', { name: 'Review', exact: true }).click();
    await editor.lenses('Accept').waitFor();
    assert.equal(await groupOf('Tiller: Multiply.').locator('.tab').count(), 1);

    await input.fill('Typed last');
    await editor.tab('Tiller: Multiply.').click({ button: 'middle' });
    await holds(editor, 'Typed last');
    await chat.getByText('It multiplies.').waitFor();
    await shoot('chat-tab-closed');

    await editor.run('View: Close All Editor Groups');
    await editor.run('Tiller: Open Chat in Editor');
    await holdsInTab('Typed last');
    await editor.titleButton('Move Chat to Sidebar').click();
    await editor.input.and(chat.locator(':focus')).waitFor();
    await holds(editor, 'Typed last');
    await editor.openFile(ADD);
    assert.equal(await page.locator('.editor-group-container').count(), 1);
    assert.equal(await page.locator('.editor-group-container.locked').count(), 0);
  });
});
