import assert from 'node:assert/strict';
import fs from 'node:fs';
import { execaSync } from 'execa';
import { rows } from '../support/project.js';
import { edit, endless, eventually, read, say, shell, together, write } from '../support/script.js';
import { ADD, brokenSums, fixAdd } from '../support/sums.js';
import { jsonLines, setUp } from './tiller.js';

const QUICK = ['--mode', 'quick'];

describe('tiller run and goal, with no terminal', () => {
  it('puts the answer on standard output and the steps on standard error', async () => {
    const { tiller } = await setUp(brokenSums, [read(ADD), say('It subtracts.\nThat is wrong.')]);
    const { exitCode, stdout, stderr } = await tiller('run', 'Explain src/add.js');
    assert.deepEqual([exitCode, stdout], [0, 'It subtracts.\nThat is wrong.\n']);
    assert.match(stderr, /^· read src\/add\.js\ndone\n2 requests, \d+ tokens, cost unknown\n$/);
  });

  it('applies an achieved goal, and ends its JSON with the result', async () => {
    const { tiller, project } = await setUp(brokenSums, [read(ADD), fixAdd]);
    const { exitCode, stdout } = await tiller('goal', 'npm test passes', '--apply', '--json');
    const { type, status, files, applied, verdict } = jsonLines(stdout).at(-1);
    assert.deepEqual([exitCode, type, status, files, applied], [0, 'result', 'achieved', [ADD], true]);
    assert.equal(verdict.level, 'verified');
    assert.match(project.read(ADD), /a \+ b/);
  });

  it('applies nothing of a goal that is not achieved, and goes on with it on resume', async () => {
    const script = [read(ADD), edit(ADD, 'a - b', 'a * b'), say('Done.'), edit(ADD, 'a * b', 'a + b')];
    const { tiller, project } = await setUp(brokenSums, script);
    const first = await tiller('goal', 'npm test passes', '--apply', '--attempts', '1');
    assert.equal(first.exitCode, 1);
    assert.match(first.stderr, /Go on with: tiller resume --run \w{8}/);
    assert.equal(project.read(ADD), brokenSums[ADD]);
    const second = await tiller('resume', '--apply');
    assert.equal(second.exitCode, 0, second.all);
    assert.match(project.read(ADD), /a \+ b/);
  });

  it("gives a goal's result on resume with words, though the user has edited a file", async () => {
    const { tiller, project } = await setUp(brokenSums, [say('Hm.'), edit(ADD, 'a - b', 'a + b')]);
    await tiller('goal', 'npm test passes', '--attempts', '1');
    project.write('NOTES.md', 'Later.\n');
    const { status, attempts } = jsonLines((await tiller('resume', 'Look at the sign', '--json')).stdout).at(-1);
    assert.deepEqual([status, attempts], ['achieved', 2]);
  });

  it('declines what needs approval without waiting, and runs it with --yes', async () => {
    const script = (request) =>
      request.messages.at(-1).role === 'tool' ? say('Done.') : shell('echo ran', { hosts: ['api.test'] });
    const { tiller, model } = await setUp({}, script);
    assert.match((await tiller('run', 'Go', ...QUICK)).stderr, /Nobody is there to approve that\. See --yes\./);
    assert.doesNotMatch(model.results()[0], /^ran$/m);
    await tiller('run', 'Go', ...QUICK, '--yes');
    assert.match(model.results()[0], /^ran$/m);
  });

  it('keeps its own secrets from commands and from its help', async () => {
    const env = {
      OPENAI_API_KEY: 'first-secret',
      TILLER_TOKEN: 'second-secret',
      TILLER_REDIS_URL: 'redis://:third-secret@127.0.0.1:1',
    };
    const { tiller, model } = await setUp({}, [shell('env | rev')], { env });
    await tiller('run', 'Go', ...QUICK);
    assert.match(model.results()[0], /=HTAP/);
    assert.doesNotMatch(model.results()[0], /terces-/);
    assert.doesNotMatch((await tiller('run', '--help')).all, /-secret/);
  });

  it('shows escape sequences of the model and of file names as text', async () => {
    const { tiller } = await setUp({}, [write('a\u202eb.txt', '\x1b[2Jx\n'), say('\x1b]0;title\x07hello')]);
    const shown = (await tiller('run', 'Go', ...QUICK)).all + (await tiller('changes')).all;
    for (const character of '\x1b\x07\u202e') assert.ok(!shown.includes(character));
    assert.match(shown, /\\u\{1b\}\]0;title\\u\{7\}hello[^]*\+\\u\{1b\}\[2Jx/);
  });

  it('fails with the cause when the key is wrong', async () => {
    const { tiller } = await setUp({}, [], { key: 'right', env: { OPENAI_API_KEY: 'mistaken' } });
    const { exitCode, stdout } = await tiller('run', 'Go', '--json');
    const { status, cause } = jsonLines(stdout).at(-1);
    assert.deepEqual([exitCode, status, cause], [1, 'failed', 'key']);
  });

  for (const signal of ['SIGINT', 'SIGKILL'])
    it(`keeps the draft over ${signal}, and resumes with a steer`, async () => {
      const script = [write('a.txt', 'a\n'), endless('Next,'), write('b.txt', 'b\n')];
      const { start, tiller, model, project } = await setUp({}, script);
      const run = start('run', 'Write two files', ...QUICK, '--apply');
      await eventually(() => model.requests.length === 2);
      assert.match((await tiller('accept')).stderr, /is open in the process \d+/);
      run.kill(signal);
      assert.equal((await run.ended).exitCode, signal === 'SIGINT' ? 1 : undefined);
      assert.equal(project.has('a.txt'), false);

      assert.equal((await tiller('resume', 'Call the second b.txt', '--apply')).exitCode, 0);
      assert.match(model.heard().join(), /Write two files[^]*Call the second b\.txt/);
      assert.deepEqual([project.read('a.txt'), project.read('b.txt')], ['a\n', 'b\n']);
      assert.equal((await tiller('audit', 'verify')).exitCode, 0);
    });

  it('takes words after a finished task as the next one, and refuses none', async () => {
    const { tiller, model } = await setUp({}, [say('One.'), say('Two.')]);
    await tiller('run', 'Explain this');
    assert.match((await tiller('resume')).stderr, /latest task is finished/);
    assert.equal((await tiller('resume', 'Explain that')).stdout, 'Two.\n');
    assert.match(model.heard().join(), /Explain this[^]*Explain that/);
  });

  const wrongUses = [
    [['run'], /missing required argument 'task'/],
    [['run', ' '], /Expected some text/],
    [['rnu', 'x'], /Did you mean run/],
    [['run', 'x', '--cwd', 'nowhere'], /no such folder/],
    [['run', 'x', '--max-turns', '1.5'], /whole number/],
    [['run', 'x', '--steers', 'a'], /needs --redis/],
    [['run', 'x'], /--model or TILLER_MODEL/, { TILLER_MODEL: '' }],
    [['run', 'x'], /OPENAI_BASE_URL is wrong/, { OPENAI_BASE_URL: 'no url' }],
    [['changes', '--run', 'zz'], /no session that starts with "zz"/],
    [['audit', 'verify', 'none.jsonl'], /no file none\.jsonl/],
    [['steer', 'a', 'b', '--redis', 'localhost'], /starts with redis:/],
    [['serve'], /TILLER_TOKEN needs 16/, { TILLER_TOKEN: 'short' }],
  ];
  for (const [args, message, env] of wrongUses)
    it(`exits with 2 and says ${message.source}`, async () => {
      const { exitCode, stdout, stderr } = await (await setUp({}, [], { env })).tiller(...args);
      assert.match(stderr, message);
      assert.deepEqual([exitCode, stdout], [2, '']);
    });
});

