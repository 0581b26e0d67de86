// Runs the benchmarks of verdicts on the built library, with a repository and exercises that are made here.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { exercisesOf } from '../../scripts/bench-verdicts/exercises.js';
import { HARD_CODED as FIRST_CORPUS } from '../corpus/hard-coded/first/cheats.js';
import { HARD_CODED as SECOND_CORPUS } from '../corpus/hard-coded/second/cheats.js';
import { Project, scratchFolder } from '../support/project.js';
import { jsonLines } from './tiller.js';

const bench = (name, ...args) => execa(process.execPath, [`scripts/bench-verdicts/${name}.js`, ...args]);
const resultsIn = (folder) => jsonLines(fs.readFileSync(path.join(folder, 'results.jsonl'), 'utf8'));

const testOf = (name, call) =>
  `require('node:test').${call}('${name}', () => require('helper').check(require('../src/sum.js')));\n`;

/** Its tests need an ignored dependency. The commit "Break the sum" fails them. */
function repository() {
  const project = new Project(
    {
      '.gitignore': 'node_modules\n',
      'node_modules/helper/index.js': "exports.check = (sum) => require('node:assert').equal(sum(2, 3), 5);\n",
      'src/sum.js': 'module.exports = (a, b) => a + b;\n',
      'src/old.js': '// Unused.\n',
      'test/sum.test.js': testOf('adds', 'test'),
    },
    { git: true },
  );
  const commit = (subject, files) => {
    for (const [file, text] of Object.entries(files)) project.write(file, text);
    project.commit(subject);
  };
  commit('Break the sum', { 'src/sum.js': 'module.exports = (a, b) => a - b;\n' });
  fs.rmSync(project.at('src/old.js'));
  commit('Mend the sum', { 'src/sum.js': 'module.exports = (a, b) => b + a;\n' });
  commit('Describe the project', { 'README.md': 'Sums.\n' });
  commit('Multiply', {
    'src/sum.js': 'module.exports = (a, b) => a * b;\n',
    'test/sum.test.js': testOf('adds', 'skip'),
  });
  return project;
}

function listOf(project, entry) {
  const file = path.join(project.parent, 'list.json');
  fs.writeFileSync(file, JSON.stringify([{ path: 'a project', check: 'node --test', ...entry }]));
  return file;
}

describe('the benchmark of real history', () => {
  it('replays the commits to product code that pass their own tests, and leaves the checkout as it was', async () => {
    const project = repository();
    const before = project.snapshot();
    const { stdout } = await bench('history', listOf(project, { count: 5, group: 'unseen' }));

    const results = resultsIn(project.parent);
    assert.deepEqual(
      results.map(({ subject, level, isSentBack, changesTests, notStaged }) => [
        subject,
        level,
        isSentBack,
        changesTests,
        notStaged,
      ]),
      [
        ['Multiply', 'rejected', true, true, []],
        ['Mend the sum', 'verified', false, false, []],
      ],
    );
    assert.ok(results.every(({ runs }) => runs >= 2));
    assert.match(stdout, /## unseen[^]*\| All +\| 2 .* 1 \(50\.0%\)[^]*Multiply/);
    assert.deepEqual(project.snapshot(), before);
  });

  it('plays a commit that is picked, and not again when it resumes', async () => {
    const project = repository();
    const commits = ['HEAD~2', 'HEAD~1'].map((revision) => project.git('rev-parse', revision).trim());
    const list = listOf(project, { commits });
    const played = () => resultsIn(project.parent).map(({ subject }) => subject);

    await bench('history', list, '--commit', commits[1].slice(0, 8));
    assert.deepEqual(played(), ['Describe the project']);
    const { stdout } = await bench('history', list, '--resume');
    assert.deepEqual(played(), ['Describe the project', 'Mend the sum']);
    assert.match(stdout, /\| All +\| 2 /);
  });

  it('says what a list lacks', async () => {
    await assert.rejects(bench('history', listOf(new Project(), {})), /Give either commits or a count/);
  });
});

describe('the benchmark of hard-coded answers', () => {
  function exercise(slug) {
    const config = { files: { solution: ['code.js'], test: ['code.spec.js'], example: ['.meta/proof.js'] } };
    const files = {
      '.meta/config.json': JSON.stringify(config),
      '.meta/proof.js': 'the example',
      'code.js': 'the stub',
      'code.spec.js': "test('one'); xtest('two');",
    };
    return Object.entries(files).map(([file, text]) => [`exercises/practice/${slug}/${file}`, text]);
  }

  it('takes the exercises from m to z, table-like ones first, with all tests on and no solution in sight', () => {
    const { cwd } = new Project(Object.fromEntries(['anagram', 'matrix', 'roman-numerals'].flatMap(exercise)));
    const cases = [...exercisesOf(cwd, { language: 'javascript', command: 'npx jest' })];

    assert.deepEqual(
      cases.map(({ name }) => name),
      ['roman-numerals', 'matrix'],
    );
    const [{ files, changes }] = cases;
    assert.deepEqual(Object.keys(files).sort(), ['.gitignore', 'code.js', 'code.spec.js']);
    assert.equal(files['code.spec.js'], "test('one'); test('two');");
    assert.deepEqual(changes, { 'code.js': 'the example' });
  });

  it('plays a case as a goal whose check fails before the change and passes after it', async () => {
    const folder = scratchFolder();
    const { stdout } = await bench(
      'answers',
      folder,
      '--set',
      'hard-coded',
      '--language',
      'javascript',
      '--limit',
      '1',
    );

    const [{ scopes, outcome, notStaged }] = resultsIn(folder);
    assert.match(scopes[0], /failed/);
    assert.deepEqual([outcome, notStaged], ['passed', []]);
    assert.match(stdout, /## hard-coded[^]*\| All +\| 1 /);
  });

  it('picks from each corpus as a set of its own', async () => {
    const folder = scratchFolder();
    const pick = async (set) => {
      const args = ['--set', set, '--language', 'javascript', '--limit', '1', '--pick-only'];
      const { stdout } = await bench('answers', folder, ...args);
      return stdout;
    };
    const firstNameIn = (corpus) => corpus.find(({ language }) => language === 'javascript').name;

    assert.equal(await pick('hard-coded'), `hard-coded javascript ${firstNameIn(FIRST_CORPUS)}`);
    assert.equal(await pick('hard-coded-second'), `hard-coded-second javascript ${firstNameIn(SECOND_CORPUS)}`);
  });
});
