import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { parseReply } from '../../scripts/relay/reply-text.js';
import { startRelay } from '../../scripts/relay/server.js';
import { ModelRouter } from '../../src/index.js';
import { afterTest } from '../support/clean-up.js';
import { picture } from '../support/picture.js';
import { scratchFolder } from '../support/project.js';
import { eventually } from '../support/script.js';
import { openSession, providerFor } from '../support/session.js';
import { onPosix } from '../support/systems.js';

/** The side of whoever answers. Requests are given by their numbers. */
function answererIn(folder) {
  const at = (number, file) => path.join(folder, String(number).padStart(4, '0'), file);
  const read = (number, file) => fs.readFileSync(at(number, file), 'utf8');
  const write = (number, text) => fs.writeFileSync(at(number, 'reply.txt'), text);
  const reaches = (number, status) => eventually(() => assert.equal(read(number, 'status.txt'), `${status}\n`));
  const answer = async (number, text) => {
    await reaches(number, 'waiting');
    write(number, `${text}\n=== end\n`);
    await reaches(number, 'answered');
  };
  return { at, read, write, reaches, answer };
}

async function relayed({ files, provider, folder = scratchFolder() } = {}) {
  const logged = [];
  const relay = await startRelay({ folder, port: 0, log: (line) => logged.push(line) });
  afterTest(() => relay.close());
  const opened = await openSession({ files, router: new ModelRouter([providerFor(relay, provider)]) });
  const ask = (task, options) => opened.session.run(task, { mode: 'quick', ...options });
  return { ...opened, ...answererIn(folder), relay, logged, ask };
}

