import assert from 'node:assert/strict';
import { call, edit, eventually, say, shell, together } from '../support/script.js';
import { gate, journey } from './journey.js';

const numbered = (count) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join('');

describe('the transcript', () => {
  it('links files and lines, copies code, shows small diffs and ticks off steps', async () => {
    const halfway = gate();
    const steps = ['Change b', 'Run it', 'Report'];
    const { editor, chat, shoot } = await journey({
      files: { 'src/a.txt': numbered(50), 'b.txt': 'old\n' },
      script: [
        together(call('checklist', { steps, done: 0 }), edit('b.txt', 'old', 'new'), call('checklist', { done: 1 })),
        { ...together(shell('echo "at run ($PWD/src/a.txt:7:2)"'), call('checklist', { done: 3 })), until: halfway },
        say(
          'See `a.txt:30`, [the top](src/a.txt#L2) and b.txt, not `console.log` or [this](../out.txt).\n\n```sh\nnpm test <&>\n```',
        ),
      ],
    });
    const { page } = editor;
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await editor.say('Go.');
    await chat.locator('.dock .checklist .name', { hasText: 'Run it' }).waitFor();
    await chat.locator('.patch .inserted', { hasText: '+new' }).waitFor();
    await shoot('checklist');
    halfway.open();
    await chat.locator('.transcript').getByText('3 of 3 steps done').waitFor();
    await chat.getByRole('link', { name: 'the top' }).waitFor();
    assert.deepEqual(await chat.getByRole('link').allInnerTexts(), ['a.txt:30', 'the top', 'b.txt']);

    await chat.getByRole('button', { name: /^Run echo/ }).click();
    for (const [name, line] of [
      ['a.txt:30', 30],
      ['the top', 2],
      [/a\.txt:7:2/, 7],
    ]) {
      await chat.getByRole('link', { name }).click();
      await page.getByText(`Ln ${line}, Col 1`).waitFor();
    }
    await editor.button('Copy Code').click();
    await eventually(async () =>
      assert.equal(await page.evaluate(() => navigator.clipboard.readText()), 'npm test <&>'),
    );
    await chat.getByRole('link', { name: 'b.txt' }).click();
    await editor.tab('b.txt (Draft)').waitFor();
    await shoot('links');
  });

  it('follows a stream only from its end, and draws earlier steps as the user scrolls up', async () => {
    const more = gate();
    const reads = Array.from({ length: 100 }, (_, at) => call('search', { pattern: `word${at}` }));
    const paragraphs = (name) => Array.from({ length: 40 }, (_, at) => `${name} ${at}.`).join('\n\n');
    const { editor, chat } = await journey({
      files: { a: '' },
      script: [
        together(...reads),
        { text: paragraphs('Early'), calls: call('list', {}).calls, until: more },
        { text: paragraphs('Late'), wordMs: 5 },
      ],
    });
    const scroller = chat.locator('.transcript');
    const fromEnd = () =>
      scroller.evaluate(({ scrollHeight, scrollTop, clientHeight }) => scrollHeight - scrollTop - clientHeight);
    await editor.say('The very first words.');
    await chat.getByText('Early 39.').waitFor();
    await eventually(async () => assert.ok((await fromEnd()) < 8));
    await scroller.evaluate((element) => element.scrollBy(0, -300));
    await editor.button('Go to the End').waitFor();
    const top = await scroller.evaluate(({ scrollTop }) => scrollTop);
    more.open();
    await chat.getByText('Late 39.').waitFor();
    assert.equal(await scroller.evaluate(({ scrollTop }) => scrollTop), top);
    await editor.button('Go to the End').click();
    await eventually(async () => assert.ok((await fromEnd()) < 8));

    await editor.reload();
    await chat.getByText('Late 39.').waitFor();
    assert.equal(await chat.getByText('The very first words.').count(), 0);
    await eventually(async () => {
      await scroller.evaluate((element) => element.scrollTo(0, 0));
      assert.equal(await chat.getByText('The very first words.').count(), 1);
    });
  });
});
