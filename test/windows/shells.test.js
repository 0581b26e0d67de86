import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { platform } from '../../src/platform/platform.js';
import { findGitBash } from '../../src/platform/windows/git-bash.js';
import { setEnv } from '../support/machine.js';
import { Project, scratchFolder } from '../support/project.js';
import { eventually, shell } from '../support/script.js';
import { afterRun } from '../support/session.js';
import { isTicking, runIn, tool } from './support.js';

const exit = (code) => `node -e 'process.exit(${code})'`;
const print = (word) => `node -p "'${word}'"`;
const ARGUMENTS = 'console.log(JSON.stringify(process.argv.slice(2)));\n';

describe('PowerShell', () => {
  const run = (line, options) => runIn(platform.shell(), line, options);

  it('is the shell where Git Bash is not installed', () => {
    assert.deepEqual([process.platform, platform.shell().name], ['win32', 'PowerShell 7']);
  });

  for (const [line, code, output = ''] of [
    [exit(3), 3],
    [`${print('a')} && ${print('b')}`, 0, 'a\nb'],
    [`${exit(4)} && ${print('b')}`, 4],
    [`${print('a')} && ${exit(5)} && ${print('c')}`, 5, 'a'],
    [`${exit(4)} || ${print('b')}`, 0, 'b'],
    [`${exit(4)} && ${print('b')} || ${print('c')}`, 0, 'c'],
    [`${exit(4)} && ${print('b')}; ${print('c')}`, 0, 'c'],
    [`${exit(4)}; Write-Output a && Write-Output b`, 0, 'a\nb'],
    [`(${exit(4)}; ${exit(6)}) && ${print('b')}`, 6],
    [`${exit(2)} | Select-Object -Last 1`, 2],
    [`Write-Output 'a && b' "c || d" # e && f`, 0, 'a && b\nc || d'],
    [`if ($true) {\n  Write-Output a\n}\nelse { Write-Output b }\nWrite-Output c &&\n  Write-Output d\n`, 0, 'a\nc\nd'],
    [`Write-Output @'\na && b\n'@`, 0, 'a && b'],
    [`'${process.execPath}' --version && Write-Output a`, 0, `${process.version}\na`],
    [`${print('größe 大小')}; Write-Output größe`, 0, 'größe 大小\ngröße'],
    [`node -e 'console.error(7)' 2>&1 && ${print('b')}`, 0, '7\nb'],
  ]) {
    it(`ends with ${code} for ${JSON.stringify(line)}`, async () => {
      const result = await run(line);
      assert.deepEqual([result.code, result.output], [code, output]);
    });
  }

  it('fails for a missing program, a failed cmdlet and a missing folder, and runs nothing after them', async () => {
    const results = [];
    for (const line of ['no-such-program', 'Get-Item missing', 'cd missing'])
      results.push(await run(`${line} && New-Item made`));
    assert.deepEqual(
      results.map(({ code, cwd }) => [code, fs.readdirSync(cwd)]),
      [
        [127, []],
        [1, []],
        [1, []],
      ],
    );
  });

  it('passes with the kind of error that version 5.1 makes of redirected stderr', async () => {
    const { code } = await run(`${exit(0)}; Write-Error warned -ErrorId NativeCommandError && ${exit(0)}`);
    assert.equal(code, 0);
  });

  it('fails for a script whose program is missing', async () => {
    const project = new Project({ 'test.ps1': 'no-such-program\n' });
    assert.equal((await run('./test.ps1', project)).code, 127);
  });

  it('prints a table, and what follows it', async () => {
    const { output } = await run(
      'Get-ChildItem | Select-Object Name; Write-Output after',
      new Project({ 'a.txt': '' }),
    );
    assert.match(output, /Name\s+-+\s+a\.txt\s+after/);
  });

  it('goes back to its folder after parentheses', async () => {
    const { cwd } = new Project({ 'sub/inner': '', outer: '' });
    const list = 'Get-ChildItem -File -Name';
    assert.equal((await run(`(cd sub && ${list}) && ${list}`, { cwd })).output, 'inner\nouter');
  });

  it('gives a program each quoted word as it is', async () => {
    const { cwd } = new Project({ 'show.js': ARGUMENTS });
    const words = [
      '--',
      '-Da.b=c',
      '-k:v',
      "it's",
      '‘curly’',
      'a b',
      '$HOME',
      '`x',
      'a;b',
      '@list',
      'a,b',
      'C:\\a\\b',
      '^a|b$',
    ];
    const { output } = await run(`node show.js ${words.map(platform.shell().quote).join(' ')}`, { cwd });
    assert.deepEqual(JSON.parse(output), words);
  });

  it('is never a pwsh.exe from the folder that a command runs in', async () => {
    const project = new Project({ 'pwsh.exe': fs.readFileSync('C:/windows/system32/hostname.exe') });
    assert.equal((await run('Write-Output real', project)).output, 'real');
  });
});

