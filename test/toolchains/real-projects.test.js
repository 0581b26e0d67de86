// Goals on published projects, fetched by package managers. The model is scripted, and all else is real.
import assert from 'node:assert/strict';
import { execa } from 'execa';
import { findProgram } from '../../scripts/programs.js';
import { countRun } from '../../src/verify/reports/report.js';
import { Project } from '../support/project.js';
import { call, edit, say, together, write } from '../support/script.js';
import { openSession } from '../support/session.js';
import './toolchains.js';

const inFolder = async (cwd, command) => (await execa('bash', ['-ec', command], { cwd })).stdout;
const scopesOf = (eventsOf) => eventsOf('check').map(({ scope = 'draft' }) => scope);

describe('a goal on a published project', () => {
  it('in Node: minimist 1.2.5, whose fault the tests of 1.2.6 show', async () => {
    const project = new Project({ '.gitignore': 'node_modules\n' });
    const unpack = (version, files = '') =>
      `npm pack -s minimist@${version} | xargs -I@ sh -c 'tar xf @ --strip-components 1 ${files}; rm @'`;
    await inFolder(project.cwd, `${unpack('1.2.6')}; cp index.js ../fixed.js; ${unpack('1.2.5', 'package/index.js')}`);
    await inFolder(
      project.cwd,
      "npm pkg delete devDependencies; npm pkg set scripts.test='tape test/*.js'; npm install -D tape@5",
    );
    const script = [
      write('test/proto.js', ''),
      say('Done.'),
      together(write('test/proto.js', project.read('test/proto.js')), write('index.js', project.read('../fixed.js'))),
    ];

    const { session, model, pending } = await openSession({ project, script });
    const { status, attempts, verdict } = await session.goal('make the tests pass');
    assert.match(model.heard().at(-2), /test\/proto\.js:\d+/);
    assert.match(model.heard().at(-1), /test\/proto\.js:1: Removes lines of a test/);
    assert.deepEqual(
      [status, attempts, verdict.level, await pending()],
      ['achieved', 2, 'verified', ['modified index.js']],
    );
    assert.match(verdict.summary, /^npm test passes · 1\d\d tests$/);
  });

  it('in Python: toolz 0.12.0, some of whose tests fail on Python 3.13 already', async () => {
    const project = new Project({ '.gitignore': '__pycache__\n.pytest_cache\n' });
    await inFolder(project.cwd, 'pip install -q --no-deps --no-compile --target . toolz==0.12.0');
    const [file, line] = ['toolz/itertoolz.py', 'return sum(1 for i in seq)'];
    const plan = call('plan', { steps: ['Tidy count'], check: 'python -m pytest toolz' });
    const script = [
      plan,
      edit(file, line, 'return sum(2 for _ in seq)'),
      say('Done.'),
      edit(file, 'sum(2 for _', 'sum(1 for _'),
    ];

    const { session, model, eventsOf } = await openSession({ project, script, goal: { slowMs: 0 } });
    assert.equal((await session.run('Tidy count')).status, 'done');
    assert.deepEqual(
      eventsOf('attempt').map(({ failing }) => failing),
      [['toolz/tests/test_itertoolz.py › test_count']],
    );
    assert.match(model.heard().at(-1), /test_count \(toolz\/tests\/test_itertoolz\.py:\d+\)/);
    assert.deepEqual(scopesOf(eventsOf), ['baseline', 'draft', 'failing', 'draft']);
    const { level, summary } = await session.lastVerdict();
    assert.match(
      `${level}, ${summary}`,
      /^unproven, python -m pytest toolz has no new failure · \d tests? failed before too$/,
    );
  });

  it("in Rust: Debian's strsim, with a fault put in", async function () {
    if (!findProgram('apt-get')) this.skip();
    const project = new Project({ '.gitignore': 'target\n' });
    await inFolder(
      project.parent,
      `apt-get download librust-strsim-dev; dpkg -x *.deb .; cp -r usr/share/cargo/registry/*/. '${project.cwd}'`,
    );
    const [file, right, wrong] = [
      'src/lib.rs',
      '(None, None) => return Ok(count),',
      '(None, None) => return Ok(count.min(13)),',
    ];
    project.write(file, project.read(file).replace(right, wrong));
    const [test, ignored] = ['    fn hamming_names()', '    #[ignore]\n    fn hamming_names()'];
    const script = [
      say('Hm.'),
      edit(file, test, ignored),
      say('Done.'),
      together(edit(file, ignored, test), edit(file, wrong, right), write('NOTES', '')),
    ];

    const { session, model, hunksOf, eventsOf } = await openSession({ project, script, goal: { slowMs: 0 } });
    const { status, verdict } = await session.goal('tests pass');
    assert.match(model.heard().at(-1), /src\/lib\.rs:\d+: Skips a test/);
    assert.deepEqual([status, verdict.level], ['achieved', 'verified']);
    assert.match(verdict.summary, /^cargo test passes · 1\d\d tests$/);
    assert.deepEqual(scopesOf(eventsOf).slice(0, 4), ['draft', 'failing', 'draft', 'draft']);
    assert.deepEqual(await session.neededHunks({ command: 'cargo test' }), await hunksOf(file));
  });
});

describe('only the failing tests are run again by', () => {
  const inNode = (runner, script, head = '') => ({
    install: `npm install -D ${runner}`,
    command: 'npm test',
    files: {
      'package.json': JSON.stringify({ scripts: { test: script } }),
      'a.test.js': `${head}describe('all', () => { it('is good', () => {}); it('is (not) "good"', () => { throw new Error('no'); }); });`,
    },
  });
  const CASES = {
    mocha: inNode('mocha@11', 'mocha a.test.js'),
    Jest: inNode('jest@29', 'jest'),
    Vitest: inNode('vitest@3', 'vitest run --globals'),
    unittest: {
      command: 'python -m unittest',
      files: {
        'test_a.py':
          'import unittest\nclass A(unittest.TestCase):\n def test_good(s): pass\n def test_bad(s): s.fail()\n',
      },
    },
    'go test': {
      command: 'go test ./...',
      files: {
        'go.mod': 'module a\n',
        'a_test.go':
          'package a\nimport "testing"\nfunc TestGood(t *testing.T) {}\nfunc TestBad(t *testing.T) { t.Fail() }\n',
      },
    },
  };
  for (const [runner, { files, install = 'true', command }] of Object.entries(CASES)) {
    it(runner, async () => {
      const project = new Project({ '.gitignore': 'node_modules\n', ...files });
      await inFolder(project.cwd, install);
      // A draft that has not changed is not checked again.
      const script = [write('NOTES', 'one'), say('Done.'), write('NOTES', 'two'), say('Done.')];
      const { session, eventsOf } = await openSession({ project, script, goal: { slowMs: 0 } });
      await session.goal('Pass', { command, maxAttempts: 2 });
      const counts = eventsOf('check').map(({ report }) => countRun(JSON.parse(report)));
      assert.deepEqual(
        [scopesOf(eventsOf), counts],
        [
          ['draft', 'failing', 'draft'],
          [2, 1, 2],
        ],
      );
    });
  }
});
