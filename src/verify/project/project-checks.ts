import fs from 'node:fs';
import path from 'node:path';
import { makeRulesIn, manifestIn, ownFilesIn, textAt } from '../../draft/files/project-text.js';
import { interpreterWord, pythonEnvironment, type Project } from '../../exec/python/environment.js';
import { shellQuote } from '../../exec/shell.js';
import { platform } from '../../platform/platform.js';
import { isRunner, parseCheck } from '../check/parse-check.js';
import { packageManagerOf } from '../check/scripts.js';
import { editorTasks } from './editor-tasks.js';

export type CheckKind = 'test' | 'types' | 'lint' | 'build' | 'other';

/** A command of the project's that could decide a goal. */
interface ProjectCheck {
  command: string;
  kind: CheckKind;
  /** Where the command comes from: a script's text, or a file's name. */
  source: string;
}

type Commands = Partial<Record<CheckKind, string | false>>;

const KIND_ORDER: CheckKind[] = ['test', 'types', 'lint', 'build', 'other'];
const NAME_KINDS: [RegExp, CheckKind][] = [
  [/^(type-?check|check[-:]types|types|tsc|test:types|mypy)$/i, 'types'],
  [/^(run )?(unit )?tests?([: -]|$)/i, 'test'],
  [/^(es)?lint([: -]|$)/i, 'lint'],
  [/^(build|compile)([: -]|$)/i, 'build'],
];
/** These two match scripts that never end, rewrite files or act outside the project: by name, and by text. */
const NOT_A_CHECK =
  /(^|[: -])(watch|fix|dev|start|serve|preview|clean|deploy|publish|release|install|prepare|version|update)($|[: -])/i;
const WATCHES_OR_FIXES =
  /--watch(All)?(?![\w-]|[= ]false)|\b(tsc|mocha)\b[^&|;]* -w\b|\bnodemon\b|\bvitest (watch|dev)\b|--(fix|write|update-?snapshots?)(?![\w-])|\b(jest|vitest)\b[^&|;]* -u\b|no test specified/i;
const PYTHON_FILES = ['pytest.ini', 'pyproject.toml', 'setup.cfg', 'tox.ini', 'conftest.py', 'setup.py'];
const DEFINES_CHECK =
  /^(?:package\.json|Cargo\.toml|go\.mod|pom\.xml|Makefile|(?:build|settings)\.gradle(?:\.kts)?|[^/]+\.(?:slnx?|[cf]sproj))$/;
const PYTHON_TEST = /(?:^|\/)test_[^/]*\.py$|_test\.py$/;
/** On Windows, python3 only opens the Microsoft Store. */
const PYTHON = platform.isPosix ? 'python3' : 'python';

/** The project's own checks, the likeliest first. */
export function projectChecks(project: Project): ProjectCheck[] {
  const { cwd } = project;
  const files = fs.readdirSync(cwd);
  const checks = [...packageScripts(cwd), ...toolchains(project, files), ...makeTargets(cwd), ...tasksOf(cwd)];
  return checks
    .filter(({ command }, index) => checks.findIndex((other) => other.command === command) === index)
    .sort((a, b) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind));
}

/** The default check of a task. pytest is skipped if it would fail because there are no tests. */
export function defaultCheck(project: Project): ProjectCheck | undefined {
  return projectChecks(project).find(
    ({ kind, command }) => kind !== 'other' && (!/(?:^| )pytest$/.test(command) || hasPytests(project.cwd)),
  );
}

/** Alternatives to a check that cannot start: its test runners, without the tool that launches them. */
export function bareRunnerChecks(check: string, cwd: string): ProjectCheck[] {
  return parseCheck(check, cwd)
    .invocations.filter(({ words, folder }) => isRunner(words) && folder === cwd)
    .map(({ words }): ProjectCheck => {
      const [program = ''] = words;
      const isInPackages = fs.existsSync(path.join(cwd, 'node_modules/.bin', program));
      const launcher = isInPackages ? ['npx'] : /^(?:pytest|unittest)$/.test(program) ? [PYTHON, '-m'] : [];
      return { command: [...launcher, ...words].map(shellQuote).join(' '), kind: 'test', source: check };
    })
    .filter(({ command }) => command !== check);
}

/** Whether this file can give a project a check. */
export function mayDefineCheck(file: string): boolean {
  return DEFINES_CHECK.test(file) || PYTHON_TEST.test(file) || PYTHON_FILES.includes(file);
}