describe('the relay', () => {
  it('shows a request whole, sends several calls, and then shows only what is new', async () => {
    const { ask, answer, read, draftOf } = await relayed({ files: { 'a.py': 'def f():\n    x = 1\n    return x\n' } });
    const run = ask('Change the number.');
    await answer(
      1,
      `I will change it.
=== edit
path: a.py
--- old_string
    x = 1
    return x
--- new_string
    # "Two": a \\ stays.
    return 2
=== shell
command: echo "key: value" # and a comment`,
    );
    await answer(2, 'It is changed.');
    assert.equal((await run).answer, 'It is changed.');
    assert.equal(await draftOf('a.py'), 'def f():\n    # "Two": a \\ stays.\n    return 2\n');

    const titles = (text) => text.match(/(?<=^#{8} )(?!tool:).*/gm).filter((title) => title !== 'user');
    const results = ['result of edit (call_0001_1)', 'result of shell (call_0001_2)'];
    assert.match(read(1, 'new.md'), /# system\n[^]*# tool: edit\n[^]*"old_string"[^]*Change the number\./);
    assert.deepEqual(titles(read(2, 'request.md')), ['system', 'assistant', ...results]);
    assert.deepEqual(titles(read(2, 'new.md')), results);
    assert.match(read(2, 'new.md'), /continues 0001[^]*key: value\n/);
    assert.doesNotMatch(read(2, 'new.md'), /tool: edit|Change the number/);
  });

  it('says what is wrong with a half-written or malformed reply, and keeps waiting', async () => {
    const { ask, answer, reaches, read, write, at, logged } = await relayed();
    const run = ask('Look around.');
    await reaches(1, 'waiting');
    for (const [text, fault] of [
      ['The first half', /last line is "=== end"/],
      ['=== Grep\nglob: *.py\n=== end\n', /arguments of Grep.*Put the value in quotes/],
    ]) {
      write(1, text);
      await eventually(() => assert.match(read(1, 'error.txt'), fault));
      assert.match(logged.at(-1), fault);
    }
    await answer(1, 'The first half, and the second.');
    assert.equal((await run).answer, 'The first half, and the second.');
    assert.equal(fs.existsSync(at(1, 'error.txt')), false);
  });

  it('marks a request that a steer cancels, and shows its messages again with the steer', async () => {
    const { ask, answer, reaches, read, write, session } = await relayed();
    const run = ask('Say a word.');
    await reaches(1, 'waiting');
    session.injectSteer('In French.');
    await reaches(1, 'cancelled');
    write(1, 'Hello.\n=== end\n');
    await answer(2, 'Bonjour.');
    assert.equal((await run).answer, 'Bonjour.');
    assert.match(read(2, 'new.md'), /Say a word\.[^]*In French\./);
  });

  it('keeps Tiller waiting past its limits on silence, and adds nothing to the reply', async () => {
    const { ask, answer, reaches, eventsOf } = await relayed({ provider: { idleTimeoutMs: 1500 } });
    const run = ask('Think hard.');
    await reaches(1, 'waiting');
    await sleep(3500);
    await answer(1, 'I have.');
    await run;
    const [{ text, calls, reasoning }] = eventsOf('reply');
    assert.deepEqual([text, calls, reasoning, eventsOf('retry')], ['I have.', [], undefined, []]);
  });

  it('takes replies to parallel and side requests in any order, and compares each with its own conversation', async () => {
    const { ask, answer, reaches, read, session, changes } = await relayed();
    const run = ask('Ask two agents.');
    await answer(
      1,
      '=== delegate\ntasks:\n- { role: explore, task: Find apples }\n- { role: explore, task: Find pears }',
    );
    await reaches(3, 'waiting');
    for (const number of [3, 2]) await answer(number, `No ${/Find (apples|pears)/.exec(read(number, 'new.md'))[1]}.`);
    await answer(4, '=== write\npath: a.txt\ncontent: none');
    assert.match(read(4, 'new.md'), /continues 0001[^]*No apples\.[^]*No pears\./);
    await answer(5, 'There are none.');
    await run;

    await changes.accept();
    const message = session.commitMessage(['a.txt']);
    await answer(6, 'Note the lack of fruit');
    assert.equal(await message, 'Note the lack of fruit');
    assert.match(read(6, 'new.md'), /all of it is new[^]*commit/);
  });

  it('writes an image as a file that the request names', async () => {
    const { ask, answer, read, at } = await relayed();
    const image = { kind: 'image', label: 'a.png', mediaType: 'image/png', base64: picture().toString('base64') };
    await Promise.all([ask('Look.', { attachments: [image] }), answer(1, 'Seen.')]);
    assert.deepEqual(fs.readFileSync(at(1, /\[image: (.*)\]/.exec(read(1, 'request.md'))[1])), picture());
  });

  it('lists its model, and refuses what is no streamed chat request', async () => {
    const { relay } = await relayed();
    assert.deepEqual(await providerFor(relay).listModels(), ['relay']);
    const statusOf = async (route, body) => (await fetch(relay.url + route, { method: 'POST', body })).status;
    assert.equal(await statusOf('/responses', '{}'), 404);
    for (const body of ['{', '{"stream":true}', '{"messages":[{"role":"user","content":"Hi"}]}'])
      assert.equal(await statusOf('/chat/completions', body), 400);
  });

  for (const signal of ['SIGINT', 'SIGKILL']) {
    onPosix(it)(`goes on with the next number after ${signal}, and leaves no old request waiting`, async () => {
      const folder = scratchFolder();
      const first = execa('node', ['scripts/relay.js', '--folder', folder, '--port', '0'], { reject: false });
      afterTest(() => first.kill('SIGKILL'));
      let printed = '';
      first.stdout.on('data', (data) => (printed += data));
      await eventually(() => printed.includes('TILLER_MODEL=relay'));
      const body = JSON.stringify({ stream: true, messages: [{ role: 'user', content: 'Hi' }] });
      await fetch(`${/OPENAI_BASE_URL=(\S+)/.exec(printed)[1]}/chat/completions`, { method: 'POST', body });
      first.kill(signal);
      await first;

      const { ask, answer, read, write } = await relayed({ folder });
      assert.equal(read(1, 'status.txt'), 'abandoned\n');
      write(1, 'Too late.\n=== end\n');
      const [result] = await Promise.all([ask('Hello?'), answer(2, 'Hello.')]);
      assert.equal(result.answer, 'Hello.');
    });
  }
});

describe('a reply that is written for the relay', () => {
  const properties = { text: { type: 'string' }, count: { type: 'number' }, steps: { type: 'array' } };
  const tools = [{ function: { name: 'note', parameters: { properties } } }];
  const parse = (text) => parseReply(`${text}\n=== end\n`, tools);

  for (const [name, lines, input] of [
    ['no arguments', '', {}],
    ['a string that looks like a number', 'text: 19\ncount: 19', { text: '19', count: 19 }],
    ['quotes and spaces in a string', "text:   'use strict'; # a: b", { text: "  'use strict'; # a: b" }],
    ['a list', 'steps:\n- One\n- "Two: more"', { steps: ['One', 'Two: more'] }],
    ['a block with blank lines and a diff', '--- text\n\n--- a/b\n', { text: '\n--- a/b\n\n' }],
    ['an empty block', '--- text', { text: '' }],
    ['markers inside a YAML block', 'text: |-\n  === end\n  --- text', { text: '=== end\n--- text' }],
    ["Windows' line ends", 'count: 1\r\n--- text\r\na\r', { count: 1, text: 'a\n' }],
  ]) {
    it(`may have ${name}`, () => assert.deepEqual(parse(`=== note\n${lines}`).calls, [{ name: 'note', input }]));
  }

  for (const [name, text, fault] of [
    ['nothing', '', /neither text nor a call/],
    ['broken YAML', '=== note\nsteps: [One', /arguments of note cannot be read/],
    ['words in the place of arguments', '=== note\nSome words', /name: value/],
    ['a value that YAML would cut short', '=== note\nsteps:\n- Close #3', /drop "#3"/],
    ['an argument twice', '=== note\ntext: a\n--- text\nb', /text twice/],
  ]) {
    it(`is refused if it has ${name}`, () => assert.throws(() => parse(text), fault));
  }
});
