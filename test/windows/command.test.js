import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import path from 'node:path';
import { Project } from '../support/project.js';
import { call, eventually, say, scriptedModel, shell } from '../support/script.js';
import { ADD, brokenSums, fixAdd } from '../support/sums.js';
import { exec, isTicking } from './support.js';

/** The launcher puts the built command beside the bundled tests. */
const CLI = path.join(import.meta.dirname, 'dist/cli.js');

async function setUp(files, script) {
  const [project, model] = [new Project(files), await scriptedModel(script)];
  const env = { ...process.env, TILLER_HOME: project.home, TILLER_MODEL: 'scripted', OPENAI_BASE_URL: model.url };
  const options = { cwd: project.cwd, env };
  const tiller = (...args) => exec(process.execPath, [CLI, ...args], options).catch((failure) => failure);
  return { project, model, options, tiller };
}

describe('the command on Windows', () => {
  it('achieves a goal, and then accepts, undoes and resumes', async () => {
    const script = [
      call('search', { pattern: 'a - b' }),
      fixAdd,
      shell('node --version'),
      say('Fixed.'),
      say('Still here.'),
    ];
    const { project, model, tiller } = await setUp(brokenSums, script);
    const goal = await tiller('goal', 'npm test passes', '--yes');
    assert.equal(goal.code, undefined, goal.stderr);
    assert.match(model.results().join(), /src\/add\.js[^]*v20\./);
    assert.match(goal.stderr, /npm test passes · 2 tests/);
    assert.equal(project.read(ADD), brokenSums[ADD]);

    await tiller('accept', 'src\\add.js');
    assert.match(project.read(ADD), /a \+ b/);
    await tiller('undo');
    assert.equal(project.read(ADD), brokenSums[ADD]);
    assert.equal((await tiller('resume', 'Are you there?', '--yes')).stdout, 'Still here.\n');
    assert.match((await tiller('changes')).stdout, /\+exports\.add = \(a, b\) => a \+ b/);
  });

  it("takes a command's processes with it when it is killed", async () => {
    const { project, options } = await setUp({}, [
      shell('node -e "setInterval(() => fs.appendFileSync(process.env.TICKS, String(1)), 100)"'),
    ]);
    const ticks = path.join(project.shared, 'ticks');
    const env = { ...options.env, TICKS: ticks };
    const child = spawn(process.execPath, [CLI, 'run', 'Tick', '--mode', 'quick', '--yes'], {
      ...options,
      env,
      windowsHide: true,
    });
    await eventually(() => isTicking(ticks), 60_000);
    child.kill('SIGKILL');
    await eventually(async () => !(await isTicking(ticks)));
  });

  it('reports on its set-up', async () => {
    const { tiller } = await setUp({ ...brokenSums, [ADD]: 'exports.add = (a, b) => a + b;\n' }, [
      call('ping', { word: 'x' }),
    ]);
    const { stdout } = await tiller('doctor');
    assert.deepEqual(
      stdout.match(/^\S [\w' ]+(?=:)/gm),
      ['✓ Model', '! Shell', '! Git', '✓ Search', '! Sandbox', "✓ Project's check"],
      stdout,
    );
    assert.match(stdout, /Install Git for Windows[^]*Replicas are in ~\\AppData\\Local\\tiller[^]*WSL/);
  });
});
