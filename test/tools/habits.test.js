// Calls in the forms that models know from other agents.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { createDefaultRegistry } from '../../src/tools/default-registry.js';
import { validate } from '../../src/tools/validate.js';
import { Project } from '../support/project.js';
import { call, edit, read, shell, write } from '../support/script.js';
import { afterRun } from '../support/session.js';
import { needsSandbox } from '../support/systems.js';

const registry = createDefaultRegistry();
function taken(name, input) {
  const valid = validate({ id: 'a', name, arguments: JSON.stringify(input) }, registry);
  return [valid.tool.name, valid.input];
}

describe("another agent's call", () => {
  for (const [name, input, ...expected] of [
    ['Bash', { command: 'ls', timeout: 120_000 }, 'shell', { command: 'ls', timeout: 120 }],
    ['shell', { command: 'ls', timeout: 1800 }, 'shell', { command: 'ls', timeout: 1800 }],
    ['shell', { command: ['bash', '-lc', 'ls | wc'] }, 'shell', { command: 'ls | wc' }],
    ['shell', { command: ['ls', 'a b'] }, 'shell', { command: "ls 'a b'" }],
    ['shell', { cmd: ['bash', '-lc', 'ls'], with_escalated_permissions: false }, 'shell', { command: 'ls' }],
    ['process', { task_id: '1', block: true, timeout: 5000 }, 'process', { id: 1, wait: 5 }],
    [
      'edit',
      { path: 'a', old_string: 'x', new_string: '', edits: [{ old_string: '', new_string: '' }] },
      'edit',
      { path: 'a', old_string: 'x', new_string: '', edits: [] },
    ],
    ['KillShell', { shell_id: '1' }, 'process', { id: 1, stop: true }],
    ['BashOutput', { bash_id: '1' }, 'process', { id: 1 }],
    ['exec_command', { cmd: 'ls', yield_time_ms: 1000, login: false }, 'shell', { command: 'ls' }],
    [
      'shell',
      { command: 'ls', port: 0, timeout: 0, hosts: [''], secrets: null },
      'shell',
      { command: 'ls', hosts: [] },
    ],
    ['read_file', { absolute_path: 'a', offset: 0, limit: 0, column: 0 }, 'read', { path: 'a', offset: 0 }],
    ['read_file', { filePath: 'a', startLine: 3, endLine: 5 }, 'read', { path: 'a', offset: 3, end_line: 5 }],
    ['Glob', { pattern: '**/*.ts' }, 'list', { glob: '**/*.ts' }],
    [
      'Grep',
      { pattern: 'a', '-i': true, '-A': 2, '-n': true },
      'search',
      { pattern: 'a', ignore_case: true, after: 2 },
    ],
    [
      'MultiEdit',
      { file_path: 'a', edits: [{ oldString: 'x', newString: '', replaceAll: null }] },
      'edit',
      { path: 'a', edits: [{ old_string: 'x', new_string: '' }] },
    ],
  ]) {
    it(`is understood: ${name} ${JSON.stringify(input)}`, () => assert.deepEqual(taken(name, input), expected));
  }

  it('is not made whole by leaving out a required argument that is empty', () => {
    assert.throws(() => taken('shell', { command: '' }), /Wrong arguments for shell/);
    assert.throws(() => taken('edit', { path: 'a', old_string: 'x' }), /old_string and new_string, or edits/);
  });

  it('can keep a checklist, and read several files', async () => {
    const todos = ['pending', 'completed', 'cancelled'].map((status) => ({ content: status, status, activeForm: 'x' }));
    const { model, eventsOf } = await afterRun({
      files: { a: 'A\n', b: 'B\n' },
      script: [
        call('TodoWrite', { todos }),
        call('update_plan', { explanation: '', plan: [{ step: 'one', status: 'in_progress' }] }),
        call('read_many_files', { paths: ['a', 'b'] }),
      ],
    });
    assert.deepEqual(
      eventsOf('checklist').map(({ steps, done }) => [steps, done]),
      [
        [['completed', 'pending'], 1],
        [['one'], 0],
      ],
    );
    assert.equal(model.results()[2], '[a]\n1\tA\n\n[b]\n1\tB\n');
  });

  it("is logged under the name of Tiller's tool", async () => {
    const { eventsOf } = await afterRun({ files: { a: 'x' }, script: [call('read_file', { path: 'a' })] });
    assert.equal(eventsOf('tool-result')[0].name, 'read');
  });
});

