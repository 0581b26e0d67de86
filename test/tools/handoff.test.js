import assert from 'node:assert/strict';
import { installsFor } from '../../src/draft/review/installs.js';
import { Project } from '../support/project.js';
import { call, edit, read, say, shell, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

const handoff = (command) => call('handoff', { command });

describe('a handoff', () => {
  it('is covered by no rule, blanket approval or earlier answer', async () => {
    const { project, model } = await afterRun({
      security: { requireApproval: false, allow: ['*'] },
      approve: () => 'always',
      script: [handoff('touch real')],
    });
    assert.deepEqual([project.has('real'), model.results()[0].startsWith('Not run')], [false, true]);

    let asked = 0;
    await afterRun({
      project,
      approveHandoff: () => ++asked && 'always',
      script: [handoff('touch real'), handoff('touch real')],
    });
    assert.deepEqual([project.has('real'), asked], [true, 2]);
  });

  it('is not even offered if a rule denies it', async () => {
    const { project } = await afterRun({
      security: { deny: ['touch *'] },
      approveHandoff: () => true,
      script: [handoff('touch real')],
    });
    assert.equal(project.has('real'), false);
  });

  it('tells the model of pending changes that it did not see', async () => {
    const { model } = await afterRun({ approveHandoff: () => true, script: [write('a', ''), handoff('ls')] });
    assert.match(model.results()[1], /^\[exit code 0, in the user's real workspace\]\n.*pending or unsaved in: a\]$/);
  });

  it('commits, rebases, and has the conflicts resolved as ordinary hunks', async () => {
    const project = new Project({ f: 'first\n' }, { git: true });
    for (const setting of [
      ['user.name', 'Test'],
      ['user.email', 'test@example.com'],
    ])
      project.git('config', ...setting);
    project.git('branch', 'work');
    project.write('f', 'main\n');
    project.commit('On main');
    project.git('switch', 'work');

    const seen = [];
    const { session, changes, model } = await openSession({
      project,
      approveHandoff: async () => {
        seen.push(
          (await changes.list())
            .map(({ path, hunks }) => `${path} ${hunks.map(({ conflict }) => conflict ?? 'plain')}`)
            .join(),
        );
        await changes.accept();
        return true;
      },
      script: [
        edit('f', 'first', 'work'),
        handoff('git commit -am "On work" && git rebase main'),
        read('f'),
        shell('git status -s'),
        write('f', 'main and work\n'),
        handoff('git add f && git rebase --continue'),
      ],
    });
    await session.run('Commit this, rebase on main and resolve the conflicts.', { mode: 'quick' });
    const [, rebase, marked, status] = model.results();
    assert.match(rebase, /CONFLICT/);
    assert.match(marked, /^1\t<<<<<<< /);
    assert.match(status, /^UU f/);
    assert.deepEqual(seen, ['f plain', 'f plain']);
    assert.deepEqual(
      [project.git('log', '--format=%s'), project.read('f')],
      ['On work\nOn main\nBegin\n', 'main and work\n'],
    );
  });
});

describe('a new dependency', () => {
  it("is installed for the check, and in the workspace by the user's command, of which the model hears", async () => {
    const { session, changes, project, model, eventsOf } = await openSession({
      files: {
        '.npmrc': 'audit=false\nfund=false\noffline=true\nupdate-notifier=false\n',
        'package.json': '{\n  "dependencies": {}\n}\n',
        'vendor/dep/package.json': '{ "name": "dep", "version": "1.0.0" }',
        'vendor/dep/index.js': '',
      },
      script: [edit('package.json', '{}', '{ "dep": "file:vendor/dep" }'), say('Added.')],
    });
    assert.equal((await session.goal('Use dep', { command: `node -e "require('dep')"` })).status, 'achieved');
    assert.match(eventsOf('check')[1].output, /"npm install" ran first/);
    assert.equal(project.has('node_modules'), false);

    await changes.accept();
    await session.runInWorkspace('npm install');
    await session.run('Next.', { mode: 'quick' });
    assert.equal(project.has('node_modules/dep'), true);
    assert.match(model.heard().at(-1), /The user ran `npm install` in their real workspace \(exit code 0\)/);
  });

  for (const [path, from, to, files, expected] of [
    ['package.json', '{"version":"1"}', '\ufeff{"version":"2"}', {}, []],
    ['packages/a/package.json', '{}', '{"dependencies":{"x":"1"}}', { 'pnpm-lock.yaml': '' }, ['pnpm install']],
    ['web app/package.json', '{}', '{"devDependencies":{"x":"1"}}', {}, ["cd 'web app' && npm install"]],
    ["it's/package.json", '{}', '{"devDependencies":{"x":"1"}}', {}, []],
    ['pyproject.toml', '', 'x', { 'uv.lock': '' }, ['uv sync']],
    [
      'requirements.txt',
      '',
      'x',
      { 'env311/pyvenv.cfg': '', 'env311/bin/python': { executable: '' } },
      ['env311/bin/python -m pip install -r requirements.txt'],
    ],
  ]) {
    it(`in ${path} calls for ${expected[0] ?? 'no install'}`, () => {
      const [base, draft] = [from, to].map((text) => ({ type: 'file', bytes: Buffer.from(text) }));
      assert.deepEqual(
        installsFor(new Project(files).cwd, [{ path, base, draft }]).map(({ command }) => command),
        expected,
      );
    });
  }
});