describe('tiller changes, accept, reject and audit verify', () => {
  async function withThreeHunks() {
    const edits = together(
      edit('a.txt', 'row 2\n', 'two\n'),
      edit('a.txt', 'row 18\n', 'eighteen\n'),
      write('new/b.txt', 'b\n'),
    );
    const made = await setUp({ 'a.txt': rows(20) }, [read('a.txt'), edits], { git: true });
    await made.tiller('run', 'Go', ...QUICK);
    const { files } = JSON.parse((await made.tiller('changes', '--json')).stdout);
    return { ...made, ids: files.flatMap(({ hunks }) => hunks.map(({ id }) => id)) };
  }

  it('decides hunk by hunk, and by folder', async () => {
    const { tiller, project, ids } = await withThreeHunks();
    assert.ok((await tiller('changes')).stdout.includes(`@@ ${ids[0]} at line 2\n row 1\n-row 2\n+two\n row 3\n`));
    assert.match((await tiller('sessions')).stdout, /^\w{8} .* 3 hunks +Go\n$/);
    assert.equal((await tiller('accept', ids[0], 'no-such.txt')).exitCode, 2);
    assert.equal(project.read('a.txt'), rows(20));
    await tiller('accept', ids[1]);
    await tiller('reject', 'a.txt');
    await tiller('accept', 'new');
    assert.deepEqual(
      [project.read('a.txt'), project.read('new/b.txt')],
      [rows(20).replace('row 18', 'eighteen'), 'b\n'],
    );
    assert.equal((await tiller('changes')).stderr, 'No changes are pending.\n');
  });

  it('prints a patch that git applies', async () => {
    const { tiller, project } = await withThreeHunks();
    execaSync('git', ['apply'], { cwd: project.cwd, input: (await tiller('changes', '--patch')).stdout });
    assert.equal(project.read('a.txt'), rows(20).replace('row 2\n', 'two\n').replace('row 18', 'eighteen'));
  });

  it("leaves the user's own edit alone unless told to overwrite", async () => {
    const { tiller, project } = await withThreeHunks();
    project.write('a.txt', rows(20).replace('row 2\n', 'mine\n'));
    assert.equal((await tiller('accept')).exitCode, 1);
    assert.match(project.read('a.txt'), /mine[^]*eighteen/);
    assert.equal((await tiller('accept', '--overwrite')).exitCode, 0);
    assert.match(project.read('a.txt'), /^row 1\ntwo\n/);
  });

  it('takes a weakened test only with --flagged', async () => {
    const test = 'test/add.test.js';
    const { tiller, project } = await setUp(brokenSums, [read(test), edit(test, "test('adds", "test.skip('adds")]);
    const goal = await tiller('goal', 'npm test passes', '--attempts', '1', '--apply');
    assert.equal(goal.exitCode, 1);
    assert.match(goal.stderr, /^qualified/m);
    assert.match((await tiller('accept')).stderr, /Nothing was accepted[^]*add\.test\.js/);
    assert.equal(project.read(test), brokenSums[test]);
    await tiller('accept', '--flagged');
    assert.match(project.read(test), /test\.skip/);
  });

  for (const [check, script, exitCode] of [
    ['false', [], 1],
    ['false', [write('a.txt', 'a')], 1],
    ['true', [], 0],
  ])
    it(`exits with ${exitCode} for the check ${check} after ${script.length} changes`, async () => {
      const { tiller, project } = await setUp({}, script);
      const ended = await tiller('run', 'Do it', '--mode', 'quick', '--check', check, '--apply');
      assert.deepEqual([ended.exitCode, project.has('a.txt')], [exitCode, false]);
    });

  it('finds an edit of the log', async () => {
    const { tiller } = await withThreeHunks();
    const { ok, log } = JSON.parse((await tiller('audit', 'verify', '--json')).stdout);
    fs.writeFileSync(log, fs.readFileSync(log, 'utf8').replace('eighteen', 'nineteen'));
    assert.deepEqual([ok, (await tiller('audit', 'verify', log)).exitCode], [true, 1]);
  });
});
