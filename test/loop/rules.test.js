import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { toolsOfRole } from '../../src/agents/role-tools.js';
import { itemsOf, parseFrontMatter } from '../../src/loop/prompt/front-matter.js';
import { editorVariables, expandPrompt } from '../../src/loop/prompt/prompt-variables.js';
import { createDefaultRegistry } from '../../src/tools/default-registry.js';
import { Project } from '../support/project.js';
import { read } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';
import { needsSandbox } from '../support/systems.js';

/** The words in capitals that start with RULE, as often as a request has them. */
const rulesIn = (request) => JSON.stringify(request.messages).match(/RULE[A-Z]+/g) ?? [];

describe("other agents' rule files", () => {
  const FILES = {
    'AGENTS.md': 'RULESAME\n',
    'CLAUDE.md': '@AGENTS.md\n',
    '.github/copilot-instructions.md': 'RULESAME\n',
    '.clinerules/a.md': 'RULECLINE\n',
    '.clinerules/workflows/b.md': 'RULEWORKFLOW\n',
    '.cursor/rules/always.mdc': '---\ndescription:\nglobs:\nalwaysApply: true\n---\nRULEALWAYS\n',
    '.cursor/rules/web/ts.mdc': '---\nglobs: *.{ts,tsx}, lib/**\nalwaysApply: false\n---\nRULETS\n',
    '.cursor/rules/asked.mdc': '---\ndescription: Use for: billing\n---\nRULEASKED\n',
    '.cursor/rules/manual.mdc': 'RULEMANUAL\n',
    '.github/instructions/py.instructions.md': "---\napplyTo: '**/*.py,**/*.pyi'\n---\nRULEPY\n",
    'src/CLAUDE.md': 'RULESRC\n',
  };
  for (const [how, save] of Object.entries({
    'as they are': (text) => text,
    'with CRLF and a byte order mark': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
    'in UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  })) {
    it(`are sent once, each when it applies, if they are saved ${how}`, async () => {
      const saved = Object.entries(FILES).map(([file, text]) => [file, save(text)]);
      const files = { ...Object.fromEntries(saved), 'src/a.ts': '', 'b.py': '', 'c.py': '' };
      const { model } = await afterRun({ files, script: [read('src/a.ts'), read('b.py'), read('c.py')] });
      const first = ['RULESAME', 'RULEALWAYS', 'RULECLINE'];
      const second = [...first, 'RULETS', 'RULESRC'];
      assert.deepEqual(model.requests.map(rulesIn), [first, second, [...second, 'RULEPY'], [...second, 'RULEPY']]);
      assert.match(model.requests[0].messages[0].content, /- \.cursor\/rules\/asked\.mdc: Use for: billing/);
    });
  }

  it('with the same text in two folders hold for both, and each imports its own file', async () => {
    const rule = 'RULETWICE, and see @style.md';
    const files = { 'a/AGENTS.md': rule, 'b/AGENTS.md': rule, 'a/style.md': 'RULEA', 'b/style.md': 'RULEB' };
    const { model } = await afterRun({ files: { ...files, 'a/x': '', 'b/x': '' }, script: [read('a/x'), read('b/x')] });
    assert.deepEqual(rulesIn(model.requests.at(-1)), ['RULETWICE', 'RULEA', 'RULEB']);
    assert.match(model.heard().at(-1), /The rules from a\/AGENTS\.md also hold for the files in b\//);
  });

  it('are not sent if .tillerignore lists them, even through a link', async () => {
    const project = new Project({
      'AGENTS.md': 'RULEA',
      'docs/b.md': 'RULEB',
      '.tillerignore': 'AGENTS.md\nCLAUDE.md\n',
    });
    project.write('CLAUDE.md', { link: 'docs/b.md' });
    assert.deepEqual(rulesIn((await afterRun({ project })).model.requests[0]), []);
  });

  it('import files, also in a circle, but no secret, ignored or outside file, and nothing that is quoted as code', async () => {
    const project = new Project({
      'CLAUDE.md':
        'See @docs/a.md, and @package.json. Not `@docs/code.md`, @types/node or me@docs/code.md.\n@.env @local.json @link.md @../outside.md @.git/config',
      'docs/a.md': 'RULEA @b.md',
      'docs/b.md': 'RULEB @a.md @../CLAUDE.md',
      'docs/code.md': 'RULECODE',
      'package.json': '{ "name": "RULEPACKAGE" }',
      '.env': 'RULESECRET',
      'local.json': 'RULEIGNORED',
      '.gitignore': 'local.json\n',
    });
    fs.writeFileSync(path.join(project.cwd, '../outside.md'), 'RULEOUTSIDE');
    project.write('link.md', { link: '.env' });
    const { model } = await afterRun({ project });
    assert.deepEqual(rulesIn(model.requests[0]), ['RULEA', 'RULEB', 'RULEPACKAGE']);
    assert.doesNotMatch(model.requests[0].messages[0].content, /repositoryformatversion/);
  });
});

describe('the first request', () => {
  it('tells the branch, what is uncommitted, the commands and the sandbox, and a later branch comes as a message', async () => {
    await needsSandbox();
    const scripts = { test: 'node --test', lint: 'eslint .' };
    const project = new Project(
      { 'package.json': JSON.stringify({ scripts }), 'pnpm-lock.yaml': '', 'a.js': '' },
      { git: true },
    );
    project.git('checkout', '-qb', 'first');
    for (const file of ['a.js', 'new.js', '.env']) project.write(file, 'A=1');
    const { session, model } = await openSession({ project });
    await session.run('Look.', { mode: 'quick' });
    project.git('checkout', '-qb', 'second');
    await session.run('Again.', { mode: 'quick' });
    const [system, later] = model.requests.map(({ messages }) => messages[0].content);
    assert.match(
      system,
      /Git branch: first\n.*changes at the start: M a\.js, \?\? new\.js\nPackage manager: pnpm\nTest command: pnpm test\nLint: pnpm run lint\nCommands run in a sandbox/,
    );
    assert.deepEqual([later, model.heard().filter((text) => /branch/.test(text))], [system, ['Git branch: second']]);
  });
});

describe('front matter that is not quite YAML', () => {
  const { description, field } = parseFrontMatter(
    '---\nname: a: b\ndescription: >\n  Folded\n  text.\ntools:\n  - Read\n  - Grep\nglobs:\n  - **/*.ts\n  - *.md\nhint: [x] [y]\npaths: [*.js, "a/{b,c}"]\n---\nBody',
  );
  it('keeps its folded text', () => assert.equal(description, 'Folded text.'));
  it('keeps its lists', () =>
    assert.deepEqual(
      ['tools', 'globs', 'paths'].map((name) => itemsOf(field(name))),
      [
        ['Read', 'Grep'],
        ['**/*.ts', '*.md'],
        ['*.js', 'a/{b,c}'],
      ],
    ));
  it('keeps the faulty field as text', () => assert.equal(field('name'), 'a: b'));
});

describe("a role's tools", () => {
  for (const [front, isForEditor, expected] of [
    [
      "tools: ['search', 'read/readFile', 'edit/editFiles', 'execute/runInTerminal']",
      true,
      'read search list edit write shell process',
    ],
    ["tools: ['codebase', 'web/fetch', 'github/*']", true, 'read search list fetch mcp_find mcp_call'],
    ["tools: ['edit']", true, 'read edit write'],
    ["tools: ['*']", true, undefined],
    ['tools: Read, Edit, Bash(git diff:*, git log:*)', false, 'read edit shell'],
    ['disallowedTools: Write, Edit, Bash', false, 'read search list process handoff release fetch'],
    ['tools: []', false, ''],
  ]) {
    it(`are ${expected ?? 'all'} for ${front}`, () => {
      const { field } = parseFrontMatter(`---\n${front}\n---\n`);
      assert.equal(toolsOfRole(field, createDefaultRegistry().all(), isForEditor)?.join(' '), expected);
    });
  }
});

describe("a prompt file's variables", () => {
  const project = { root: '/code/shop', isVisible: (file) => file !== '.env' };
  const editor = (openFile) => editorVariables({ openFile, selection: { text: 'cost $1 ${file}' } }, project);
  for (const [body, typed, expected, values] of [
    ['Fix $1 with $2', '12 "high priority" today', 'Fix 12 with high priority\n\ntoday'],
    ['From $0 to $1', 'a b', 'From a to b'],
    ['$ARGUMENTS[1], of $ARGUMENTS', 'a b', 'b, of a b'],
    ['It costs $100 or $1.50 in ${currency}', 'now', 'It costs $100 or $1.50 in ${currency}\n\nnow'],
    [
      '${selection} in ${file} of ${workspaceFolder}',
      '',
      'cost $1 ${file} in src/a.js of /code/shop',
      editor('src/a.js'),
    ],
    ['${selection} in ${fileBasename}', '', '[no selection] in .env', editor('.env')],
  ]) {
    it(`are filled in: ${body}`, () => assert.equal(expandPrompt(body, typed, values), expected));
  }
});
