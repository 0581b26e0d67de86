import assert from 'node:assert/strict';
import { call, endless, eventually, read, say, shell, write } from '../support/script.js';
import { ADD, brokenSums, fixAdd } from '../support/sums.js';
import { setUp } from './tiller.js';

// The options of `script` are those of util-linux.
(process.platform === 'linux' ? describe : describe.skip)('tiller at a terminal', () => {
  it('shows progress and a coloured diff', async () => {
    const { sitAt } = await setUp(brokenSums, [read(ADD), fixAdd]);
    const terminal = sitAt('goal', 'npm test passes');
    assert.equal((await terminal.ended).exitCode, 0);
    assert.match(terminal.shown(), /1 failing[^]*· edit src\/add\.js[^]*passed[^]*achieved/);
    assert.ok(terminal.raw().includes('\x1b[31m-exports.add = (a, b) => a - b;\x1b[39m'));
    assert.ok(terminal.raw().includes('\x1b[32m+exports.add = (a, b) => a + b;\x1b[39m'));
  });

  it('takes a typed line as a steer in the middle of a reply', async () => {
    const { sitAt, model, project } = await setUp({}, [
      endless('Writing.\n', write('stale.txt', 'x')),
      write('new.txt', 'x'),
    ]);
    const terminal = sitAt('run', 'Go', '--mode', 'quick', '--apply');
    await terminal.sees(/Writing\./);
    terminal.type('Call it new.txt\r');
    assert.equal((await terminal.ended).exitCode, 0);
    assert.match(model.heard().at(-1), /Call it new\.txt/);
    assert.deepEqual([project.has('stale.txt'), project.has('new.txt')], [false, true]);
  });

  it('asks for approvals, and takes other words as a no with a comment', async () => {
    const { sitAt, model } = await setUp(
      {},
      ['one', 'two'].map((word) => shell(`echo ${word} | rev`, { hosts: ['api.test'] })),
    );
    const terminal = sitAt('run', 'Go', '--mode', 'quick');
    await terminal.sees(/could send out[^]*echo one[^]*It may reach: api\.test[^]*\[y\]es/);
    terminal.type('yes, but offline\r');
    await terminal.sees(/shell: echo two[^]*\[y\]es/);
    terminal.type('y\r');
    await terminal.ended;
    assert.match(model.results()[0], /yes, but offline/);
    assert.doesNotMatch(model.results()[0], /eno/);
    assert.match(model.results()[1], /owt/);
  });

  it('approves a plan on plain agreement, and takes none for a command', async () => {
    const plan = call('plan', { steps: ['Look', 'Echo'] });
    const { sitAt, model } = await setUp({}, [plan, shell('echo one | rev', { hosts: ['api.test'] })]);
    const terminal = sitAt('run', 'Go', '--mode', 'normal');
    await terminal.sees(/Approve this plan[^]*\[y\]es/);
    terminal.type('yes, go ahead\r');
    await terminal.sees(/echo one[^]*\[y\]es/);
    terminal.type('sure, go ahead\r');
    await terminal.ended;
    assert.match(model.results()[0], /has approved this plan/);
    assert.match(model.results()[1], /did not approve/);
  });

  it('takes no line that was begun before a question as its answer', async () => {
    let release;
    const until = new Promise((resolve) => (release = resolve));
    const { sitAt, model } = await setUp({}, [
      { ...shell('echo one | rev', { hosts: ['api.test'] }), text: 'Wait.\n', until },
    ]);
    const terminal = sitAt('run', 'Go', '--mode', 'quick');
    await terminal.sees(/Wait\./);
    terminal.type('a');
    await terminal.sees(/> a/);
    release();
    await terminal.sees(/\[y\]es/);
    terminal.type('\r');
    await terminal.ended;
    assert.doesNotMatch(model.results()[0], /eno/);
  });

  it("puts the model's question, and takes an option by its number", async () => {
    const { sitAt, model } = await setUp({}, [call('ask', { question: 'Which?', options: ['Tabs', 'Spaces'] })]);
    const terminal = sitAt('run', 'Go', '--mode', 'normal');
    await terminal.sees(/2\. Spaces[^]*Your answer/);
    terminal.type('2\r');
    await terminal.ended;
    assert.match(model.results()[0], /Spaces/);
  });

  it('stops on Ctrl+C during a question, and resumes', async () => {
    const { sitAt, model } = await setUp({}, [shell('true', { hosts: ['api.test'] }), say('Back again.')]);
    const terminal = sitAt('run', 'Go', '--mode', 'quick');
    await terminal.sees(/\[y\]es/);
    terminal.type('\x03');
    assert.equal((await terminal.ended).exitCode, 1);
    assert.match(terminal.shown(), /stopped[^]*tiller resume/);
    const again = sitAt('resume');
    await eventually(() => model.requests.length === 2);
    assert.equal((await again.ended).exitCode, 0);
    assert.match(again.shown(), /Back again\./);
  });
});
