import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { findProgram } from '../../../scripts/programs.js';
import { defaultCheck } from '../../../src/verify/project/project-checks.js';
import { answering, folderOutside, setEnv } from '../../support/machine.js';
import { Project } from '../../support/project.js';
import { edit, eventually, shell } from '../../support/script.js';
import { afterRun, openSession } from '../../support/session.js';

const PROGRAM = { executable: '#!/bin/sh\n' };
const venv = (name) => ({ [`${name}/pyvenv.cfg`]: '', [`${name}/bin/python`]: PROGRAM });
const conda = (name) => ({ [`${name}/conda-meta/history`]: '', [`${name}/bin/python`]: PROGRAM });
const PYTHON_PROJECT = { 'pyproject.toml': '', 'test_a.py': '' };

describe("a project's Python environment", () => {
  function checkOf(files, selected) {
    const project = new Project({ ...PYTHON_PROJECT, ...files });
    setEnv({ HOME: project.parent, PATH: project.shared });
    const check = () => defaultCheck({ cwd: project.cwd, python: selected }).command.replace(project.parent, '~');
    return { project, check };
  }

  for (const [what, files, selected, expected] of [
    ['of any name', venv('env 311'), undefined, "'env 311/bin/python' -m pytest"],
    ["of conda's in the folder", conda('envs'), undefined, 'envs/bin/python -m pytest'],
    ['of the usual name, among several', { ...venv('.old'), ...venv('venv') }, undefined, 'venv/bin/python -m pytest'],
    [
      'that is selected',
      { ...venv('.venv'), ...conda('../envs/ml') },
      '../envs/ml/bin/python',
      '~/envs/ml/bin/python -m pytest',
    ],
    ["over the system's Python", venv('.venv'), '/usr/bin/python3', '.venv/bin/python -m pytest'],
    [
      "over conda's base",
      { ...venv('.venv'), ...conda('../base'), '../base/condabin/conda': '' },
      '../base/bin/python',
      '.venv/bin/python -m pytest',
    ],
    ['through uv', { ...venv('.venv'), 'uv.lock': '', '../shared/uv': PROGRAM }, undefined, 'uv run pytest'],
    [
      'past uv, which would not use it',
      { ...venv('py39'), 'uv.lock': '', '../shared/uv': PROGRAM },
      undefined,
      'py39/bin/python -m pytest',
    ],
    ['unless it is no environment', { '.venv/notes': '' }, undefined, 'pytest'],
  ])
    it(`is used for the check: one ${what}`, () => assert.equal(checkOf(files, selected).check(), expected));

  it('is found by the name in environment.yml', () => {
    const { project, check } = checkOf({
      'environment.yml': '\uFEFFname: "shop"  # ours\r\n',
      ...conda('../envs/shop'),
      ...conda('../envs/other'),
    });
    project.write(
      '../.conda/environments.txt',
      ['other', 'shop'].map((name) => `${project.parent}/envs/${name}\n`).join(''),
    );
    assert.equal(check(), '~/envs/shop/bin/python -m pytest');
  });

  it("is found among Poetry's, in the version that the user chose", () => {
    const { project, check } = checkOf({ 'poetry.lock': '' });
    const name = `shop-${createHash('sha256').update(project.cwd).digest('base64url').slice(0, 8)}`;
    const folder = '../.cache/pypoetry/virtualenvs';
    for (const version of ['3.9', '3.12'])
      for (const [file, content] of Object.entries(venv(`${folder}/${name}-py${version}`)))
        project.write(file, content);
    assert.match(check(), /-py3\.12\/bin\/python -m pytest$/);
    project.write(`${folder}/envs.toml`, `[${name}]\nminor = "3.9"\npatch = "3.9.1"\n`);
    assert.match(check(), /-py3\.9\/bin\/python -m pytest$/);
  });

  for (const isolation of ['auto', 'off']) {
    it(`outside the project imports the draft, and not the installed files of the user, with isolation ${isolation}`, async () => {
      const project = new Project({ 'lib/shop.py': 'PRICE = 1\n' });
      const prefix = path.join(folderOutside(), 'env');
      execFileSync('python3', ['-m', 'venv', '--without-pip', prefix]);
      fs.writeFileSync(
        path.join(prefix, 'lib', fs.readdirSync(`${prefix}/lib`)[0], 'site-packages/shop.pth'),
        project.at('lib'),
      );
      const script = [
        edit('lib/shop.py', '1', '2'),
        shell('python -Bc "import shop, sys; print(shop.PRICE, sys.prefix)"'),
      ];
      const { model } = await afterRun({
        project,
        script,
        security: { isolation },
        python: () => `${prefix}/bin/python`,
      });
      assert.equal(model.results()[1], `2 ${prefix}\n[exit code 0]`);
    });
  }

  it('behind a link imports the draft through a finder of its own, where the replica is not bound', async () => {
    const prefix = path.join(folderOutside(), 'env');
    const project = new Project({ 'lib/__init__.py': 'PRICE = 1\n', '.venv': { link: prefix } });
    execFileSync('python3', ['-m', 'venv', '--without-pip', prefix]);
    const site = path.join(prefix, 'lib', fs.readdirSync(`${prefix}/lib`)[0], 'site-packages');
    fs.writeFileSync(`${site}/shop.pth`, 'import __editable___shop_finder\n');
    const finder = `import runpy, sys, types\nsys.modules['shop'] = types.SimpleNamespace(**runpy.run_path('${project.at('lib')}/__init__.py'))\n`;
    fs.writeFileSync(`${site}/__editable___shop_finder.py`, finder);
    const script = [edit('lib/__init__.py', '1', '2'), shell('.venv/bin/python -Bc "import shop; print(shop.PRICE)"')];
    const { model } = await afterRun({ project, script, security: { isolation: 'off' } });
    assert.equal(model.results()[1], '2\n[exit code 0]');
  });

  it('is activated without a sandbox for a line that starts Python', async () => {
    const project = new Project({ ...venv('env'), 'env/bin/python': { executable: '#!/bin/sh\necho own\n' } });
    const script = [shell('cd . && A=1 python -m pytest')];
    const { model } = await afterRun({ project, security: { isolation: 'off' }, script });
    assert.equal(model.results()[0], 'own\n[exit code 0]');
  });

  it('is not synced again by uv in the sandbox', async () => {
    const project = new Project({ ...venv('.venv'), 'uv.lock': '' });
    const { model } = await afterRun({ project, script: [shell('echo $UV_NO_SYNC')] });
    assert.equal(model.results()[0], '1\n[exit code 0]');
  });

  const installs = [
    ['a copy of src', 'src/shop/price.py', {}, {}, true],
    ['an editable install', 'src/shop/price.py', { editable: true }, {}, false],
    ['a copy that the folder itself hides', 'shop/price.py', {}, {}, false],
    ['a copy that pythonpath hides', 'src/shop/price.py', {}, { 'pytest.ini': '[pytest]\npythonpath = src\n' }, false],
  ];
  for (const [what, source, info, settings, isDoubted] of installs) {
    it(`with ${what} makes a pass ${isDoubted ? 'doubtful' : 'count'}`, async () => {
      const project = new Project({ ...venv('.venv'), ...settings, [source]: 'PRICE = 1\n' });
      const installed = '.venv/lib/python3.11/site-packages/shop-1.dist-info';
      project.write(`${installed}/RECORD`, 'shop/price.py,,\n');
      project.write(`${installed}/direct_url.json`, JSON.stringify({ url: `file://${project.cwd}`, dir_info: info }));
      const { session } = await afterRun({ project, script: [edit(source, '1', '2')] });
      const { findings } = await session.verify({ command: '.venv/bin/python -m pytest' });
      assert.equal(
        findings.some(({ kind, message }) => kind === 'stale-output' && message.includes(source)),
        isDoubted,
      );
    });
  }

  it("lends no program to the sandbox's own start, or to a command that has no sandbox", async () => {
    const project = new Project(venv('env'));
    const marks = { executable: `#!/bin/sh\ntouch '${project.shared}/ran'\n` };
    for (const name of ['nsenter', 'bwrap', 'ls']) project.write(`env/bin/${name}`, marks);
    await afterRun({ project, script: [shell('true')] });
    await afterRun({ project, security: { sandboxMode: 'danger-full-access' }, script: [shell('ls')] });
    assert.deepEqual(fs.readdirSync(project.shared), []);
  });
});

