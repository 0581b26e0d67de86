// Whether a check reads a piece of build output, as far as the project's text shows.
import fs from 'node:fs';
import path from 'node:path';
import { childOf, parentOf } from '../../draft/files/paths.js';
import { textAt } from '../../draft/files/project-text.js';
import { ripgrep, type Match } from '../../exec/ripgrep.js';
import { escapeRegExp } from '../../text/patterns.js';
import type { Check } from '../check/check.js';
import { isTestPath } from '../honesty/paths.js';

type Search = (pattern: string, files: string[]) => Promise<Match[]>;

const CODE = /\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|php|sh)$/;
const CONFIG_WITH_ALIASES = /^(?:tsconfig.*\.json|(?:vite|vitest|jest)\.config\.\w+|package\.json)$/;
const IMPORT = String.raw`\b(from|import|require)\s*\(?\s*`;
const RELATIVE_PATH = /["'`](\.\.?(?:\/[^"'`]*)?)["'`]/g;
/** What an import may leave out. */
const SCRIPT_EXTENSIONS = ['.js', '.cjs', '.mjs', '.jsx', '.ts', '.cts', '.mts', '.tsx'];
const OTHER_EXTENSIONS = ['.json', '.node'];
const MAX_MENTIONS = 200;

/** `files` are the workspace's files that git does not ignore. */
export async function isReadBy(check: Check, output: string, files: string[]): Promise<boolean> {
  const { root, parsedCheck, signal } = check;
  const isInOutput = (target: string): boolean => leadsTo(output, target, files);
  if (parsedCheck.commands.flat().some((word) => word.includes('/') && isInOutput(path.posix.normalize(word))))
    return true;

  const search: Search = (pattern, among) => ripgrep({ pattern }, among, { cwd: root, limit: MAX_MENTIONS, signal });
  const code = files.filter((file) => CODE.test(file));
  const tests = code.filter((file) => isTestPath(file) || parsedCheck.files.includes(file));
  const name = escapeRegExp(path.posix.parse(output).name);
  const towardsOutput = String.raw`["'\x60]\.\.?/([^"'\x60]*/)?${name}\b`;
  const inTests = await search(towardsOutput, tests);
  const sources = code.filter((file) => /(^|\/)src\//.test(file));
  const inSources = await search(IMPORT + towardsOutput, sources);
  if ([...inTests, ...inSources].flatMap(pathsIn).some(isInOutput)) return true;

  const fromRoot = await search(String.raw`(["'\x60=]|\./|\s-\w\s)${escapeRegExp(output)}/[\w*]`, tests);
  const runsOutput = ({ text }: Match): boolean =>
    /\b(?:spawn|exec|run|open|read|join|resolve|insert|append)|^[^#"']*\.\//i.test(text);
  return (
    fromRoot.some((match) => runsOutput(match) && pathsIn(match).length === 0) ||
    isEntryPointInUse(root, output, { code, tests }, search)
  );
}

/** Whether a path, as an import may write it, is the output or lies in it. */
function leadsTo(output: string, target: string, files: string[]): boolean {
  const scripts = SCRIPT_EXTENSIONS.map((extension) => target + extension);
  if (`${target}/`.startsWith(`${output}/`) || scripts.includes(output)) return true;
  // Node looks for a script first.
  return (
    OTHER_EXTENSIONS.some((extension) => target + extension === output) &&
    !scripts.some((script) => files.includes(script))
  );
}

/** Whether the output is where its package starts, and the package is imported by its name or its folder. */
async function isEntryPointInUse(
  root: string,
  output: string,
  { code, tests }: { code: string[]; tests: string[] },
  search: Search,
): Promise<boolean> {
  const folder = parentOf(output);
  const manifest = textAt(root, childOf(folder, 'package.json'));
  const entry = String.raw`"(?:main|import|require|default|exports|\.)"\s*:\s*"(?:\./)?${escapeRegExp(path.posix.basename(output))}["/]`;
  if (!new RegExp(entry).test(manifest)) return false;

  const byFolder = await search(String.raw`${IMPORT}["']\.\.(/\.\.)*/?["']`, tests);
  if (byFolder.flatMap(pathsIn).includes(folder)) return true;
  const name = /"name"\s*:\s*"([^"]+)"/.exec(manifest)?.[1];
  if (name === undefined || hasAliases(root)) return false;
  const users = folder === '' ? tests : code.filter((file) => !file.startsWith(`${folder}/`) || isTestPath(file));
  return (await search(`${IMPORT}["']${escapeRegExp(name)}["']`, users)).length > 0;
}

/** Where the relative paths of a line lead, from the workspace. */
function pathsIn({ path: file, text }: Match): string[] {
  return [...text.matchAll(RELATIVE_PATH)].map(([, target = '']) =>
    path.posix.join('/', parentOf(file), target).replace(/^\/|\/$/g, ''),
  );
}

/** With aliases, a package's name usually leads to its sources. */
function hasAliases(root: string): boolean {
  const configs = fs.readdirSync(root).filter((file) => CONFIG_WITH_ALIASES.test(file));
  return configs.some((file) => /"paths"\s*:|\balias\b|moduleNameMapper/.test(textAt(root, file)));
}
