import assert from 'node:assert/strict';
import { call, edit, eventually, say, together } from '../support/script.js';
import { ADD, breakAdd, brokenSums, fixAdd, raiseVat, skipTest, TEST, vatSums, workingSums } from '../support/sums.js';
import { journey } from './journey.js';

const settings = { 'tiller.mode': 'auto', 'diffEditor.renderSideBySide': false };
const commit = call('handoff', { command: 'git -c user.name=t -c user.email=t@example.com commit -qam work' });

describe('everyday work', () => {
  it('is checked before Accept All and Run, and the verdict stands on that card', async () => {
    const { editor, chat, project, shoot } = await journey({
      files: brokenSums,
      git: true,
      settings,
      script: [skipTest, commit, commit, together(edit(TEST, 'test.skip', 'test'), fixAdd), commit, say('Committed.')],
    });
    await editor.say('Fix the failing test and commit it');
    await chat.locator('.approval .verdict.warned', { hasText: 'Skips a test' }).waitFor();
    await chat.getByText('Sent back', { exact: true }).waitFor();
    await shoot('handoff-warned');
    await editor.button('Skip').click();

    await chat.locator('.approval .verdict.passed', { hasText: 'npm test passes · 2 tests' }).waitFor();
    await shoot('handoff-passed');
    await editor.pause();
    await editor.button('Accept All and Run').click();
    await chat.getByText('Committed.').waitFor();
    await chat.locator('.dock .verdict.passed').waitFor();
    assert.deepEqual(
      [project.git('show', `HEAD:${ADD}`), project.git('show', `HEAD:${TEST}`)],
      [workingSums[ADD], brokenSums[TEST]],
    );
  });

  it('that changes a test as asked is done with one note, which accepting confirms', async () => {
    const { editor, chat, project, model, shoot } = await journey({
      files: vatSums,
      settings,
      script: [together(...raiseVat), say('The rate is 20.')],
    });
    await editor.say('Change the VAT rate from 19 to 20 and update the test');
    const card = chat.locator('.verdict.passed', { hasText: 'npm test passes · 3 tests' });
    await card.getByText('1 note').click();
    await card
      .locator('.note', { hasText: 'Tests changed along with the code, and would fail as they were: "rate".' })
      .waitFor();
    assert.deepEqual([model.requests.length, await card.locator('header .button').count()], [2, 0]);
    await card.locator('.link').click();
    await editor.lensLabel('Changed along with the code').waitFor();
    await shoot('note');

    await editor.button('Accept All').click();
    await eventually(() => assert.match(project.read('test/vat.test.js'), /20/));
    await card.locator('.note').waitFor({ state: 'detached' });
    await card.waitFor();
  });

  it('whose check stops at an old lint error says so, and offers the rest', async () => {
    const { editor, chat, shoot } = await journey({
      files: {
        ...workingSums,
        'package.json': '{ "scripts": { "test": "node lint.js && node --test" } }',
        'lint.js': 'console.log("old.js:1 unused"); process.exit(1);\n',
      },
      settings,
      script: [breakAdd, say('Refactored.'), edit(ADD, 'a * b', 'b + a')],
    });
    await editor.say('Refactor add');
    await chat.locator('.verdict.warned', { hasText: 'npm test stopped before its tests' }).waitFor();
    await shoot('not-run-line');
    await editor.expand('verdict');
    await chat.locator('.verdict.warned', { hasText: 'did not run: node --test' }).waitFor();
    await shoot('not-run');
    await editor.button('Run the Rest').click();
    await chat.locator('.verdict.failed').waitFor();
    await editor.expand('verdict');
    await chat.locator('.verdict.failed', { hasText: 'adds two numbers' }).waitFor();
    await editor.pause();
    await editor.button('Repair').click();
    await chat.locator('.verdict.passed', { hasText: 'node --test passes' }).waitFor();
  });

  it('is a new task after a blocked goal has been mended by hand', async () => {
    const { editor, chat, project, shoot } = await journey({
      files: brokenSums,
      settings,
      script: [
        say('Blocked: the test contradicts the comment.'),
        edit(ADD, '// Sums.', '// Addition.'),
        say('Reworded.'),
      ],
    });
    await editor.say('/goal npm test passes');
    await chat.locator('.notice', { hasText: 'cannot be done honestly' }).waitFor();
    await shoot('impasse');
    project.write(ADD, workingSums[ADD]);
    await editor.say('Reword the comment in src/add.js');
    await chat.getByText('Reworded.').waitFor();
    await chat.locator('.verdict.passed').waitFor();
    assert.deepEqual(
      [await chat.getByText('Goal achieved').count(), await chat.locator('.tag', { hasText: 'Steer' }).count()],
      [0, 0],
    );
  });
});
