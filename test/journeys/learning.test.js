import assert from 'node:assert/strict';
import { broken, CHECK, mend, stepOf, textOf } from '../support/agent-scripts.js';
import { edit, eventually, say, together, write } from '../support/script.js';
import { inspect } from './inspect.js';
import { journey } from './journey.js';

const LESSON = 'Never touch state.txt.';
const dialog = ({ page }) => page.locator('.monaco-dialog-box');

describe('learning', () => {
  it('goes from a rejected hunk to a kept lesson, an A/B test that finds it harmful, and its removal', async () => {
    const trip = await journey({
      files: broken,
      settings: { 'tiller.goal.maxAttempts': 1, 'tiller.model.price': { input: 3, output: 15 } },
      script: (request) => (textOf(request).includes(LESSON) ? say('I may not.') : stepOf([mend], request)),
      server: {
        replyAside: (request) =>
          say(
            textOf(request).includes('Leave that file alone')
              ? 'problem: It edited <i>state.txt</i>.\nlesson: Never touch it.'
              : '',
          ),
      },
    });
    const { editor, chat, model, project, shoot } = trip;
    await editor.say(`/goal \`${CHECK}\` passes`);
    await chat.locator('.verdict.passed').waitFor();
    await editor.button('Review').click();
    await editor.lenses('Reject').waitFor();
    await editor.run('Tiller: Reject with a Comment…');
    await editor.answer('What should Tiller do instead?', 'Leave that file alone');

    const card = chat.getByRole('region', { name: 'Proposed lesson' });
    await card.waitFor();
    await shoot('lesson-line');
    await editor.expand('lesson');
    await card.getByText('It edited <i>state.txt</i>.').waitFor();
    assert.deepEqual(
      Object.keys(project.snapshot()).filter((file) => file.includes('lessons')),
      [],
    );
    await editor.reload();
    await editor.expand('lesson');
    await inspect(trip, 'lesson');
    await card.getByRole('button', { name: 'Edit' }).click();
    await card.getByRole('textbox').fill(LESSON);
    await editor.button('Keep').click();
    await card.waitFor({ state: 'detached' });
    assert.match(project.read('.tiller/lessons.md'), /^- Never touch state\.txt\.$/m);

    await editor.say('/new');
    await chat.locator('.welcome').waitFor();
    await editor.say('Mend the state');
    await chat.getByText('I may not.').waitFor();

    await editor.run('Tiller: Show Insights');
    const lessons = editor.insights.getByRole('region', { name: 'Lessons' });
    const asked = model.requests.length;
    await lessons.getByRole('button', { name: 'Test…' }).click();
    await editor.quickInput
      .getByText(/about \d+ min · about \$0\.\d\d · replays: /)
      .first()
      .waitFor();
    await shoot('ab-cost');
    assert.equal(model.requests.length, asked);
    await editor.pick('6 runs with it, and 6 without');
    await chat.getByText('Harmful: fewer passes').waitFor({ timeout: 90_000 });
    await lessons.getByText('flagged for removal').waitFor();
    assert.match(
      await lessons.getByRole('row', { name: /^Passes/ }).innerText(),
      /6\/6 \(61%–100%\)\s+0\/6 \(0%–39%\)/,
    );
    await inspect({ ...trip, chat: editor.insights }, 'insights');

    await lessons.getByRole('button', { name: 'Remove' }).click();
    await lessons.getByText('Lessons that a test found of no help: 1. Stopped: 1 (100%).').waitFor();
    assert.doesNotMatch(project.read('.tiller/lessons.md'), /Never touch/);
    assert.equal(project.read('state.txt'), broken['state.txt']);
    await editor.page.locator('.notification-toast').getByRole('button', { name: 'Undo' }).click();
    await lessons.getByText('flagged for removal').waitFor();
    assert.match(project.read('.tiller/lessons.md'), /Never touch/);

    await editor.run('Tiller: Delete Insights…');
    await dialog(editor).getByRole('button', { name: 'Delete' }).click();
    await editor.insights.getByText('No model has been asked yet.').waitFor();
    await shoot('insights-empty');
  });

  it('improves an answer, and a short one can be the better one', async () => {
    const { editor, chat, shoot } = await journey({
      script: [say('It depends on a great many things, which I cannot all list.'), say('Use a Map.')],
      server: { replyAside: () => say('completeness: new\nusefulness: new\nclarity: new\nremark: It answers.') },
    });
    await editor.say('Which structure fits?');
    await editor.button('Improve This Answer').click();
    const verdict = chat.getByRole('region', { name: 'Verdict on the answer' });
    await verdict.getByText('Not shown to be better').waitFor();
    await editor.button('Rate 5 of 5').click();
    await verdict.getByText('Better than the last answer').waitFor();
    await verdict.getByRole('button').click();
    await verdict.getByText('Confidence 0.8').waitFor();
    await shoot('improve');
  });

  it('tells Accept All of the hunks that were not seen, if the user has opted in', async () => {
    const { editor, chat, project, shoot } = await journey({
      files: { 'a.txt': 'one\n' },
      settings: { 'tiller.insights.focus': true },
      script: [
        together(edit('a.txt', 'one', 'two'), ...['b', 'c', 'd'].map((name) => write(`${name}.txt`, `${name}\n`))),
      ],
    });
    await editor.say('Write four files');
    await chat.getByText('Done.').waitFor();
    await editor.run('Tiller: Review Changes');
    await editor.lenses('Accept').waitFor();
    await editor.pause();
    await editor.page.locator('.editor.modified .view-lines').getByText('two').click();
    await editor.pause();
    await editor.button('Accept All').click();
    await dialog(editor).getByText('3 hunks not yet seen').waitFor();
    assert.equal(project.read('a.txt'), 'one\n');
    await dialog(editor).getByRole('button', { name: 'Accept Anyway' }).click();
    await eventually(() => assert.equal(project.read('d.txt'), 'd\n'));

    await editor.run('Tiller: Show Insights');
    await editor.insights
      .getByRole('region', { name: 'Focus in review' })
      .getByRole('row', { name: /^a\.txt 1 1 [\d.]+ m?s/ })
      .waitFor();
    await shoot('insights-focus');
  });
});
