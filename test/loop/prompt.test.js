import assert from 'node:assert/strict';
import path from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { Project } from '../support/project.js';
import { read, say, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';
import { viteApp } from '../support/web.js';

const systemOf = ({ model }) => model.requests.at(-1).messages[0].content;

describe('the prompt', () => {
  it('has a fixed part of at most 2,200 o200k tokens', async () => {
    const opened = await afterRun();
    const tokens = countTokens(systemOf(opened)) + countTokens(JSON.stringify(opened.model.requests[0].tools));
    assert.ok(tokens <= 2200, `${tokens} tokens`);
  });

  it('takes at most 3,000 tokens in the first request of a web app, with the tools for symbols and the browser', async () => {
    const { model } = await afterRun({ project: viteApp(), browserPath: process.execPath });
    const [{ messages, tools }] = model.requests;
    const tokens = countTokens(JSON.stringify([messages, tools]));
    assert.deepEqual(
      tools.map((tool) => tool.function.name).filter((name) => /symbol|browser/.test(name)),
      ['symbol', 'browser'],
    );
    assert.ok(tokens <= 3000, `${tokens} tokens`);
  });

  it('is shown in its five layers, exactly as it is then sent', async () => {
    const { session, model } = await afterRun({
      files: { 'AGENTS.md': 'Rule', a: 'A' },
      editorContext: () => ({ openFile: 'a' }),
      lessons: () => ['A lesson'],
      script: [read('a')],
    });
    const parts = await session.getPrompt();
    assert.equal(
      parts.map(({ layer }) => layer).join(' '),
      'system configuration context system context lessons input work work work',
    );
    assert.ok(parts.every(({ tokens }) => tokens > 0));

    await session.run('More.', { mode: 'quick' });
    const {
      messages: [system, ...messages],
      tools,
    } = model.requests.at(-1);
    assert.equal(
      system.content,
      parts
        .slice(0, 3)
        .map(({ text }) => text)
        .join('\n\n'),
    );
    assert.deepEqual(
      tools.map((tool) => tool.function),
      parts[3].text.split('\n').map((line) => JSON.parse(line)),
    );
    assert.deepEqual(
      messages.map(({ content }) => content ?? 'read {"path":"a"}'),
      [...parts.slice(4).map(({ text }) => text), 'More.'],
    );
  });

  it('names the files of a small project, and the top of a large one, but none that is ignored', async () => {
    const files = { '.gitignore': '.env\nnode_modules\n', '.env': '', 'src/a.js': '', 'node_modules/x/y.js': '' };
    assert.match(systemOf(await afterRun({ files, git: true })), /start:\n\.gitignore\nsrc\/a\.js$/);
    for (let n = 0; n < 80; n++) files[`src/${n}.js`] = '';
    assert.match(systemOf(await afterRun({ files })), /start:\n\.gitignore\nsrc\/$/);
  });
});

describe("a project's rules", () => {
  for (const [how, files] of Object.entries({
    'with CRLF and a byte order mark': { 'AGENTS.md': '\ufeffOne\r\nTwö\r\n' },
    'with lone carriage returns': { 'AGENTS.md': 'One\rTwö\r' },
    'in UTF-16': { 'AGENTS.md': Buffer.from('\ufeffOne\nTwö', 'utf16le') },
    'through a link': { 'AGENTS.md': { link: 'docs/rules.md' }, 'docs/rules.md': 'One\nTwö' },
  })) {
    it(`are read ${how}`, async () =>
      assert.match(systemOf(await afterRun({ files })), /<rules>\nOne\nTwö\n<\/rules>/));
  }

  it('are not read through a link to a secret, outside or inside, and a loop or a folder does no harm', async () => {
    for (const link of ['../outside.md', '.env', 'AGENTS.md', 'folder.md']) {
      const opened = await afterRun({
        files: { '../outside.md': 'SECRET', '.env': 'SECRET', 'folder.md/a': '', 'AGENTS.md': { link } },
      });
      assert.equal(opened.result.status, 'done');
      assert.doesNotMatch(systemOf(opened), /SECRET/);
    }
  });

  it('come from the top of the repository down to the workspace', async () => {
    const project = new Project({ 'AGENTS.md': 'TOP', 'app/AGENTS.md': 'APP' }, { git: true });
    assert.match(systemOf(await afterRun({ project, cwd: path.join(project.cwd, 'app') })), /TOP[^]*APP/);
  });

  it('for a folder are told once, when the model gets there, and never those of a dependency', async () => {
    const files = {
      'a/AGENTS.md': 'RULE A',
      'b/AGENTS.md': 'RULE B',
      'a/x/1': '',
      'node_modules/AGENTS.md': 'RULE C',
      'node_modules/1': '',
    };
    const { model } = await afterRun({ files, script: [read('node_modules/1'), read('./a/x/1'), write('a/y/2', '')] });
    assert.deepEqual(
      model.requests.map((request) =>
        JSON.stringify(request)
          .match(/RULE \w/g)
          ?.join(),
      ),
      [undefined, undefined, 'RULE A', 'RULE A'],
    );
  });

  it("are not the draft's to change, and the user's change comes as a message that leaves the cache whole", async () => {
    const { session, model, changes } = await afterRun({
      files: { 'AGENTS.md': 'OLD' },
      script: [write('AGENTS.md', 'NEW'), say('Done.')],
    });
    await session.run('Pending.', { mode: 'quick' });
    await changes.accept();
    await session.run('Accepted.', { mode: 'quick' });
    await session.run('Again.', { mode: 'quick' });
    assert.deepEqual(
      model.heard().map((text) => (text.includes('NEW') ? 'NEW' : text)),
      ['Do the task.', 'Pending.', 'NEW', 'Accepted.', 'Again.'],
    );
    assert.equal(new Set(model.requests.map(({ messages }) => messages[0].content)).size, 1);
  });
});

describe('skills', () => {
  it('are listed by what they are for, and their text is left for the model to read', async () => {
    const files = {
      '.agents/skills/ship/SKILL.md': '---\r\nname: ship\r\ndescription: >\r\n  Cut a\r\n  release\r\n---\r\nTHE BODY',
      '.claude/skills/ship/SKILL.md': 'The same skill again',
      '.claude/skills/lint/SKILL.md': '---\ndescription: Use when: lint fails\n---\nTHE BODY',
      '.github/skills/bare/SKILL.md': '# Bare notes\nTHE BODY',
      '.github/skills/README.md': 'No skill',
    };
    assert.deepEqual(systemOf(await afterRun({ files })).match(/^- \..*|THE BODY/gm), [
      '- .agents/skills/ship/SKILL.md: Cut a release',
      '- .github/skills/bare/SKILL.md: Bare notes',
      '- .claude/skills/lint/SKILL.md: Use when: lint fails',
    ]);
  });
});

describe("the editor's context", () => {
  it("goes before the user's words, and again only when it has changed", async () => {
    let context = {
      openFile: 'a',
      selection: { firstLine: 2, lastLine: 3, text: 'CHOSEN' },
      problems: [{ path: 'b', line: 7, message: 'Bad\nthing' }],
    };
    const { session, model } = await afterRun({ editorContext: () => context });
    await session.run('Same.', { mode: 'quick' });
    context = { openFile: 'b' };
    await session.run('Moved.', { mode: 'quick' });
    context = undefined;
    await session.run('Closed.', { mode: 'quick' });
    const [first, ...rest] = model.heard();
    assert.match(first, /a:2-3[^]*CHOSEN[^]*- b:7: Bad thing/);
    assert.deepEqual(
      rest.map((text) => text.split('\n').at(-1)),
      [
        'Do the task.',
        'Same.',
        'Open file: b',
        'Moved.',
        "The user's editor no longer shows what you were told of it.",
        'Closed.',
      ],
    );
  });

  it('keeps its place through a rewind', async () => {
    const { session, eventsOf } = await afterRun({ editorContext: () => ({ openFile: 'a' }) });
    const before = session.getSession();
    await session.run('More.', { mode: 'quick' });
    await session.rewind(eventsOf('task')[1].seq);
    assert.deepEqual(session.getSession(), before);
  });

  it('holds no text of an ignored file', async () => {
    const editorContext = () => ({
      openFile: '.env',
      selection: { firstLine: 1, lastLine: 1, text: 'SECRET' },
      problems: [{ path: '.env', line: 1, message: 'SECRET' }],
    });
    const { session, model } = await openSession({ files: { '.gitignore': '.env' }, editorContext });
    await session.run('Go.', { mode: 'quick' });
    assert.doesNotMatch(model.heard().join(), /SECRET/);
  });
});
