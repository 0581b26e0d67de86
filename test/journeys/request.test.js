import assert from 'node:assert/strict';
import { endless, eventually, say, shell, write } from '../support/script.js';
import { inspect } from './inspect.js';
import { gate, holds, journey } from './journey.js';

/** Waits until these are the chips of the input box, or of another place. */
function shows({ chat }, names, place = '.composer') {
  return eventually(async () => {
    const texts = await chat.locator(`${place} .chips li`).allInnerTexts();
    assert.deepEqual(
      texts.map((text) => text.replace(/\s+/g, ' ').trim()),
      names,
    );
  });
}

/** What the latest request has after the model's last reply. */
function lastSent({ requests }) {
  const { messages } = requests.at(-1);
  const sent = messages.slice(messages.findLastIndex(({ role }) => role !== 'user') + 1);
  return sent.map(({ content }) => content).join('\n');
}

const attachedIn = (model) =>
  [...lastSent(model).matchAll(/<([\w-]+) name="(.*)">/g)].map((match) => match.slice(1).join(' '));
const answers = (_, turn) => say(`Answer ${turn}.`);

describe('the request', () => {
  it('holds the chips that the input box showed, from the editor and from typed mentions', async () => {
    const opened = await journey({
      git: true,
      files: {
        'src/a.js': 'one\ntwo\nthree\n',
        'api/src/index.js': 'API\n',
        'web/src/index.js': 'WEB\n',
        'bad.json': '{ nope }\n"CHOSEN"\n',
        '.env': 'A=needle\n',
      },
      script: answers,
    });
    const { editor, chat, model, project } = opened;
    const { input, page } = editor;
    let turn = 0;
    const ask = async (text) => {
      await editor.say(text);
      await chat.getByText(`Answer ${turn++}.`).waitFor();
    };
    const select = async (...keys) => {
      await page.locator('.editor-instance .view-line').first().click();
      for (const key of keys) await page.keyboard.press(key);
    };
    await editor.openFile('bad.json');
    await shows(editor, ['bad.json', '3 errors']);
    await select('ArrowDown', 'Home', 'Shift+End');
    await editor.button('Remove bad.json:2').click();
    await editor.button('Remove 3 errors').click();
    await shows(editor, []);
    await ask('Mail tom@example.com about @types/node');
    assert.equal(lastSent(model), 'Mail tom@example.com about @types/node');

    await select('Control+a');
    await shows(editor, ['bad.json:1-2']);
    await ask('Look.');
    assert.deepEqual(attachedIn(model), ['lines bad.json:1-2']);
    await shows(editor, []);
    await select('ArrowDown', 'Home', 'Shift+End');
    await shows(editor, ['bad.json:2']);
    await ask('See @selection and @problems');
    assert.deepEqual(attachedIn(model), ['lines bad.json:2', 'problems Problems']);
    await select('ArrowDown', 'Home', 'ArrowRight', 'x');
    await editor.button('Edit and Run Again').last().click();
    await chat.getByLabel('Earlier message').press('Enter');
    await chat.getByText(`Answer ${turn++}.`).waitFor();
    assert.match(lastSent(model), /"xCHOSEN"\n<\/lines>/);
    await editor.run('View: Revert and Close Editor');

    for (const [text, names] of [
      ['@index.js ', ['@index.js 2 paths match']],
      ['@src/a.js:9 ', ['@src/a.js:9 src/a.js has no line 9.']],
      ['@.env ', ['@.env .env may hold secrets, so it is not sent to a model.']],
    ]) {
      await input.fill(text);
      await shows(editor, names);
    }
    project.write('src/a.js', 'one\ntwo\nTHIRD\n');
    await input.fill('Compare @api/src/index.js, @web/src/index.js and @b.js.');
    await shows(editor, ['@b.js not found', 'index.js api/src', 'index.js web/src']);
    await inspect(opened, 'request-chips');
    await input.fill('See @a.js @src/ @diff @src/a.js:3 @nope.js.');
    await editor.button('Remove src/').click();
    await shows(editor, ['@nope.js not found', 'a.js', 'Git diff', 'a.js:3']);
    await ask('See @a.js @src/ @diff @src/a.js:3 @nope.js.');
    assert.deepEqual(attachedIn(model), ['file src/a.js', 'diff Git diff', 'lines src/a.js:3']);
    assert.match(lastSent(model), /:3">\nTHIRD\n<\/lines>/);

    project.write('src/a.js', 'one\ntwo\nSECOND TRY\n');
    project.write('src/new.js', 'NEW\n');
    await editor.button('Edit and Run Again').last().click();
    await chat.getByLabel('Earlier message').fill('See @a.js @src/a.js:3 @new.js @api/');
    await editor.button('Remove api/').click();
    await shows(editor, ['a.js', 'a.js:3', 'new.js'], '.editing');
    await chat.getByLabel('Earlier message').press('Enter');
    await chat.getByText(`Answer ${turn++}.`).waitFor();
    assert.deepEqual(attachedIn(model), ['file src/a.js', 'lines src/a.js:3', 'file src/new.js']);
    assert.deepEqual(lastSent(model).match(/THIRD|SECOND TRY/g), ['SECOND TRY', 'SECOND TRY']);

    await editor.button('Rewind to Before This Message').last().click();
    await holds(editor, 'See @a.js @src/a.js:3 @new.js @api/');
    project.write('src/a.js', 'one\ntwo\nLAST TRY\n');
    await ask('Again.');
    assert.deepEqual(lastSent(model).match(/\w+ TRY/g), ['LAST TRY', 'LAST TRY']);
  });

  it('waits for the edit of a queued message, which a stop or a reload puts into the input box', async () => {
    const released = gate();
    const opened = await journey({
      files: { 'a.txt': 'inside a' },
      script: [{ text: 'First.', until: released }, endless('Second'), endless('Third')],
    });
    const { editor, chat, model } = opened;
    const field = chat.getByLabel('Queued message');
    const editQueued = async (text, more) => {
      await editor.say(text, 'Alt+Enter');
      await editor.button('Edit This Message').click();
      await field.pressSequentially(more);
    };
    await editor.say('Begin.');
    await editQueued('Then read', ' @a.txt too');
    released.open();
    await shows(editor, ['a.txt'], '.editing');
    await inspect(opened, 'queued-edit');
    assert.deepEqual(model.heard(), ['Begin.']);
    await field.press('Enter');
    await chat.getByText('Second').waitFor();
    assert.match(lastSent(model), /inside a[^]*Then read @a\.txt too$/);

    await editQueued('Half', ' written');
    await editor.button('Stop').click();
    await holds(editor, 'Half written');

    await editor.input.press('Enter');
    await chat.getByText('Third').waitFor();
    await editQueued('Page', ' lost');
    await editor.run('Developer: Reload Webviews');
    await holds(editor, 'Page lost');
    await chat.locator('.queued').waitFor({ state: 'detached' });
    await editQueued('Not', ' yet');
    await editor.pause();
    await editor.run('Developer: Reload Window');
    await chat.getByText('Stopped').nth(1).waitFor();
    await holds(editor, 'Not yet');
  });

  it('has no selection whose chip was removed, and no pending change of a path that has become secret', async () => {
    const opened = await journey({
      files: { 'a.txt': 'CHOSEN\n', '.claude/commands/quote.md': 'Quote: ${selection}' },
      script: [shell('echo PRIVATE > notes.txt; echo PUBLIC > open.txt'), answers, answers],
    });
    const { editor, chat, model, project } = opened;
    await editor.openFile('a.txt');
    await editor.page.locator('.editor-instance .view-line').first().click();
    await editor.page.keyboard.press('Control+a');
    await editor.button('Remove a.txt:1').click();
    await shows(editor, []);
    await editor.say('/quote now');
    await chat.getByText('Answer 1.').waitFor();
    assert.match(model.heard()[0], /^Quote: \[no selection\]/);

    project.write('.tillerignore', 'notes.txt\n');
    await editor.say('See @draft now');
    await chat.getByText('Answer 2.').waitFor();
    assert.deepEqual(lastSent(model).match(/\+(PUBLIC|PRIVATE)/g), ['+PUBLIC']);
  });

  it("gives a queued edit to the chat's tab once and without its removed chip, beside the last active file", async () => {
    const { editor, chat } = await journey({
      files: { 'left.txt': '', 'right.txt': '', 'a.txt': '', 'b.txt': '' },
      script: [endless('Working')],
    });
    const tab = { chat: editor.chatTab };
    const input = editor.chatTab.getByLabel('Message to Tiller');
    await editor.say('Begin.');
    await chat.getByText('Working').waitFor();
    await editor.say('Read @a.txt @b.txt', 'Alt+Enter');
    await editor.button('Edit This Message').click();
    await chat.getByLabel('Queued message').pressSequentially(' too');
    await editor.button('Remove a.txt').click();
    await editor.openFile('left.txt');
    await editor.run('View: Split Editor Right');
    await editor.openFile('right.txt');
    await editor.run('Tiller: Open Chat in Editor');
    await shows(tab, ['b.txt', 'right.txt']);
    assert.equal(await input.inputValue(), 'Read @a.txt @b.txt too');
    await editor.titleButton('Move Chat to Sidebar').click();
    await editor.button('Stop').click();
    await editor.run('View: Close All Editor Groups');
  });

  it('can be /review, /init or /compact, and /help lists them', async () => {
    const summary = gate();
    const opened = await journey({
      git: true,
      files: { 'a.js': 'old\n' },
      settings: { 'tiller.mode': 'normal' },
      script: [say('Fine.'), write('AGENTS.md', 'THE RULES\n'), say('Drafted.'), say('Fine too.'), say('Went on.')],
      server: { replyAside: () => ({ text: 'THE NOTES', until: summary }) },
    });
    const { editor, chat, model, project } = opened;
    await editor.say('/help');
    const help = chat.getByRole('region', { name: 'Help' });
    for (const name of ['/compact', '/init', '/review', '@diff']) await help.getByText(name, { exact: true }).waitFor();
    await inspect(opened, 'help');
    await editor.input.press('Escape');
    await help.waitFor({ state: 'detached' });

    await editor.say('/review');
    await editor.notification('There are no changes to review').waitFor();
    await holds(editor, '/review');
    await shows(editor, ['Git diff']);
    project.write('a.js', 'new\n');
    await editor.input.press('Enter');
    await chat.getByText('Fine.').waitFor();
    assert.match(lastSent(model), /-old\n\+new[^]*Review the uncommitted changes/);

    await editor.input.fill('/init ');
    await eventually(async () => assert.equal(await chat.getByLabel('Mode').inputValue(), 'quick'));
    await editor.say('/init');
    await chat.getByText('Drafted.').waitFor();
    await editor.input.fill('/review the wording');
    await shows(editor, ['Pending changes']);
    await editor.input.press('Enter');
    await chat.getByText('Fine too.').waitFor();
    assert.match(lastSent(model), /\+THE RULES[^]*Review the pending changes\.\s+the wording\s+<instructions>/);
    assert.equal(
      await chat.locator('.message .words').last().innerText(),
      'Review the pending changes.\n\nthe wording',
    );
    assert.doesNotMatch(lastSent(model), /\+new/);
    assert.equal(project.has('AGENTS.md'), false);
    await opened.shoot('review-command');

    await editor.say('/compact');
    await editor.say('Go on.');
    await chat.locator('.queued', { hasText: 'Go on.' }).waitFor();
    summary.open();
    await chat.getByText('Went on.').waitFor();
    await chat.getByText('Tiller summarised earlier steps').waitFor();
    assert.match(model.heard().join(), /THE NOTES[^]*Go on\./);
    assert.deepEqual(model.results(), []);
  });
});