describe('the tools that a model is told of', () => {
  const names = (model, tools = registry) => tools.specs(model).map(({ name }) => name);

  it('have apply_patch only for the models that were trained on it', () => {
    const offered = ['gpt-5.2', 'openai/gpt-oss-20b', 'claude-opus-4-6'].map((model) =>
      names(model).includes('apply_patch'),
    );
    assert.deepEqual(offered, [true, true, false]);
  });

  it('lose apply_patch with edit or write', () => {
    assert.ok(
      !names(
        'gpt-5.2',
        registry.only((name) => name !== 'write'),
      ).includes('apply_patch'),
    );
  });

  it('take a free-form object as text from Gemini', async () => {
    const argumentsFor = async (model) => {
      const { requests } = (await afterRun({ provider: { model } })).model;
      return requests[0].tools.find((tool) => tool.function.name === 'mcp_call').function.parameters.properties
        .arguments;
    };
    assert.deepEqual(
      [(await argumentsFor('gemini-3-pro')).type, (await argumentsFor('other')).type],
      ['string', 'object'],
    );
  });
});

describe('read', () => {
  it('reaches the end of a very long line', async () => {
    const files = { 'a.min.js': `first\n${'x'.repeat(50_000)}END\r\nlast` };
    const more = (column) => read('a.min.js', { offset: 2, column });
    const { model } = await afterRun({ files, script: [read('a.min.js'), more(2001), more(42_001)] });
    const [start, middle, end] = model.results();
    assert.match(
      start,
      /^1\tfirst\n2\tx{2000}\[48004 more characters\. Read on with offset 2 and column 2001\.\]\n3\tlast$/,
    );
    assert.match(middle, /^2\tx{40000}\[8004 more .* column 42001\.\]/);
    assert.match(end, /^2\tx{8000}END\n3\tlast$/);
  });

  it("opens what a command wrote to /tmp, and no file of the user's that a link there leads to", async () => {
    await needsSandbox('bubblewrap');
    const project = new Project();
    const outside = path.join(project.shared, 'private.txt');
    fs.writeFileSync(outside, 'PRIVATE');
    const links = `ln -s '${outside}' /tmp/link; ln -s '${project.shared}' /tmp/folder; mkfifo /tmp/pipe`;
    const paths = ['/tmp/out.log', '/tmp/link', '/tmp/folder/private.txt', '/tmp/pipe', outside];
    const { model } = await afterRun({
      project,
      script: [shell(`echo LOG > /tmp/out.log; ${links}`), ...paths.map((one) => read(one))],
    });
    const [, log, ...refused] = model.results();
    assert.equal(log, '1\tLOG\n');
    for (const result of refused) assert.match(result, /outside the workspace/);
  });
});

describe('a scratch file in /tmp', () => {
  it('can be written, edited, run, searched and read from its end, and is no part of the draft', async () => {
    await needsSandbox('bubblewrap');
    const file = `/tmp/scratch-${process.pid}/it's.sh`;
    const { model, pending } = await afterRun({
      script: [
        write(file, "echo '$A' é\necho old\n"),
        edit(file, 'old', 'new'),
        shell(`sh "${file}"`),
        call('search', { path: file, pattern: 'new' }),
        read(file, { offset: -1 }),
      ],
    });
    const [written, , ran, ...looked] = model.results();
    assert.match(written, /the user does not get it/);
    assert.match(ran, /^\$A é\nnew\n/);
    assert.deepEqual(looked, [`${file}:2:echo new`, '2\techo new\n']);
    assert.deepEqual([await pending(), fs.existsSync(file)], [[], false]);
  });

  it('is refused without a sandbox, where it would be a real file', async () => {
    const file = `/tmp/scratch-${process.pid}.txt`;
    const { model } = await afterRun({ security: { sandboxMode: 'danger-full-access' }, script: [write(file, 'x')] });
    assert.match(model.results()[0], /outside the workspace/);
    assert.equal(fs.existsSync(file), false);
  });
});

