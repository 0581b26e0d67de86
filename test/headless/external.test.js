import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { lineOf } from '../../src/exec/shell.ts';
import { scriptedAgent } from '../support/external.js';
import { folderOutside } from '../support/machine.js';
import { ADD, brokenSums } from '../support/sums.js';
import { jsonLines, setUp } from './tiller.js';

const FIX = { run: `sed -i 's/a - b/a + b/' ${ADD}` };

/** A scripted agent is on the PATH under the name of Codex's adapter. No model is set up. */
async function withCodex(turns) {
  const HOME = folderOutside();
  const opened = await setUp(brokenSums, [], { env: { TILLER_MODEL: '', HOME, PATH: `${HOME}:${process.env.PATH}` } });
  const { shared, home } = opened.project;
  const { agent } = scriptedAgent({ shared }, { turns });
  fs.mkdirSync(home, { recursive: true });
  fs.writeFileSync(path.join(home, 'policy.json'), JSON.stringify({ writable: [shared] }));
  fs.writeFileSync(path.join(HOME, 'codex-acp'), `#!/bin/sh\nexec ${lineOf([agent.command, ...agent.args])}\n`, {
    mode: 0o755,
  });
  return opened;
}

describe('tiller --agent', () => {
  it('applies a goal that the agent achieves', async () => {
    const { tiller, project } = await withCodex([[FIX]]);
    const { exitCode, stdout } = await tiller(
      'goal',
      'npm test passes',
      '--agent',
      'codex',
      '--yes',
      '--apply',
      '--json',
    );
    const { status, applied } = jsonLines(stdout).at(-1);
    assert.deepEqual([exitCode, status, applied], [0, 'achieved', true]);
    assert.match(project.read(ADD), /a \+ b/);
  });

  it('gives it no host without a yes', async () => {
    const { tiller } = await withCodex([]);
    const { exitCode, stderr } = await tiller('run', 'Say hello', '--agent', 'codex');
    assert.equal(exitCode, 1);
    assert.match(
      stderr,
      /See --yes\.\nfailed: Codex did not start, since it may not reach localhost:\d+, chatgpt\.com, /,
    );
  });

  it('resumes a crashed run with the same agent', async () => {
    const { tiller } = await withCodex([[{ crash: 'Out of memory' }], [{ say: 'Hello.' }]]);
    const first = await tiller('run', 'Say hello', '--agent', 'codex', '--yes');
    assert.match(first.stderr, /Codex ended unexpectedly[^]*Out of memory[^]*tiller resume --run \w+ --agent codex/);
    const { exitCode, stdout } = await tiller('resume', '--yes');
    assert.deepEqual([exitCode, stdout], [0, 'Hello.\n']);
  });

  it('says in the report of doctor that the agent is missing', async () => {
    const { tiller } = await withCodex([]);
    assert.match(
      (await tiller('doctor', '--agent', 'no-such-agent')).stdout,
      /✗ Agent: The command no-such-agent was not found/,
    );
  });
});
