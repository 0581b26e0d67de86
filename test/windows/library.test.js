import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Home } from '../../src/store/home.js';
import { answering, setEnv } from '../support/machine.js';
import { Project, scratchFolder } from '../support/project.js';
import { call, edit, read, say, shell, write } from '../support/script.js';
import { afterRun, everydaySession, openSession } from '../support/session.js';
import { ADD, brokenSums, fixAdd } from '../support/sums.js';
import { exec, tool } from './support.js';

describe('the library on Windows', () => {
  it('edits a file by any spelling of its path as one change, keeps its line ends, and searches the draft', async () => {
    const project = new Project({ 'src/a.js': 'one\r\ntwo\r\nthree\r\n' });
    const script = [
      edit('src\\a.js', 'one', 'uno'),
      edit('SRC/A.js', 'two', 'dos'),
      edit(project.at('src/a.js').toLowerCase(), 'three', 'tres'),
      call('search', { pattern: 'dos' }),
    ];
    const { pending, draftOf, model } = await afterRun({ project, script });
    assert.deepEqual([await pending(), await draftOf('src/a.js')], [['modified src/a.js'], 'uno\r\ndos\r\ntres\r\n']);
    assert.match(model.results()[3], /src\/a\.js\W+2\W+dos/);
  });

  it('refuses names that Windows cannot hold, and a secret file by another spelling', async () => {
    const names = ['nul', 'src/con.txt', 'a.txt:stream', 'what?.md', 'dot.'];
    const script = [
      ...names.map((name) => write(name, 'x')),
      ...['.ENV', '.env.', '.env::$DATA'].map((name) => read(name)),
    ];
    const { pending, model } = await afterRun({ files: { '.env': 'PIN=4711\n' }, script });
    assert.deepEqual(await pending(), []);
    for (const result of model.results().slice(0, names.length)) assert.match(result, /Windows does not allow/);
    assert.doesNotMatch(model.results().join(), /4711/);
  });

  it("runs a command on the draft, stages what it writes, and shows the user's paths in every spelling", async () => {
    const project = new Project({
      'show.mjs':
        "const cwd = process.cwd();\nconsole.log(cwd, import.meta.url, cwd.replaceAll('\\\\', '/'), cwd.toLowerCase(), JSON.stringify(cwd));\n",
    });
    const cwd = project.cwd.replace(/^C/, 'c');
    const script = [write('new.txt', 'drafted'), shell(`node show.mjs; Copy-Item '${cwd}\\new.txt' copy.txt`)];
    const { pending, model, before } = await afterRun({ project, cwd, script });
    const shown = [
      project.cwd,
      pathToFileURL(project.at('show.mjs')),
      project.cwd.replaceAll('\\', '/'),
      project.cwd,
      JSON.stringify(project.cwd),
    ];
    assert.equal(model.results()[1], `${shown.join(' ')}\n[exit code 0]\n[Changed in the draft: copy.txt]`);
    assert.deepEqual([await pending(), project.snapshot()], [['added copy.txt', 'added new.txt'], before]);
  });

  it('achieves a goal of two commands with one yes, and then accepts, undoes and resumes', async () => {
    const scripts = { test: 'node --test', lint: 'node --check src/add.js', deploy: 'node -p 1' };
    const files = { ...brokenSums, 'package.json': JSON.stringify({ scripts }) };
    const approve = answering('session');
    const script = [shell('npm test'), fixAdd, shell('npm run lint'), shell('npm run deploy'), say('Fixed.')];
    const { session, project, changes, model } = await everydaySession({ files, script, approve });
    const { status } = await session.goal('npm run lint passes and npm test passes');
    assert.equal(status, 'achieved');
    assert.match(model.heard().join(), /adds two numbers/);
    assert.deepEqual(
      approve.asked.map(({ subject, projectCommands }) => [subject, projectCommands]),
      [
        ['npm run lint && npm test', ['npm test', 'npm run lint']],
        ['npm run deploy', undefined],
      ],
    );

    assert.equal(project.read(ADD), brokenSums[ADD]);
    await changes.accept();
    assert.match(project.read(ADD), /a \+ b/);
    await changes.undo();
    assert.equal(project.read(ADD), brokenSums[ADD]);
    await session.dispose();
    const resumed = await openSession({ project, runId: session.runId });
    assert.deepEqual(await resumed.pending(), [`modified ${ADD}`]);
  });

  it('keeps replicas at a short path in the local profile, or outside a profile that has a space', async () => {
    const project = new Project();
    const poolOf = () => new Home(project.cwd, project.home).replicas;
    assert.match(path.relative(process.env.LOCALAPPDATA, poolOf()), /^tiller\\\w{10}$/);
    setEnv({ LOCALAPPDATA: path.join(scratchFolder(), 'First Last') });
    assert.match(poolOf(), /^C:\\ProgramData\\tiller-\w{6}\\\w{10}$/);
    assert.equal(poolOf(), poolOf());
  });

  const INSTALLS = {
    pip: (python, wheel) => exec(python, [bundledPip(), 'install', '--no-index', wheel]),
    uv: (python, wheel) =>
      exec(process.env.WINDOWS_UV, [
        'pip',
        'install',
        '--offline',
        '--no-cache',
        '--link-mode=copy',
        '--python',
        python,
        wheel,
      ]),
  };
  for (const [installer, install] of Object.entries(INSTALLS)) {
    it(`has a launcher that ${installer} made test the draft, and not the user's files`, async () => {
      const project = new Project({ '.gitignore': 'env311\n', 'src/shop.py': 'import sys\ndef main(): sys.exit(3)\n' });
      await exec(tool('python.exe'), ['-m', 'venv', '--without-pip', project.at('env311')]);
      await install(project.at('env311/Scripts/python.exe'), await editableWheel(project.at('src')));
      await assert.rejects(exec(project.at('env311/Scripts/shop-test.exe')), { code: 3 });

      const { session } = await afterRun({ project, script: [edit('src/shop.py', 'exit(3)', 'exit(0)')] });
      const { outcome, findings } = await session.verify({ command: 'shop-test' });
      assert.deepEqual([outcome, findings], ['passed', []]);
    });
  }
});

function bundledPip() {
  const folder = tool('Lib/ensurepip/_bundled');
  return path.join(
    folder,
    fs.readdirSync(folder).find((name) => name.startsWith('pip-')),
    'pip',
  );
}

/** What `pip install -e` installs: a path to the sources, and a launcher. */
async function editableWheel(sources) {
  const info = 'shop-1.dist-info';
  const { cwd, parent } = new Project({
    'shop.pth': sources,
    [`${info}/METADATA`]: 'Metadata-Version: 2.1\nName: shop\nVersion: 1\n',
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/entry_points.txt`]: '[console_scripts]\nshop-test = shop:main\n',
    [`${info}/RECORD`]: '',
  });
  const wheel = path.join(parent, 'shop-1-py3-none-any.whl');
  await exec(tool('python.exe'), ['-m', 'zipfile', '-c', wheel, ...fs.readdirSync(cwd)], { cwd });
  return wheel;
}