describe('search', () => {
  const files = {
    'a.py': 'one\nTwo\nthree\nfour\nfive\ntwo\n',
    'app/(shop)/[sku]/page.tsx': 'two\n',
    'app/other/page.tsx': 'two\n',
    '.gitignore': 'venv\n',
    'venv/lib/b.py': 'two\n',
  };
  const SHOP = 'app/(shop)/[sku]/page.tsx';

  it('gives context, names or counts, in any case, of the files that a glob or a type names', async () => {
    const project = new Project(files);
    const cases = [
      [
        { ignore_case: true, context: 1, path: 'a.py' },
        'a.py-1-one\na.py:2:Two\na.py-3-three\n--\na.py-5-five\na.py:6:two',
      ],
      [{ files_only: true, context: 2 }, `a.py\n${SHOP}\napp/other/page.tsx`],
      [{ output_mode: 'count', '-i': true, type: 'py' }, 'a.py:2'],
      [{ pattern: 'five.two', multiline: true }, 'a.py:5:five\na.py:6:two'],
      [{ glob: 'app/(shop)/[sku]/*.[jt]sx' }, `${SHOP}:1:two`],
      [{ glob: `${project.cwd}/*.py` }, 'a.py:6:two'],
      [{ glob: '*.py,*.md' }, 'a.py:6:two'],
      [{ glob: '*.tsx *.{md,txt} !app/other/**' }, `${SHOP}:1:two`],
      [{ exclude: '*.tsx, *.md' }, 'a.py:6:two'],
      [{ glob: 'venv/**/*.py' }, 'venv/lib/b.py:1:two'],
      [{ head_limit: 2, offset: 2 }, 'app/other/page.tsx:1:two'],
      [{ pattern: 'FIVE' }, 'No matches. With ignore_case there are some.'],
      [{ glob: '!app/(shop)/**', path: 'app' }, 'app/other/page.tsx:1:two'],
    ];
    const { model } = await afterRun({
      project,
      script: cases.map(([input]) => call('search', { pattern: 'two', ...input })),
    });
    assert.deepEqual(
      model.results(),
      cases.map(([, expected]) => expected),
    );
  });

  it('is there as rg in a command, which then searches the folder and not its input', async () => {
    const { model } = await afterRun({ files, script: [shell('rg -l Two')] });
    assert.match(model.results()[0], /^a\.py\n\[exit code 0/);
  });
});

describe('edit', () => {
  const files = { 'a.txt': 'one\r\ntwo\r\ntwo\r\n' };
  const edits = (...pairs) =>
    call('edit', { path: 'a.txt', edits: pairs.map(([old_string, new_string]) => ({ old_string, new_string })) });

  it('makes none of several edits if one fails, and says which', async () => {
    const { model, pending } = await afterRun({ files, script: [edits(['one', '1'], ['nine', '9'])] });
    assert.match(model.results()[0], /Edit 2 of 2 failed, so none was made\. old_string is not in the file/);
    assert.deepEqual(await pending(), []);
  });

  it('replaces as many places as the model expects, or none', async () => {
    const script = [3, 2].map((count) => edit('a.txt', 'two', '2', { expected_replacements: count }));
    const { model, draftOf } = await afterRun({ files, script });
    assert.match(model.results()[0], /occurs 2 times, and not 3/);
    assert.equal(await draftOf('a.txt'), 'one\r\n2\r\n2\r\n');
  });

  it('names the cause if the text is escaped twice', async () => {
    const { model } = await afterRun({ files, script: [edit('a.txt', 'one\\ntwo', 'x')] });
    assert.match(model.results()[0], /backslashes that the file has not/);
  });

  it('creates a file from an empty old_string, and never overwrites one', async () => {
    const { draftOf, pending } = await afterRun({
      files,
      script: [edit('b.txt', '', 'new\n'), edit('a.txt', '', 'new\n')],
    });
    assert.deepEqual([await pending(), await draftOf('b.txt')], [['added b.txt'], 'new\n']);
  });

  it("keeps read's line numbers out of the file, and the numbers of a table in it", async () => {
    const { model, draftOf } = await afterRun({
      files: { ...files, 't.tsv': '1\t1\n2\t4\n' },
      script: [
        write('a.txt', '1\tone\n2\tx\n'),
        edit('a.txt', '1\tone\n2\ttwo', '1\tone\n2\t2'),
        write('t.tsv', '1\t1\n2\t8\n'),
      ],
    });
    assert.match(model.results()[0], /line numbers/);
    assert.deepEqual([await draftOf('a.txt'), await draftOf('t.tsv')], ['one\r\n2\r\ntwo\r\n', '1\t1\n2\t8\n']);
  });
});
