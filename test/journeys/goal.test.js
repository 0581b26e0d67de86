import assert from 'node:assert/strict';
import fs from 'node:fs';
import { DEMO_MODEL, demoReply } from '../../scripts/demo-script.js';
import { Project } from '../support/project.js';
import { edit, endless, eventually, say, together } from '../support/script.js';
import { gate, journey } from './journey.js';

const FILE = 'src/invoice.js';

function exampleProject() {
  const project = new Project();
  fs.cpSync('examples/invoice', project.cwd, { recursive: true });
  return project;
}

describe('a goal, from the palette to the disk', () => {
  it('is steered in mid-reply, goes green in the draft, and leaves exactly the accepted bytes', async () => {
    const project = exampleProject();
    const original = `\ufeff${project.read(FILE).replaceAll('\n', '\r\n')}`;
    project.write(FILE, original);
    const before = project.snapshot();
    const secondAttempt = gate();
    const { editor, chat, model } = await journey({
      project,
      settings: { 'diffEditor.useInlineViewWhenSpaceIsLimited': false },
      script: [
        endless('I will loosen the **tests**', edit('test/invoice.test.js', '1900', '2000')),
        edit(FILE, 'quantity > BULK', 'quantity >= BULK'),
        say('One down.'),
        { ...together(edit(FILE, 'Math.floor', 'Math.round')), until: secondAttempt },
      ],
    });

    await editor.run('Tiller: Run Goal…');
    await editor.pick('npm test');
    await chat.locator('.reply strong', { hasText: 'tests' }).waitFor();
    await chat.getByText('attempt 1 of 3: 2 tests failing').waitFor();
    await chat.getByText('Enter steers · Alt+Enter queues a follow-up').waitFor();
    await editor.say('Fix the code, not the tests.');

    await chat.getByText('attempt 2 of 3: 1 test failing').waitFor();
    await editor.notification('attempt 2 of 3: 1 test failing').waitFor();
    assert.match(model.requests[1].messages.at(-1).content, /Fix the code, not the tests\./);
    secondAttempt.open();
    await chat.locator('.verdict.passed').waitFor();
    await editor.expand('changes');
    assert.equal((await chat.locator('.changes li').innerText()).replace(/\s+/g, ' ').trim(), 'invoice.js src +2 −2');
    assert.deepEqual(project.snapshot(), before);

    await editor.run('Tiller: Review Changes');
    await editor.page.locator('.monaco-diff-editor.side-by-side').waitFor();
    await editor.clickLens('Accept', 1, 2);
    await editor.clickLens('Reject', 0, 1);
    await editor.tab('(Draft)').waitFor({ state: 'detached' });
    assert.deepEqual(project.read(FILE, null), Buffer.from(original.replace('Math.floor', 'Math.round')));
    await chat.locator('.verdict.stale').waitFor();
  });

  it('can be cancelled from its notification, and continued from the chat', async () => {
    const { editor, chat, project } = await journey({
      files: { state: 'no' },
      script: [endless('Thinking'), edit('state', 'no', 'yes')],
    });
    await editor.run('Tiller: Run Goal…');
    await editor.answer('Which command must pass?', 'grep yes state');
    await chat.getByText('Thinking').waitFor();
    await editor.notification('Goal:').getByRole('button', { name: 'Cancel' }).click();
    await editor.button('Continue').click();
    await chat.getByText('Goal achieved').waitFor();

    await editor.button('Accept All').click();
    await editor.button('Undo').waitFor();
    await editor.pause();
    assert.equal(await chat.locator('.verdict.passed').count(), 1);
    project.write('another', 'The user edits a file that has no hunk.');
    await chat.locator('.verdict.stale').waitFor();
  });

  it('can be tried with the demo, and reviewed with keys and title buttons', async () => {
    const project = exampleProject();
    const original = project.read(FILE);
    const { editor, chat } = await journey({
      project,
      script: Array(20).fill((request) => demoReply(request, 1)),
      settings: { 'tiller.model.name': DEMO_MODEL, 'diffEditor.renderSideBySide': false },
    });
    await editor.say('/goal the tests pass');
    await chat.getByText('Goal achieved').waitFor();
    await chat.getByText('This is a scripted demo, not a real model.').waitFor();

    await editor.button('Review').click();
    await editor.lenses('Accept').nth(2).waitFor();
    const cursorAt = (line) => editor.page.locator('.statusbar').getByText(`Ln ${line}, Col 1`).waitFor();
    await cursorAt(9);
    await editor.page.keyboard.press('Alt+Y');
    await cursorAt(15);
    await editor.page.keyboard.press('Alt+F5');
    await cursorAt(19);
    await editor.pause();
    await editor.page.keyboard.press('Alt+N');
    await cursorAt(15);
    await editor.pause();
    await editor.titleButton('Accept File').click();
    await eventually(() =>
      assert.equal(project.read(FILE), original.replace('quantity >', 'quantity >=').replace('floor', 'round')),
    );
  });
});
