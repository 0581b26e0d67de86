import assert from 'node:assert/strict';
import { eventually, read, say, scriptedModel, together, write } from '../support/script.js';
import { gate, journey } from './journey.js';

describe('the settings for models', () => {
  it('sends the work to the cheapest model, and summaries to their own', async () => {
    const wordy = (_, turn) =>
      turn < 8
        ? { text: `Step ${turn}. ${'Words. '.repeat(500)}`, ...read('a', { limit: turn + 1 }) }
        : say('All read.');
    const [cheap, scribe] = [await scriptedModel(wordy), await scriptedModel()];
    const {
      editor,
      chat,
      model: dear,
    } = await journey({
      files: { a: 'line\n'.repeat(10) },
      settings: {
        'tiller.model.strategy': 'cost',
        'tiller.model.price': { input: 10, output: 10 },
        'tiller.model.fallbacks': [
          { name: 'cheap', baseUrl: cheap.url, contextWindow: 8000, price: { input: 1, output: 1 } },
        ],
      },
    });
    await editor.run('Tiller: Set Up a Model for Summaries');
    await editor.pick('Another OpenAI-compatible server…');
    await editor.answer('Base URL', scribe.url);
    await editor.answer('API key', '');
    await editor.pick('scripted');
    await editor.notification('writes its summaries with scripted').waitFor();

    await editor.say('Explain a.');
    await chat.getByText('All read.').waitFor();
    assert.match(scribe.sideRequests.at(-1).messages[0].content, /^You write notes/);
    assert.deepEqual([dear.requests.length, dear.sideRequests.length, cheap.sideRequests.length], [0, 0, 0]);
  });

  it('lets a reply finish, takes steers one at a time and follow-ups together, and runs reads in turn', async () => {
    const typed = gate();
    const { editor, chat, model } = await journey({
      files: { a: '', b: '' },
      script: [{ text: 'Begun', until: typed, ...together(read('a'), read('b'), write('c', 'C')) }],
      settings: {
        'tiller.steering.interrupts': false,
        'tiller.steering.steerMode': 'one-at-a-time',
        'tiller.steering.followUpMode': 'all',
        'tiller.run.toolExecution': 'sequential',
      },
    });
    await editor.say('Go.');
    await chat.getByText('Begun').waitFor();
    for (const text of ['First steer', 'Second steer']) await editor.say(text);
    for (const text of ['Then this', 'And that']) await editor.say(text, 'Alt+Enter');
    await chat.locator('.queued', { hasText: 'And that' }).waitFor();
    typed.open();

    await eventually(() => assert.equal(model.requests.length, 4));
    const said = ({ messages }) => JSON.stringify(messages).match(/(First|Second) steer|Then this|And that/g) ?? [];
    assert.deepEqual(
      model.requests.map((request) => said(request).length),
      [0, 1, 2, 4],
    );
    assert.match(model.results()[2], /^Created c/);
    const calls = editor.loggedEvents().filter(({ type }) => type.startsWith('tool-'));
    assert.deepEqual(
      calls.slice(0, 2).map(({ type }) => type),
      ['tool-start', 'tool-result'],
    );
  });
});
