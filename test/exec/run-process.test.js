import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { runProcess } from '../../src/exec/run-process.js';
import { withStrictPipes } from '../../src/exec/shell-syntax.js';
import { scratchFolder } from '../support/project.js';
import { eventually } from '../support/script.js';
import { onPosix } from '../support/systems.js';

function bash(command, { cwd = scratchFolder(), ...options } = {}) {
  const defaults = { timeoutMs: 20_000, signal: new AbortController().signal };
  return runProcess(['bash', '-c', command], { cwd, env: process.env }, { ...defaults, ...options });
}

/** A process that has ended and that nobody has waited for counts as gone. */
async function isGone(pid) {
  return !/^[^Z]/.test(
    (await bash(`ps -o stat= -p ${pid} || cut -d' ' -f3 /proc/${pid}/stat 2>/dev/null`)).output.replace(
      /.*not found\n/,
      '',
    ),
  );
}

// For Windows, see test/windows.
onPosix(describe)('a process', () => {
  it('gives its exit code and both of its streams', async () => {
    const { end, output } = await bash('echo out; echo err >&2; exit 3');
    assert.deepEqual(end, { kind: 'exited', code: 3 });
    assert.deepEqual(output.trim().split('\n').sort(), ['err', 'out']);
  });

  it('has no input, terminal, pager or editor to wait for', async () => {
    const { output } = await bash('cat; test -t 1 || echo "$CI $GIT_PAGER $GIT_EDITOR"');
    assert.equal(output, 'true cat true\n');
  });

  it('takes what it left running with it', async () => {
    const { end, output } = await bash('sleep 300 & echo $!');
    assert.equal(end.code, 0);
    assert.equal(await isGone(process.pid), false);
    await eventually(() => isGone(Number(output)));
  });

  it('is killed at its time limit even if it ignores TERM, and keeps its output', async () => {
    const { end, output } = await bash("trap '' TERM; sleep 300 & echo $!; wait", { timeoutMs: 500 });
    assert.deepEqual(end, { kind: 'timed-out', seconds: 0.5 });
    assert.match(output, /^\d+\n$/);
    await eventually(() => isGone(Number(output)));
  });

  it('shows its output while it runs, and can be stopped', async () => {
    const stop = new AbortController();
    const result = await bash('echo begun; sleep 300', { signal: stop.signal, onOutput: () => stop.abort() });
    assert.deepEqual(result, { end: { kind: 'stopped' }, output: 'begun\n' });
  });

  it('does not start once it is stopped', async () => {
    const cwd = scratchFolder();
    await bash('touch ran', { cwd, signal: AbortSignal.abort() });
    assert.equal(fs.existsSync(path.join(cwd, 'ran')), false);
  });

  it('keeps the start and the end of a flood, and says what is left out', async () => {
    const { output } = await bash('echo FIRST; yes flood | head -c 30000000; echo LAST');
    assert.match(output, /^FIRST\n[^]*characters of output are left out[^]*LAST\n$/);
    assert.ok(output.length < 25_000);
  });

  it('keeps the failures from the middle of a long test run', async () => {
    const { output } = await bash(
      'seq -f "ok %g" 9000; printf "\\033[31mnot ok 9001 adds\\033[0m\\n  expected: 5\\n"; seq -f "ok %g" 9000',
    );
    assert.match(
      output,
      /except these first failures:\]\nnot ok 9001 adds\n {2}expected: 5\nok 1\nok 2\nok 3\n\[The end/,
    );
  });

  it('gives the text that a terminal would finally show', async () => {
    const { output } = await bash(String.raw`printf '10%%\r100%%\r\n\033[31mré\033[0md\n'`);
    assert.equal(output, '100%\nréd\n');
  });
});

onPosix(describe)('strict pipes', () => {
  for (const [line, code] of [
    ['false | tail -1', 1],
    ['yes | head -1', 0],
    ['true && (exit 4) | cat | cat', 4],
    ['echo "a | b" | grep -q "a | b"', 0],
    ['(false | cat) || exit 7', 7],
    ['cat <<END | grep -q x\nx\nEND', 0],
  ]) {
    it(`make ${JSON.stringify(line)} exit with ${code}`, async () => {
      assert.deepEqual((await bash(withStrictPipes(line))).end, { kind: 'exited', code });
    });
  }
});