function packageScripts(cwd: string): ProjectCheck[] {
  const { scripts } = manifestIn(cwd);
  const manager = packageManagerOf(cwd);
  const bodies = new Map(Object.entries(scripts));
  // A script is judged together with the scripts that it calls.
  const textOf = (body: string): string =>
    body.replace(
      /\b(?:npm run|pnpm(?: run)?|yarn(?: run)?|bun run) ([\w:.-]+)/g,
      (call, name: string) => `${call} ${bodies.get(name) ?? ''}`,
    );
  return [...bodies]
    .filter(([name, body]) => /^(?!pre(?!ttier)|post)\w[\w:.-]*$/.test(name) && isCheck(name, textOf(body)))
    .sort(([a], [b]) => Number(a.includes(':')) - Number(b.includes(':')))
    .map(([name, source]) => ({
      command: name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`,
      kind: kindOf(name),
      source,
    }));
}

function toolchains(project: Project, files: string[]): ProjectCheck[] {
  const isBash = platform.shell().syntax !== 'powershell';
  const wrapped = (wrapper: string, program: string): string => (files.includes(wrapper) ? `./${wrapper}` : program);
  const gradle = wrapped(isBash ? 'gradlew' : 'gradlew.bat', 'gradle');
  const maven = wrapped(isBash ? 'mvnw' : 'mvnw.cmd', 'mvn');
  const markers: [source: string | undefined, Commands | (() => Commands)][] = [
    [
      findFile(files, /^Cargo\.toml$/),
      { test: 'cargo test', types: 'cargo check', lint: 'cargo clippy -- -D warnings', build: 'cargo build' },
    ],
    [findFile(files, /^go\.mod$/), { test: 'go test ./...', lint: 'go vet ./...', build: 'go build ./...' }],
    [
      PYTHON_FILES.find((file) => files.includes(file)) ?? pythonTestsIn(project.cwd),
      () => pythonCommands(project, files),
    ],
    [findFile(files, /^(build|settings)\.gradle(\.kts)?$/), { test: `${gradle} test`, build: `${gradle} assemble` }],
    [findFile(files, /^pom\.xml$/), { test: `${maven} test`, build: `${maven} compile` }],
    [findFile(files, /\.(slnx?|[cf]sproj)$/), { test: 'dotnet test', build: 'dotnet build' }],
  ];
  return markers.flatMap(([source, given]) => {
    if (!source) return [];
    const commands = typeof given === 'function' ? given() : given;
    return KIND_ORDER.flatMap((kind) => (commands[kind] ? { command: commands[kind], kind, source } : []));
  });
}

function pythonTestsIn(cwd: string): string | undefined {
  const entriesOf = (folder: string): string[] =>
    fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder) : [];
  const files = ['', 'tests', 'test'].flatMap((folder) => entriesOf(path.join(cwd, folder)));
  return findFile(files, PYTHON_TEST);
}

function hasPytests(cwd: string): boolean {
  if (PYTHON_FILES.some((file) => /doctest|python_files/.test(textAt(cwd, file)))) return true;
  for (const file of ownFilesIn(cwd)) if (PYTHON_TEST.test(file)) return true;
  return false;
}

function pythonCommands(project: Project, files: string[]): Commands {
  const { cwd } = project;
  const environment = pythonEnvironment(project);
  // An environment works without the tool that made it. uv would pass over one that the user chose instead of its own.
  const isUsable = (name: string): boolean =>
    !environment ||
    (platform.findProgram(name) !== undefined && (name !== 'uv' || path.relative(cwd, environment.prefix) === '.venv'));
  const manager = ['uv', 'poetry'].find((name) => files.includes(`${name}.lock`) && isUsable(name));
  const run = manager ? `${manager} run ` : environment ? `${interpreterWord(environment, cwd)} -m ` : '';
  const settings = textAt(cwd, 'pyproject.toml');
  const uses = (tool: string): boolean =>
    settings.includes(`[tool.${tool}`) || files.some((file) => file.replace(/^\./, '').startsWith(`${tool}.`));
  return { test: `${run}pytest`, types: uses('mypy') && `${run}mypy .`, lint: uses('ruff') && `${run}ruff check .` };
}

function makeTargets(cwd: string): ProjectCheck[] {
  return makeRulesIn(cwd).flatMap(({ target, recipe }) => {
    const kind = target === 'check' ? 'test' : kindOf(target);
    return kind !== 'other' && isCheck(target, recipe.join('\n'))
      ? { command: `make ${target}`, kind, source: 'Makefile' }
      : [];
  });
}

function tasksOf(cwd: string): ProjectCheck[] {
  return editorTasks(cwd)
    .filter(({ label, command }) => isCheck(label, command))
    .map(({ label, command, group }) => ({
      command,
      kind: kindOf(label) === 'other' ? kindOf(group) : kindOf(label),
      source: `tasks.json: ${label}`,
    }));
}

function isCheck(name: string, text: string): boolean {
  return !NOT_A_CHECK.test(name) && !WATCHES_OR_FIXES.test(text);
}

function kindOf(name: string): CheckKind {
  return NAME_KINDS.find(([pattern]) => pattern.test(name))?.[1] ?? 'other';
}

function findFile(files: string[], pattern: RegExp): string | undefined {
  return files.find((file) => pattern.test(file));
}
