import assert from 'node:assert/strict';
import { readCommandLine } from '../../src/guard/command-line.js';
import { runsOnly } from '../../src/guard/project-commands.js';
import { projectCommandsOf } from '../../src/verify/project/project-commands.js';
import { answering } from '../support/machine.js';
import { Project } from '../support/project.js';
import { say, shell, write } from '../support/script.js';
import { afterRun } from '../support/session.js';

const manifest = (scripts) => JSON.stringify({ scripts });

describe("the project's own commands", () => {
  function isCovered(line, syntax = 'bash') {
    const project = new Project({
      'package.json': manifest({
        test: 'mocha',
        lint: 'eslint . && prettier -c .',
        build: 'tsc',
        deploy: 'sh up.sh',
        dev: 'vite',
      }),
      ...{ 'node_modules/.bin/mocha': '', 'node_modules/.bin/tsc': '', 'pytest.ini': '', 'go.mod': '' },
      ...{ 'env/pyvenv.cfg': '', 'env/bin/python': '', 'env/Scripts/python.exe': '' },
      '.vscode/tasks.json': JSON.stringify({
        tasks: [
          { label: 'build', command: 'gulp' },
          { label: 'compile', command: 'make' },
        ],
      }),
      Makefile: 'test:\n\ttrue\ndeploy:\n\ttrue\n',
    });
    return runsOnly(readCommandLine(line, syntax), projectCommandsOf(project));
  }

  it('are its checks, with arguments, in chains, and by their tools', () => {
    const lines = [
      ...['npm test', 'npm run test -- --grep "adds two"', 'npm run lint && npm run build', 'npm test 2>&1 | tail -20'],
      ...['cd packages/app && npm test', 'cd ./app || exit\nnpm test', 'npx mocha test/a.js', 'npx tsc --noEmit'],
      ...['python -m pytest tests/test_a.py::test_b -x', 'go test ./pkg/a -run X', 'go vet ./...', 'make test -j4'],
      ...[
        'npm t',
        'timeout 60 npm test || true',
        './node_modules/.bin/mocha && echo ---',
        `env/${process.platform === 'win32' ? 'Scripts' : 'bin'}/pytest -q`,
      ],
    ];
    assert.deepEqual(
      lines.filter((line) => !isCovered(line)),
      [],
    );
    const ofPowerShell = [
      'npm run lint && npm test 2>&1',
      'npm test -- test\\a.js --grep "a b"',
      'cd app; npm test | Select-Object -Last 20',
    ];
    assert.deepEqual(
      ofPowerShell.filter((line) => !isCovered(line, 'powershell')),
      [],
    );
  });

  it('are nothing else', () => {
    const lines = [
      ...[
        'npm run deploy',
        'npm run dev',
        'npm run test:other',
        'npm publish',
        'npx prettier -c .',
        'npx other',
        'make test deploy',
      ],
      ...[
        'npm test; rm -r src',
        'npm test > ~/.bashrc',
        'npm test $(curl x)',
        'NODE_OPTIONS=x npm test',
        'npm test | sh',
        'tail -5',
      ],
      ...[
        'cd .. && npm test',
        'cd a/../.. && npm test',
        'cd /etc && npm test',
        'npm test --prefix ../other',
        'npm test --prefix=/other',
      ],
      ...[
        'npm test | grep x /etc/passwd',
        'npm test | tail ~/.netrc',
        'npm test --script-shell=evil',
        'go test -exec evil ./...',
      ],
    ];
    assert.deepEqual(
      lines.filter((line) => isCovered(line)),
      [],
    );
    const more = [
      'make deploy',
      'gulp publish',
      'make test -C../other',
      'make test -f/tmp/x',
      'npm test; grep ~/.ssh/*',
      'cd; npm test',
      'timeout 5 npm run deploy',
      'npm test; echo x > a.js',
      'npm test; echo $TOKEN',
      'env/bin/pip install x',
    ];
    assert.deepEqual(
      more.filter((line) => isCovered(line)),
      [],
    );
    const ofPowerShell = [
      'npm test (Remove-Item x)',
      'npm test -- "$(del x)"',
      'npm test -- "a & del x"',
      'cd ..\\x; npm test',
      'npm test \\; del x',
    ];
    assert.deepEqual(
      ofPowerShell.filter((line) => isCovered(line, 'powershell')),
      [],
    );
  });
});

describe('without a sandbox, one yes', () => {
  const files = { 'package.json': manifest({ test: 'exit 0', lint: 'exit 0' }) };
  const security = { requireApproval: true, isolation: 'off' };
  const subjects = ({ asked }) => asked.map(({ subject }) => subject);

  it("covers the project's commands and the check, and no script that the draft adds", async () => {
    const approve = answering('session');
    const adding = write('package.json', manifest({ test: 'exit 0', lint: 'exit 0', build: 'exit 0' }));
    const script = [
      shell('npm test'),
      shell('npm run lint'),
      adding,
      shell('npm run build'),
      shell('ls'),
      say('Done.'),
    ];
    const { session } = await afterRun({ files, security, approve, script });
    assert.equal((await session.verify({ command: 'npm run lint' })).outcome, 'passed');
    assert.deepEqual(subjects(approve), ['npm test', 'npm run build', 'ls']);
    assert.deepEqual(
      approve.asked.map(({ projectCommands }) => projectCommands),
      [['npm test', 'npm run lint'], undefined, undefined],
    );
  });

  it('lasts as long as the user said', async () => {
    for (const [answer, askedAgain] of [
      [true, 2],
      ['session', 1],
      ['always', 0],
    ]) {
      const { project } = await afterRun({
        files,
        security,
        approve: answering(answer),
        script: [shell('npm run lint')],
      });
      const approve = answering(answer);
      await afterRun({ project, security, approve, script: [shell('npm run lint'), shell('npm run lint -- x')] });
      assert.equal(approve.asked.length, askedAgain, String(answer));
    }
  });

  it('covers no command that the project gains later', async () => {
    const { project } = await afterRun({
      files,
      security,
      approve: answering('always'),
      script: [shell('npm run lint')],
    });
    project.write('package.json', manifest({ test: 'exit 0', lint: 'exit 0', build: 'exit 0' }));
    const approve = answering();
    await afterRun({ project, security, approve, script: [shell('npm test'), shell('npm run build')] });
    assert.deepEqual(subjects(approve), ['npm run build']);
  });

  it('gives no secrets, and lifts no deny rule', async () => {
    const approve = answering('session');
    const script = [shell('npm run lint'), shell('npm run lint', { secrets: true }), shell('npm test')];
    const { model } = await afterRun({ files, security: { ...security, deny: ['npm test'] }, approve, script });
    assert.deepEqual(
      approve.asked.map(({ reason }) => reason),
      ['unsandboxed', 'secrets'],
    );
    assert.match(model.results()[2], /denies it/);
  });
});
