// Which files an edit may break. A search for imports serves every language, and also finds the users of a deleted file.
import path from 'node:path';
import type { FileList } from '../draft/files/open-file.js';
import { parentOf } from '../draft/files/paths.js';
import { escapeRegExp } from '../text/patterns.js';
import { languageOf, type ServerKind } from './catalog.js';

const DEFAULT_MAX_FILES = 200;
const MAX_DEPTH = 5;
const MAX_MATCHES = 20_000;
const MAX_WORDS = 500;
/** A file with one of these names is imported by the name of its folder. */
const STANDS_FOR_FOLDER = /^(index|__init__|mod|lib|main|src)$/;

/** The words by which other files import a file. */
export function importNamesOf(file: string): string[] {
  const steps = file.split('/').reverse();
  const stem = steps.shift()?.replace(/(\.d)?\.[^.]*$/, '') ?? '';
  const folder = steps.find((name) => !STANDS_FOR_FOLDER.test(name));
  return STANDS_FOR_FOLDER.test(stem) && folder ? [stem, folder] : [stem];
}

/**
 * The changed files, and up to the server's limit those that depend on them. Checking a file is slow, so of the files
 * that depend on them only through others, just those count that hold one of the `names` whose declarations changed.
 */
export async function withDependents(
  changed: string[],
  { kind, list, names }: { kind: ServerKind; list: FileList; names: string[] },
): Promise<string[]> {
  const filesWith = async (pattern: string, filter: (file: string) => boolean): Promise<string[]> => {
    const matches = await list.search({ pattern, isOnePerFile: true }, { filter, limit: MAX_MATCHES });
    return matches.map((match) => match.path);
  };
  const reached = new Set(changed);
  const isNew = (file: string): boolean => !reached.has(file) && languageOf(kind, file) !== undefined;
  const importersOf = async (files: string[]): Promise<string[]> => {
    if (files.length === 0) return [];
    const importers = await filesWith(importPattern(files, kind), isNew);
    const found = [...new Set([...neighboursOf(files, kind, list.paths).filter(isNew), ...importers])];
    for (const file of found) reached.add(file);
    return found;
  };

  const direct = await importersOf(changed);
  // Any file can use what a declaration file makes global.
  const isGlobal = changed.some((file) => file.endsWith('.d.ts'));
  const mentions = new Set(
    (direct.length > 0 || isGlobal) && names.length > 0
      ? await filesWith(anyWordOf(names), (file) => Boolean(languageOf(kind, file)))
      : [],
  );
  if (isGlobal) for (const file of mentions) reached.add(file);
  let level = direct;
  for (let depth = 1; depth < MAX_DEPTH && [...mentions].some(isNew); depth++) level = await importersOf(level);

  const likely = [...reached].filter((file) => mentions.has(file));
  const all = new Set([...changed, ...likely, ...direct]);
  return [...all].slice(0, Math.max(changed.length, kind.maxFiles ?? DEFAULT_MAX_FILES));
}

/** A pattern for ripgrep. */
export function anyWordOf(words: string[]): string {
  return String.raw`\b{start-half}${anyOf(words)}\b{end-half}`;
}

function importPattern(files: string[], { imports }: ServerKind): string {
  if (imports === 'folders') return `[/"]${anyOf(files.map((file) => path.posix.basename(parentOf(file)) || '.'))}"`;
  const names = files.flatMap(importNamesOf);
  const asPath = String.raw`\b(from|import|require|include|mock)\b.*["'</]${anyOf(names)}(\.\w+)?/?["'>]`;
  if (imports === 'paths') return asPath;
  const name = anyWordOf(names);
  const inStatement = String.raw`^\s*(pub\S* )?(from|import|use|using|mod|require)\b.*${name}`;
  // A list of imports may give each name a line of its own.
  return String.raw`${asPath}|${inStatement}|${name}::|^\s*${name}(\s+as\s+\w+)?,\s*$`;
}

/** The files that can use these without naming them: those of one package, and those that import their folder's index. */
function neighboursOf(files: string[], { imports }: ServerKind, all: string[]): string[] {
  const isShared = (file: string): boolean =>
    imports === 'folders' || /(^|\/)(index|__init__|mod|lib|main)\.\w+$/.test(file);
  const folders = new Set(files.filter(isShared).map(parentOf));
  return folders.size === 0 ? [] : all.filter((file) => folders.has(parentOf(file)));
}

function anyOf(words: string[]): string {
  return `(${[...new Set(words)].filter(Boolean).slice(0, MAX_WORDS).map(escapeRegExp).join('|')})`;
}