// Under Wine this bash cannot fork, so a line can only use builtins and then become one program.
describe('Git Bash', () => {
  function installed() {
    const git = path.join(scratchFolder(), 'Git');
    for (const name of ['bash.exe', 'msys-2.0.dll'])
      fs.cpSync(tool(`Library/usr/bin/${name}`), path.join(git, 'usr/bin', name));
    fs.cpSync(tool('Library/etc/fstab'), path.join(git, 'etc/fstab'));
    for (const name of ['cmd', 'tmp']) fs.mkdirSync(path.join(git, name));
    fs.writeFileSync(path.join(git, 'cmd/git.exe'), '');
    setEnv({ PATH: `${process.env.PATH};${path.join(git, 'cmd')}` });
    return findGitBash();
  }
  const lastLine = ({ output }) => output.split('\n').at(-1);

  it('is preferred, and reads chains and exit codes', async () => {
    const bash = installed();
    assert.equal(platform.shell().name, 'Git Bash');
    const result = await runIn(bash, `true && echo a && exec ${exit(3)}`);
    assert.deepEqual([result.code, lastLine(result)], [3, 'a']);
  });

  it("gives a program MSBuild's switches as they are", async () => {
    const result = await runIn(installed(), 'exec node -p "process.argv.slice(1).join()" /t:build /p:A=1');
    assert.equal(lastLine(result), '/t:build,/p:A=1');
  });

  it('gets a line with its backslashes and quotes whole', async () => {
    const text = String.raw`a\\b \"c\" \d * é`;
    assert.equal(lastLine(await runIn(installed(), `printf '%s\\n' '${text}'`)), text);
  });

  it("leads the workspace's path to the draft in each of its spellings, and shows it in the output", async () => {
    installed();
    const project = new Project({ keep: '' });
    const slashed = project.cwd.replaceAll('\\', '/');
    const ofBash = slashed.replace(/^C:/, '/c');
    const spellings = [
      `'${project.cwd}'`,
      `"${slashed}"`,
      `'${ofBash}'`,
      ofBash.replaceAll(' ', '\\ '),
      `'${slashed.toLowerCase()}'`,
    ];
    const command = [...spellings.map((spelling, index) => `echo > ${spelling}/f${index}`), 'echo "in $PWD"'].join(
      '\n',
    );
    const { pending, model } = await afterRun({ project, script: [shell(command)] });
    assert.deepEqual(
      [(await pending()).length, fs.readdirSync(project.cwd)],
      [spellings.length, ['keep']],
      model.results()[0],
    );
    assert.match(model.results()[0], /in (\/c|C:)\/users\/.*\/a project\n/);
    assert.doesNotMatch(model.results()[0], /AppData/);
  });
});

describe("a command's processes", () => {
  // The middle process ends at once, so nothing but the job leads from the command to the last one.
  const files = {
    'tick.js': "setInterval(() => require('fs').appendFileSync('ticks', '.'), 100);\n",
    'middle.js':
      "require('child_process').spawn(process.execPath, ['tick.js'], { detached: true, stdio: 'ignore' }).unref();\n",
    'wait.js': "while (!require('fs').existsSync('ticks'));\n",
  };
  const START = 'node middle.js; node wait.js';

  it('end with it, even an orphan', async () => {
    const project = new Project(files);
    assert.equal((await runIn(platform.shell(), START, project)).code, 0);
    assert.equal(await isTicking(project.at('ticks')), false);
  });

  it('end when it is stopped', async () => {
    const [project, stopper] = [new Project(files), new AbortController()];
    const running = runIn(platform.shell(), `${START}; Start-Sleep 100`, { cwd: project.cwd, signal: stopper.signal });
    await eventually(() => project.has('ticks'));
    assert.equal(await isTicking(project.at('ticks')), true);
    stopper.abort();
    assert.deepEqual([(await running).code, await isTicking(project.at('ticks'))], ['stopped', false]);
  });

  it('may outlast a command in the real workspace', async () => {
    const project = new Project({ ...files, 'tick.js': `${files['tick.js']}setTimeout(process.exit, 4000);\n` });
    await runIn(platform.shell(), START, { cwd: project.cwd, mayLeaveDaemons: true });
    assert.equal(await isTicking(project.at('ticks')), true);
    await eventually(async () => !(await isTicking(project.at('ticks'))));
  });
});
