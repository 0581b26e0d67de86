// Finds the Python environment that a project is meant to run in.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../base/absolute-paths.js';
import { platform } from '../../platform/platform.js';
import { isFile, withFoldersOnPath } from '../../platform/search-path.js';
import { namesIn } from '../../store/names-in.js';
import { condaEnvironments, poetryEnvironments } from './managed.js';

export interface PythonEnvironment {
  prefix: string;
  interpreter: string;
  isConda: boolean;
}

/** A folder, with the Python interpreter that the user has selected for it. */
export interface Project {
  cwd: string;
  python?: string | undefined;
}

const USUAL_NAMES = ['.venv', 'venv', 'env', '.env'];

/**
 * In this order: the selected environment, one in the project's folder, the one that Poetry or conda keeps for the
 * project. The editor selects the system's Python by itself, so a selection outside any environment is passed over.
 */
export function pythonEnvironment({ cwd, python }: Project): PythonEnvironment | undefined {
  const selected = python === undefined ? [] : ['.', '..', '../..'].map((up) => path.resolve(cwd, python, up));
  const chosen = firstAmong(selected);
  const own = (): PythonEnvironment | undefined =>
    environmentIn(cwd) ?? firstAmong(poetryEnvironments(cwd)) ?? firstAmong(condaEnvironments(cwd));
  // The same goes for conda's base environment.
  return chosen && !fs.existsSync(path.join(chosen.prefix, 'condabin')) ? chosen : (own() ?? chosen);
}

/** The environment that is a subfolder of this one, whatever its name. */
export function environmentIn(folder: string): PythonEnvironment | undefined {
  const { VIRTUAL_ENV, CONDA_PREFIX, UV_PROJECT_ENVIRONMENT } = process.env;
  const active = [VIRTUAL_ENV, CONDA_PREFIX].flatMap((prefix) => (prefix && isWithin(folder, prefix) ? prefix : []));
  const entries = namesIn(folder).sort();
  const ofUv = UV_PROJECT_ENVIRONMENT && entries.includes('uv.lock') ? [UV_PROJECT_ENVIRONMENT] : [];
  const names = [...active, ...ofUv, ...USUAL_NAMES.filter((name) => entries.includes(name)), ...entries];
  return firstAmong(names.map((name) => path.resolve(folder, name)));
}

/** How a command line that runs in `cwd` names the interpreter. */
export function interpreterWord({ interpreter }: PythonEnvironment, cwd: string): string {
  const file = isWithin(cwd, interpreter) ? path.relative(cwd, interpreter) : interpreter;
  return platform.shell().quote(file.replaceAll(path.sep, '/').replace(/\.exe$/, ''));
}

/** Whether a command line starts Python or one of its usual tools by a bare name. */
export function runsPython(line: string): boolean {
  return /(?:^|[\n;&|(])\s*(?:\w+=\S*\s+|timeout \S+ )*(?:python[\d.]*|pip3?|pytest|mypy|ruff)(?![^\s;&|)])/.test(line);
}

/** The variables of a terminal in which the environment has been activated. */
export function activated(
  env: NodeJS.ProcessEnv,
  { prefix, interpreter, isConda }: PythonEnvironment,
): NodeJS.ProcessEnv {
  const ofConda = isConda && !platform.isPosix ? ['Library/bin', 'Scripts'].map((name) => path.join(prefix, name)) : [];
  const searched = withFoldersOnPath(env, { first: [path.dirname(interpreter), ...ofConda] });
  if (!isConda) return { ...searched, VIRTUAL_ENV: prefix };
  return { ...searched, VIRTUAL_ENV: undefined, CONDA_PREFIX: prefix, CONDA_DEFAULT_ENV: path.basename(prefix) };
}

/** The entries of an environment's site-packages. */
export function installedIn(prefix: string): string[] {
  const versions = namesIn(path.join(prefix, 'lib')).filter((name) => name.startsWith('python'));
  const sites = ['Lib', ...versions.map((name) => `lib/${name}`)].map((lib) => path.join(prefix, lib, 'site-packages'));
  return sites.flatMap((site) => namesIn(site).map((name) => path.join(site, name)));
}

function firstAmong(prefixes: string[]): PythonEnvironment | undefined {
  const places = platform.isPosix ? ['bin/python', 'bin/python3'] : ['Scripts/python.exe', 'python.exe'];
  for (const prefix of prefixes) {
    const isConda = fs.existsSync(path.join(prefix, 'conda-meta'));
    if (!isConda && !fs.existsSync(path.join(prefix, 'pyvenv.cfg'))) continue;
    const interpreter = places.map((place) => path.join(prefix, place)).find(isFile);
    if (interpreter) return { prefix, interpreter, isConda };
  }
  return undefined;
}
