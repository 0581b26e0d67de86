import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { findProgram } from '../../scripts/programs.js';
import { say } from '../support/script.js';
import { brokenSums, workingSums } from '../support/sums.js';
import { freePort, setUp } from './tiller.js';

const marksIn = (report) => report.match(/^[✓!✗](?= )/gm).join('');

describe('tiller doctor', () => {
  it('finds nothing wrong with a working project, and leaves no session and no change', async () => {
    const { tiller, project } = await setUp(workingSums, [], { git: true });
    const before = project.snapshot();
    const { exitCode, stdout } = await tiller('doctor');
    assert.deepEqual([exitCode, marksIn(stdout)], [0, '✓✓✓✓✓✓'], stdout);
    assert.match(stdout, /Project's check: npm test passes · 2 tests/);
    assert.deepEqual(
      [
        fs.readdirSync(project.home, { recursive: true }).filter((file) => file.endsWith('events.jsonl')),
        project.snapshot(),
      ],
      [[], before],
    );
  });

  it('gives a remedy for each part that is missing', async () => {
    const { tiller, project, env } = await setUp(workingSums, [], { git: true });
    fs.writeFileSync(path.join(project.shared, 'dnf'), '');
    fs.symlinkSync(findProgram('bash'), path.join(project.shared, 'bash'));
    Object.assign(env, { PATH: project.shared, TILLER_MODEL: '' });
    const { exitCode, stdout } = await tiller('doctor');
    assert.deepEqual([exitCode, marksIn(stdout)], [1, '✗✓✗✓!✗'], stdout);
    assert.match(
      stdout,
      /→ Set TILLER_MODEL[^]*→ Install git[^]*dnf install -y bubblewrap[^]*npm: command not found[^]*→ Install the project's tools/,
    );
  });

  it('tells failing tests and a model without tools from a broken set-up', async () => {
    const { tiller } = await setUp(brokenSums, [], { replyAside: () => say('Hello.') });
    const { diagnoses } = JSON.parse((await tiller('doctor', '--json')).stdout);
    assert.match(diagnoses[0].detail, /makes no tool call/);
    assert.deepEqual(
      [diagnoses[5].status, /Run npm test in your terminal/.test(diagnoses[5].remedy)],
      ['warning', true],
    );
  });

  it("keeps keys, the project's secrets and the home folder out of the report", async () => {
    const test = 'cat .env; echo $DEPLOY_TOKEN $HTTPS_PROXY $HOME/x; exit 1';
    const files = { 'package.json': JSON.stringify({ scripts: { test } }), '.env': 'API_TOKEN=made-up-5e1d7c30\n' };
    const { tiller, project, env } = await setUp(files, []);
    const secrets = {
      OPENAI_API_KEY: 'made-up-0b6f2a91',
      DEPLOY_TOKEN: 'made-up-c83e64d5',
      HTTPS_PROXY: 'http://me:made-up-77aa@127.0.0.1:9',
    };
    Object.assign(env, secrets, { HOME: project.shared, OPENAI_BASE_URL: `http://127.0.0.1:${await freePort()}/v1` });
    const { stdout } = await tiller('doctor');
    assert.match(stdout, /Cannot reach[^]*API_TOKEN=[^]*~\/x/);
    assert.ok(!stdout.includes('made-up') && !stdout.includes(project.shared), stdout);
  });
});
