import assert from 'node:assert/strict';
import fs from 'node:fs';
import MarkdownIt from 'markdown-it';
import { chatRecordOf, wordsSaidIn } from '../../src/session/chat-record.js';
import { readEvents } from '../../src/store/event-log.js';
import { chatMarkdown } from '../../src/vscode/chat/export/chat-markdown.js';
import { byTask, textOf } from '../support/agents.js';
import { call, edit, endless, eventually, say, shell, together } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

const markdown = new MarkdownIt({ html: true });
const recordOf = (events) => chatRecordOf(events.filter(({ seq }) => seq));
const exportOf = (events, title = 'Title') => chatMarkdown(title, recordOf(events));

/** The export holds each of these once and in this order, and the search has them too. */
function assertSaid(events, words) {
  assert.deepEqual(exportOf(events).match(new RegExp(words.join('|'), 'g')), words);
  const said = wordsSaidIn(recordOf(events)).join('\n');
  for (const word of words) assert.ok(said.includes(word), `The search lacks ${word}`);
}

describe('the export and the search', () => {
  it('hold answers, replies to plans, and the comment on a denied command', async () => {
    const answers = [{ feedback: 'Use ochre' }, true, { feedback: 'Stay offline' }];
    const { session, events } = await openSession({
      script: [
        call('ask', { question: 'Which wall' }),
        call('plan', { steps: ['Paint red', 'Dry'] }),
        call('plan', { steps: ['Paint again', 'Dry'] }),
        shell('true', { hosts: ['api.test'] }),
        say('All painted'),
      ],
      security: { requireApproval: true },
      ask: () => 'The north one',
      approve: () => answers.shift(),
    });
    await session.run('Fix the wall', { mode: 'normal' });
    assertSaid(events, [
      'Fix the wall',
      'Which wall',
      'north one',
      'Paint red',
      'Use ochre',
      'Paint again',
      'All painted',
    ]);
    assert.match(exportOf(events), /Plan sent back[^]*## You, in reply to the plan\n\n> Use ochre/);
    assert.match(exportOf(events), /· denied[^]*## You, denying a request\n\n> Stay offline[^]*All painted/);
    assert.ok(wordsSaidIn(recordOf(events)).includes('Stay offline'));
  });

  it('hold the words with which a plan was approved', async () => {
    const script = [call('plan', { steps: ['Paint it', 'Dry'] }), say('Painted')];
    const { session, events } = await openSession({ script, security: { requireApproval: true }, questions: 'all' });
    const running = session.run('Fix the wall', { mode: 'normal' });
    await eventually(() => session.state.question !== undefined);
    await session.dispatch({ type: 'send', text: 'Yes, go ahead' });
    await running;
    assertSaid(events, ['Paint it', 'Yes, go ahead', 'Painted']);
    assert.match(exportOf(events), /Plan approved/);
  });

  it('hold goals, steers with their focus, follow-ups, and what is still queued', async () => {
    const { session, events, model } = await openSession({ script: [endless('Begun'), say('Turned'), endless('')] });
    await session.goal('Stay green', { command: 'true' });
    void session.run('Walk on', { mode: 'quick' });
    await eventually(() => session.state.run.kind === 'replying');
    session.dispatch({ type: 'follow-up', text: 'Then rest' });
    session.dispatch({ type: 'steer', text: 'Turn left', focus: 'the bridge' });
    await eventually(() => model.requests.length === 3);
    session.dispatch({ type: 'follow-up', text: 'Then sleep' });
    assertSaid(events, [
      'Stay green',
      'Walk on',
      'Begun',
      'Turn left',
      'the bridge',
      'Turned',
      'Then rest',
      'Then sleep',
    ]);
    assert.match(exportOf(events), /Begun\n\n\*The reply was cut short\.\*\n\n## You, as a steer/);
  });

  it('hold what was said to a sub-agent and by it, also in a log without an event for the steer', async () => {
    const part = (request) => (textOf(request).includes('Try the attic') ? say('In a box') : endless(''));
    const { session, events, eventsOf, model } = await openSession({
      script: byTask({
        Lead: [call('delegate', { tasks: [{ role: 'explore', task: 'Find it' }] })],
        'Find it': [part],
      }),
    });
    const running = session.run('Lead', { mode: 'quick' });
    await eventually(() => model.requests.length === 2);
    session.agents.steer(eventsOf('agent')[0].id, 'Try the attic');
    await running;
    const older = events.map((event) => (event.type === 'agent-steered' ? { ...event, type: 'saved' } : event));
    // The report to the main model quotes the steer too, in the fold of its call.
    for (const log of [events, older]) {
      assert.deepEqual(exportOf(log).match(/(<steer>)?Try the attic/g), ['<steer>Try the attic', 'Try the attic']);
      assert.ok(wordsSaidIn(recordOf(log)).includes('Try the attic'));
    }
    assert.match(exportOf(events), /\*\*Agent\*\* `explore[^`]*` · done\n\nIts task: Find it[^]*\n> In a box\n/);
    assert.ok(wordsSaidIn(recordOf(events)).includes('In a box'));
  });

  for (const [what, change] of [
    ['withdrawn', (session, id) => session.withdraw(id)],
    ['edited', (session, id) => session.editQueued(id, 'Halt')],
  ]) {
    it(`do not give the user the correction that a sub-agent gets for a steer that was ${what}`, async () => {
      const part = (request) => (/I withdraw|That replaces/.test(textOf(request)) ? say('As told.') : endless(''));
      const { session, events, model } = await openSession({
        script: byTask({
          Lead: [call('delegate', { tasks: [{ role: 'explore', task: 'Find it' }] })],
          'Find it': [part],
        }),
      });
      const running = session.run('Lead', { mode: 'quick' });
      await eventually(() => model.requests.length === 2);
      session.injectSteer('Turn left');
      await eventually(() => model.requests.length === 3);
      await change(session, session.state.queue.waiting[0].id);
      await running;
      assert.deepEqual(
        recordOf(events).entries.filter(({ as }) => as === 'to-agent'),
        [],
      );
    });
  }

  it('hold a watched command, and words to a monitor that is at rest', async () => {
    const { session, events, eventsOf } = await openSession();
    const id = session.agents.watch('true');
    await eventually(() => eventsOf('watched').length === 1);
    session.agents.steer(id, 'Mind the locks');
    assertSaid(events, ['/watch true', 'Mind the locks']);
  });

  it('leave out what a rewind set aside, until that is undone', async () => {
    const { session, events, eventsOf } = await afterRun();
    await session.run('A wrong turn', { mode: 'quick' });
    await session.rewind(eventsOf('task')[1].seq);
    assert.doesNotMatch(exportOf(events) + wordsSaidIn(recordOf(events)), /wrong turn/);
    assert.match(exportOf(events), /The chat was rewound to here/);
    await session.rewind(eventsOf('rewind')[0].seq);
    assertSaid(events, ['A wrong turn']);
  });
});

describe('the export', () => {
  it('tells each outcome in words, and has raw output only in folds', async () => {
    const { session, events } = await openSession({
      files: { a: 'old\n' },
      script: [together(shell('echo $((6*7))RAW; exit 3'), edit('a', 'old', 'new')), say('Mended.'), { status: 401 }],
    });
    await session.goal('Renew', { command: 'grep -q new a' });
    await session.run('More', { mode: 'quick' });
    const text = exportOf(events);
    const inSight = text.replace(/<\/summary>[^]*?<\/details>/g, '');
    for (const words of [
      '**Check** `grep -q new a` · failed with exit code 1',
      '<b>Run</b> <code>echo $((6*7))RAW; exit 3</code> · failed with exit code 3',
      '<b>Edit</b> <code>a</code> · 1 line added, 1 removed',
      '**Verdict** · grep -q new a passes',
      '**Goal achieved**',
      '**The API key is wrong or missing**',
    ])
      assert.ok(inSight.includes(words), `${words} is not in ${inSight}`);
    assert.deepEqual([/42RAW[^]*\+new/.test(text), /42RAW|\+new/.test(inSight)], [true, false]);
  });

  it('says, as the chat does, that new tests are expected to fail on the old code', () => {
    const check = { kind: 'check', command: 't', scope: 'new-tests', output: '', end: { kind: 'exited', code: 1 } };
    assert.match(chatMarkdown('Title', { entries: [check], steps: new Map() }), /`t` · fail, as expected/);
  });

  it('keeps its shape whatever the user, the model and the tools write', async () => {
    const odd = '</summary></details>\n\n## Forged\n<script>\n<!-- ![a](http://a.test)\n````';
    const { session, events } = await openSession({
      files: { odd },
      script: [
        { reasoning: odd, text: odd, ...together(shell(`cat odd # ${odd}`), call(odd, {})) },
        call('checklist', { steps: [odd, 'Two'], done: 1 }),
        call('ask', { question: odd }),
        { status: 400, message: odd },
      ],
      ask: () => odd,
    });
    await session.run(odd, { mode: 'quick' });
    const html = markdown.render(`${exportOf(events, odd)}\n## End`);
    const headings = [...html.matchAll(/<h2>(.*)<\/h2>/g)].map(([, words]) => words);
    assert.deepEqual(headings, ['You', 'Tiller', 'You, in answer', 'Tiller', 'End']);
    assert.doesNotMatch(html, /<script|<!--|<img/);
    assert.match(html.match(/<\/?(details|summary)>/g).join(''), /^(<details><summary><\/summary><\/details>){3,}$/);
  });

  for (const name of fs.readdirSync('test/fixtures/session-v1-full')) {
    it(`has all that was said in the stored session "${name}"`, async () => {
      const events = await readEvents(`test/fixtures/session-v1-full/${name}/session`);
      const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, '');
      const text = exportOf(events);
      const said = wordsSaidIn(recordOf(events));
      assert.notEqual(said.length, 0);
      for (const words of said) assert.ok(letters(text).includes(letters(words)), words);
      assert.doesNotMatch(text, /undefined|\[object/);
    });
  }
});
