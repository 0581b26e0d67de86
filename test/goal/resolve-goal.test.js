import assert from 'node:assert/strict';
import { projectChecks } from '../../src/verify/project/project-checks.js';
import { parseGoal } from '../../src/goal/resolve-goal.js';
import { Project } from '../support/project.js';

const scripts = {
  start: 'node .',
  build: 'tsc',
  pretest: 'x',
  'test:watch': 'x',
  lint: 'eslint',
  test: 'mocha',
  'a; b': 'x',
};
const manifest = JSON.stringify({ scripts });

describe("a goal's command", () => {
  for (const [text, command, isCertain] of [
    ['npm test passes', 'npm test', true],
    ['npm run check 通过', 'npm run check', true],
    ['make check passes', 'make check', true],
    ['Make npm run e2e -- --bail pass.', 'npm run e2e -- --bail', true],
    ['pytest -k "slow and db" is green', 'pytest -k "slow and db"', true],
    ['`./check.sh --all`', './check.sh --all', true],
    ['npm test passes and `a || b` passes', 'npm test && (a || b)', true],
    ['make all tests pass', 'npm test', true],
    ['no lint errors', 'npm run lint', true],
    ['fix `parse` so that `cargo test parse` passes', 'cargo test parse', false],
    ['npm test without changing the tests', 'npm test', false],
    ['never run `npm publish`, just make the tests pass', 'npm test', false],
    ['lint and tests are fine', 'npm run lint', false],
    ['npm test passes again', 'npm test', false],
    ['tsc has no errors', 'tsc', false],
    ['npm test 全部通过', 'npm test', true],
    ['go test ./...', 'go test ./...', true],
    ['eslint .', 'eslint .', true],
    ['fix the bug so that npm test -- --grep add passes', 'npm test -- --grep add', false],
    ['fix pytest tests/test_a.py -k foo', 'pytest tests/test_a.py -k foo', false],
    ['make the jest tests pass', 'npm test', true],
    ['bundle size is under 100kb'],
    ['make it nicer'],
    [''],
  ]) {
    it(`for "${text}" is ${command}${isCertain === false ? ', as a guess' : ''}`, () => {
      assert.deepEqual(parseGoal(text, new Project({ 'package.json': manifest })), command && { command, isCertain });
    });
  }
});

describe("a project's checks", () => {
  const commandsOf = (files) => projectChecks(new Project(files)).map(({ command }) => command);
  const withScripts = (given, more) => ({ 'package.json': JSON.stringify({ scripts: given, ...more }) });
  const tasks = `{ // Comments and trailing commas are allowed here.
    "tasks": [
      { "label": "Specs", "type": "shell", "command": "\${workspaceFolder}/run", "args": ["all of them"], "group": { "kind": "test" } },
      { "label": "build", "command": "ninja", "options": { "cwd": "\${workspaceFolder}/out" } },
      { "label": "test file", "type": "shell", "command": "run \${file}" },
      { "label": "lint", "type": "shell", "command": "lint", "isBackground": true },
    ] }`;

  for (const [name, files, commands] of [
    [
      'scripts that end, tests first',
      { 'package.json': `\ufeff${manifest}`, 'pnpm-lock.yaml': '' },
      ['pnpm test', 'pnpm run lint', 'pnpm run build'],
    ],
    ['the package manager that is named', withScripts({ test: 'x' }, { packageManager: 'yarn@4.1.0' }), ['yarn test']],
    [
      'no script that watches or fixes',
      withScripts({
        test: 'jest --watchAll',
        lint: 'npm run tidy',
        tidy: 'eslint --fix',
        build: 'tsc -w',
        'test:ci': 'jest --watchAll=false',
      }),
      ['npm run test:ci'],
    ],
    ['pytest, whatever state package.json is in', { 'package.json': '{', 'tests/test_a.py': '' }, ['pytest']],
    [
      "Python's tools in their environment",
      { 'pyproject.toml': '[tool.ruff]\n', 'uv.lock': '' },
      ['uv run pytest', 'uv run ruff check .'],
    ],
    ["Gradle's wrapper", { 'build.gradle.kts': '', gradlew: '' }, ['./gradlew test', './gradlew assemble']],
    ['Maven', { 'pom.xml': '' }, ['mvn test', 'mvn compile']],
    ['dotnet', { 'App.sln': '' }, ['dotnet test', 'dotnet build']],
    [
      'targets of Make',
      { Makefile: 'test := 1\r\nlint:\r\n\truff --fix\r\ncheck: all\r\n\t./t\r\nclean:\r\n' },
      ['make check'],
    ],
    [
      'tasks that need nothing of the editor',
      { '.vscode/tasks.json': tasks },
      ["./run 'all of them'", 'cd ./out && ninja'],
    ],
  ])
    it(`are ${name}`, () => assert.deepEqual(commandsOf(files), commands));
});
