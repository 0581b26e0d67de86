// Which files an edit may break. A search for imports serves every language, and also finds the users of a deleted file.
import path from 'node:path';
import type { FileList } from '../draft/files/open-file.js';
import { parentOf } from '../draft/files/paths.js';
import { escapeRegExp } from '../text/patterns.js';
import { languageOf, type ServerKind } from './catalog.js';

const DEFAULT_MAX_FILES = 200;
const MAX_DEPTH = 4;
const MAX_MATCHES = 20_000;
const MAX_NAMES = 200;
const IMPORTS = String.raw`\b(import|from|require|include|use|mod)\b`;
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
 * The changed files, then those that import them, then those that import these, up to the server's limit. Where there
 * are too many, files that hold one of the `words` come first.
 */
export async function withDependents(
  changed: string[],
  { kind, list, words }: { kind: ServerKind; list: FileList; words: string[] },
): Promise<string[]> {
  const { maxFiles = DEFAULT_MAX_FILES } = kind;
  const found = new Set(changed);
  const isCandidate = (file: string): boolean => !found.has(file) && languageOf(kind, file) !== undefined;
  const filesWith = async (pattern: string, filter = isCandidate): Promise<string[]> => {
    const matches = await list.search({ pattern, isOnePerFile: true }, { filter, limit: MAX_MATCHES });
    return matches.map((match) => match.path);
  };

  let level = changed;
  for (let depth = 0; depth < MAX_DEPTH && level.length > 0 && found.size < maxFiles; depth++) {
    const importers = await filesWith(importPattern(level, kind));
    level = [...new Set([...neighboursOf(level, kind, list.paths).filter(isCandidate), ...importers])];
    if (found.size + level.length > maxFiles && words.length > 0) {
      const among = new Set(level);
      level = [...(await filesWith(anyWordOf(words), (file) => among.has(file))), ...level];
    }
    for (const file of level) if (found.size < maxFiles) found.add(file);
  }
  return [...found];
}

function importPattern(files: string[], { sharesFolder }: ServerKind): string {
  if (sharesFolder) return `[/"]${anyWordOf(files.map((file) => path.posix.basename(parentOf(file)) || '.'))}"`;
  const names = anyWordOf(files.flatMap(importNamesOf));
  // A list of imports may give each name a line of its own.
  return String.raw`${IMPORTS}.*${names}|^\s*${names}(\s+as\s+\w+)?,\s*$`;
}

/** The files that can use these without naming them: those of one package, and those that import their folder's index. */
function neighboursOf(files: string[], { sharesFolder }: ServerKind, all: string[]): string[] {
  if (files.some((file) => file.endsWith('.d.ts'))) return all;
  const isShared = (file: string): boolean => sharesFolder ?? /(^|\/)(index|__init__|mod|lib|main)\.\w+$/.test(file);
  const folders = new Set(files.filter(isShared).map(parentOf));
  return folders.size === 0 ? [] : all.filter((file) => folders.has(parentOf(file)));
}

/** A pattern for ripgrep. */
export function anyWordOf(words: string[]): string {
  const alternatives = [...new Set(words)].filter(Boolean).slice(0, MAX_NAMES).map(escapeRegExp);
  return String.raw`\b{start-half}(${alternatives.join('|')})\b{end-half}`;
}