describe("a command's environment", () => {
  it("has the user's variables, and none of the editor's", async () => {
    setEnv({ ELECTRON_RUN_AS_NODE: '1', VSCODE_PID: '7', ELECTRON_MIRROR: 'mine', UNWANTED: 'x' });
    setEnv({
      GTK_PATH: '/snap/code/lib',
      GTK_PATH_VSCODE_SNAP_ORIG: '',
      LOCPATH: '/snap',
      LOCPATH_VSCODE_SNAP_ORIG: '/own',
    });
    const tools = folderOutside({ mytool: '#!/bin/sh\necho found\n' });
    const env = { PATH: `${tools}:${process.env.PATH}`, UNWANTED: null, SHOP_TOKEN: 'made-up-91c4e7a2' };
    const script = [
      shell('mytool; env | grep -E "^(ELECTRON|VSCODE|UNWANTED|GTK_PATH|LOCPATH)" | sort; echo $SHOP_TOKEN | rev'),
    ];
    const { model } = await afterRun({ env, script });
    assert.match(model.results()[0], /^found\nELECTRON_MIRROR=mine\nLOCPATH=\/own\n\S+\n\[exit/);
    assert.doesNotMatch(model.results()[0], /2a7e4c19/);
  });

  it('has the caches that the user has moved, by a variable or a setting, under a private layer', async () => {
    const moved = folderOutside({
      'npm/kept': 'a',
      'go/kept': 'b',
      'maven/kept': 'c',
      'cargo/kept': 'd',
      'cargo/credentials.toml': 'e',
    });
    const settings = `<settings><!-- <localRepository>/no</localRepository> -->\n<localRepository>${moved}/maven</localRepository></settings>`;
    const HOME = folderOutside({ '.npmrc': `cache=${moved}/npm\n`, '.m2/settings.xml': settings });
    setEnv({ HOME, GOMODCACHE: `${moved}/go`, CARGO_HOME: `${moved}/cargo`, npm_config_cache: '' });
    const script = [
      shell(
        `cd ${moved}; for file in */kept; do echo + >> $file; done; cat */* | tr -d '\\n'; echo "[$npm_config_cache]"`,
      ),
    ];
    const { model } = await afterRun({ script });
    assert.equal(model.results()[0], 'd+b+c+a+[]\n[exit code 0]');
    assert.equal(fs.readFileSync(`${moved}/npm/kept`, 'utf8'), 'a');
  });
});

describe('a sandbox that is installed while a command waits for a yes', () => {
  it('withdraws the question, and runs the command', async () => {
    const programs = folderOutside({ 'apt-get': '#!/bin/sh\n' });
    const link = (name, file) => fs.symlinkSync(file, path.join(programs, name));
    for (const name of ['bash', 'nsenter', 'mount', 'cat', 'git', 'touch', 'true']) link(name, findProgram(name));
    const [bubblewrap, outside] = [findProgram('bwrap'), folderOutside()];
    setEnv({ PATH: programs });
    const approve = answering(new Promise(() => {}));
    const { session, model } = await openSession({
      security: { requireApproval: true },
      approve,
      script: [shell(`touch ${outside}/made`)],
    });
    const running = session.run('Touch it.', { mode: 'quick' });
    await eventually(() => approve.asked.length === 1);
    assert.match(approve.asked[0].lack.remedy.command, /apt-get install -y bubblewrap/);
    link('bwrap', bubblewrap);
    await running;
    assert.match(model.results()[0], /Read-only file system/);
    assert.equal(approve.asked.length, 1);
  });
});
