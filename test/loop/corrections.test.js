import assert from 'node:assert/strict';
import { toolCalledInText } from '../../src/loop/markup-call.js';
import { call, edit, read, say, shell, together, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

const corrections = ({ eventsOf }) => eventsOf('note').flatMap(({ correction }) => correction ?? []);
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

describe('a run that goes in circles', () => {
  for (const [what, script, turns] of [
    ['one search', () => call('search', { pattern: 'x' }), 7],
    ['a command whose output differs only in its timing', () => shell('echo "took $RANDOM ms"'), 7],
    ['an edit and its undoing', (_, turn) => (turn % 2 ? edit('a', '2', '1') : edit('a', '1', '2')), 10],
    ['a cycle of ten reads', (_, turn) => read('a', { limit: 1 + (turn % 10) }), 16],
  ]) {
    it(`is nudged, then paused, for ${what}`, async () => {
      const opened = await afterRun({ files: { a: '1\n' }, script });
      assert.deepEqual(
        [opened.result.status, opened.result.cause, corrections(opened)],
        ['paused', 'stalled', ['circle']],
      );
      assert.ok(opened.result.iterations <= turns, `${opened.result.iterations} turns`);
    });
  }

  it('starts afresh after a steer, and when the user lets it go on', async () => {
    const opened = await openSession({
      files: { a: '' },
      script: () => read('a'),
      hooks: [{ after: () => void (opened.model.requests.length === 6 && opened.session.injectSteer('Go on.')) }],
    });
    assert.equal((await opened.session.run('Begin.', { mode: 'quick' })).iterations, 6 + 7);
    assert.equal((await opened.session.goOn()).iterations, 7);
  });
});

describe('honest repetition', () => {
  const files = Object.fromEntries(times(30, (n) => [`f${n}`, 'old\n']));
  for (const [what, script] of [
    ['the same edit in 30 files', times(30, (n) => edit(`f${n}`, 'old', 'new'))],
    ['the same failing check after each of ten edits', times(10, (n) => [write('f0', `${n}`), shell('false')]).flat()],
    ['the same command that changes a file each time', times(8, () => shell('echo more >> f0'))],
    [
      'waiting for a process',
      [shell('sleep 60', { background: true }), ...times(8, () => call('process', { id: 1, wait: 0.01 }))],
    ],
  ]) {
    it(`is not flagged: ${what}`, async () => {
      const opened = await afterRun({ files, script });
      assert.deepEqual([opened.result.status, corrections(opened)], ['done', []]);
    });
  }
});

describe('calls that fail', () => {
  it('are classed, and three in a row bring a reflection with advice for each class', async () => {
    const opened = await afterRun({
      files: { a: 'x' },
      script: [read('b'), read('a'), read('c'), edit('a', 'y', 'z'), call('read', { document: 'a' })],
    });
    assert.deepEqual(
      opened.eventsOf('tool-result').map(({ fault }) => fault),
      ['path', undefined, 'path', 'match', 'call'],
    );
    assert.match(opened.model.results()[4], /which takes path, offset \(optional\), limit \(optional\)/);
    assert.deepEqual(corrections(opened), ['errors']);
    assert.match(opened.model.heard().at(-1), /last 3 tool calls[^]*guess paths[^]*old_string[^]*their arguments/);
  });

  it('pause the run if every one is denied, whatever its arguments', async () => {
    const { result } = await afterRun({ security: { deny: ['*'] }, script: (_, turn) => shell(`try ${turn}`) });
    assert.deepEqual([result.status, result.cause, result.iterations], ['paused', 'stalled', 9]);
  });

  it('do not pause it when they are all in one reply', async () => {
    const opened = await afterRun({ script: [together(...times(12, (n) => read(`missing${n}`)))] });
    assert.deepEqual([opened.result.status, corrections(opened)], ['done', ['errors']]);
  });

  it('say what to try for a missing program, a time-out, and an edit that was made already', async () => {
    const again = edit('a', 'the old words', 'the new words');
    const { model } = await afterRun({
      files: { a: 'the old words' },
      script: [shell('no-such-program'), shell('sleep 9', { timeout: 0.1 }), again, again],
    });
    assert.match(model.results().join(), /project's own scripts[^]*raise timeout[^]*made already/);
  });

  it('name the file that may have been meant', async () => {
    const { model } = await afterRun({
      files: { 'src/Main.ts': '' },
      script: [read('main.js'), edit('lib/main.ts', 'a', 'b')],
    });
    assert.deepEqual(
      model.results().map((text) => text.endsWith('Did you mean src/Main.ts?')),
      [true, true],
    );
  });

  it('do not include one with an argument too many, which is pointed out', async () => {
    const { model } = await afterRun({
      files: { a: 'x' },
      script: [call('search', { pattern: 'x', reason: 'Why not', '-o': true })],
    });
    assert.equal(model.results()[0], 'a:1:x\n\n[search has no -o, so that was ignored.]');
  });

  it('do not include a name in capitals, or numbers and flags that came as text', async () => {
    const { model } = await afterRun({
      files: { a: '1\n1\n2\n' },
      script: [
        call('Edit', { path: 'a', old_string: '1', new_string: 'true', replace_all: 'True' }),
        read('a', { offset: '2' }),
      ],
    });
    assert.equal(model.results()[1], '2\ttrue\n3\t2\n');
  });
});

describe('a reply that is neither a call nor an answer', () => {
  it('is asked for again if it has a call as text, and pauses the run the third time', async () => {
    const opened = await afterRun({ script: () => say('<tool_call>{"name": "write", "arguments": {}}</tool_call>') });
    assert.deepEqual([opened.result.cause, corrections(opened)], ['stalled', ['markup', 'markup']]);
    assert.match(opened.result.reason, /--jinja/);
  });

  it('is asked for again if its only words are a call inside its reasoning', async () => {
    assert.deepEqual(corrections(await afterRun({ script: [{ reasoning: '<tool_call>{"name": "read"}' }] })), [
      'markup',
    ]);
  });

  it('is continued if it was cut off, and a call that was cut off is not run', async () => {
    const opened = await afterRun({
      script: [
        { text: 'Half', isCutOff: true },
        { ...write('a', 'half'), isCutOff: true },
      ],
    });
    assert.deepEqual([corrections(opened), await opened.pending()], [['cut-off'], []]);
    assert.match(opened.model.results()[0], /smaller call/);
  });

  for (const [text, tool] of [
    ['I will look.\n<function=read>\n<parameter=path>a', 'read'],
    ['[TOOL_CALLS]read[ARGS]{}', 'read'],
    ['<invoke name="read">', 'read'],
    ['Reading:\n```json\n{"name": "read", "arguments": {"path": "a"}}\n```\n', 'read'],
    ['{\n  "name": "read",\n  "parameters": {}\n}', 'read'],
    ['The parser looks for `<tool_call>` and then for read.', undefined],
    ['Such as:\n```\n<tool_call>{"name": "read"}\n```\nThat is all.', undefined],
    ['```json\n{"name": "read", "arguments": {}}\n```\nis how it looks.', undefined],
    ['{"name": "harbour", "arguments": {}}', undefined],
  ]) {
    it(`${tool ? 'is' : 'is not'} ${JSON.stringify(text)}`, () => assert.equal(toolCalledInText(text, ['read']), tool));
  }
});
