// The scripts and recipes that a command has a package manager or make run.
import fs from 'node:fs';
import path from 'node:path';
import { makeRulesIn, manifestIn } from '../../draft/files/project-text.js';

export interface Script {
  text: string;
  folder: string;
}

export const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const FOR_PACKAGES =
  /^(?:turbo|lerna|nx|workspaces?|-ws?|-r|-F|-C|--(?:workspaces?|recursive|filter|prefix|dir|cwd)(?:=.*)?)$/;
const PACKAGE_DEPTH = 2;
const LOCKFILES = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
};

/** A package of a monorepo has the manager of the repository around it. */
export function packageManagerOf(folder: string): string {
  const has = (file: string): boolean => fs.existsSync(path.join(folder, file));
  const named = /^(npm|pnpm|yarn|bun)@/.exec(manifestIn(folder).packageManager ?? '')?.[1];
  const manager = named ?? Object.entries(LOCKFILES).find(([file]) => has(file))?.[1];
  return manager ?? (has('.git') || path.dirname(folder) === folder ? 'npm' : packageManagerOf(path.dirname(folder)));
}

/** The command line that `npm exec -c` runs with the package's own programs on the PATH. */
export function lineGivenToNpm([program, command, flag, line]: string[]): string | undefined {
  return program === 'npm' && command === 'exec' && flag === '-c' ? line : undefined;
}

/** The name of the script that a command runs in the package where it starts. */
export function scriptNameOf(words: string[]): string | undefined {
  const [program = '', ...args] = words;
  if (!PACKAGE_MANAGER.test(program) || (program === 'bun' && args[0] === 'test') || isForPackages(words))
    return undefined;
  const name = args.find((word) => !word.startsWith('-') && word !== 'run' && word !== 'run-script');
  return name === 't' ? 'test' : name;
}

/** The scripts that a command runs. In a monorepo, the list may include scripts that do not really run. */
export function scriptsRunBy(words: string[], folder: string): Script[] {
  const line = lineGivenToNpm(words);
  if (line !== undefined) return [{ text: line, folder }];
  if (words[0] === 'make') return recipesFor(words.slice(1), folder);
  if (isForPackages(words))
    return packagesBelow(folder, PACKAGE_DEPTH).flatMap((inner) =>
      words.flatMap((name) => packageScripts(name, inner)),
    );
  const name = scriptNameOf(words);
  return name === undefined ? [] : packageScripts(name, folder);
}

/** The arguments, filters and variables that a command passes on to its script. */
export function passedOnBy(words: string[]): string[] {
  if (lineGivenToNpm(words) !== undefined) return [];
  const args = words.slice(1).filter((word) => !/^(?:--|run|run-script)$/.test(word));
  if (words[0] === 'make') return args.filter((word) => word.includes('='));
  const name = args.findIndex((word) => !word.startsWith('-'));
  return args.filter((_, at) => at !== name);
}

export function isForPackages(words: string[]): boolean {
  const own = words.slice(0, words.includes('--') ? words.indexOf('--') : undefined);
  return /^(npm|pnpm|yarn|bun|turbo|lerna|nx)$/.test(words[0] ?? '') && own.some((word) => FOR_PACKAGES.test(word));
}

function packageScripts(name: string, folder: string): Script[] {
  const scripts = new Map(Object.entries(manifestIn(folder).scripts));
  return [`pre${name}`, name, `post${name}`].flatMap((key) => scripts.get(key) ?? []).map((text) => ({ text, folder }));
}

function packagesBelow(folder: string, depth: number): string[] {
  if (depth === 0 || !fs.existsSync(folder)) return [];
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name))
    .map(({ name }) => path.join(folder, name))
    .flatMap((inner) => (fs.existsSync(path.join(inner, 'package.json')) ? inner : packagesBelow(inner, depth - 1)));
}

function recipesFor(args: string[], folder: string): Script[] {
  const rules = makeRulesIn(folder);
  const named = args.filter((word) => /^[^-][^=]*$/.test(word));
  const met = new Set<string>();
  // In the order in which make runs them.
  const recipesOf = (target: string): string[] => {
    if (met.has(target)) return [];
    met.add(target);
    const own = rules.filter((rule) => rule.target === target);
    return [...own.flatMap(({ needs }) => needs).flatMap(recipesOf), ...own.flatMap(({ recipe }) => recipe)];
  };
  const wanted = named.length > 0 ? named : rules.slice(0, 1).map(({ target }) => target);
  return wanted.flatMap(recipesOf).map((text) => ({ text, folder }));
}
