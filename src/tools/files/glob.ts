import picomatch from 'picomatch';
import { Refusal } from '../../base/errors.js';
import type { DraftFiles } from '../../draft/files/draft-files.js';
import { somePaced } from '../../draft/files/path-lists.js';
import { childOf } from '../../draft/files/paths.js';

type Filter = (file: string) => boolean;

const EXCLUSION = /^!(?!\(.*\)$)/;

/** The files at `path`. If the glob takes none of them and starts with an ignored folder, that folder's files. */
export async function listFor(
  { path = '', glob = '' }: { path?: string | undefined; glob?: string | undefined },
  files: DraftFiles,
  signal: AbortSignal,
): ReturnType<DraftFiles['list']> {
  const list = await files.list(path, signal);
  const { base, negated } = picomatch.scan(files.relativeGlob(glob));
  if (base === '' || negated || (await somePaced(list.paths, globFilter(glob, list.from, files), signal))) return list;
  try {
    return { ...(await files.list(childOf(list.from, base), signal)), from: list.from };
  } catch (error) {
    if (error instanceof Refusal) return list;
    throw error;
  }
}

/** A glob with a slash starts at `folder` or the root. Several globs may be set apart by commas or spaces. */
export function globFilter(given: string | undefined, folder: string, files: Pick<DraftFiles, 'relativeGlob'>): Filter {
  const filterFor = (glob: string): Filter => oneGlobFilter(glob, folder, files);
  const whole = filterFor(given ?? '');
  const parts: string[] = given?.match(/(?:\{[^{}]*\}|[^,\s])+/g) ?? [];
  // A folder's name may have a space or a comma too.
  if (parts.length < 2 || !parts.every((part) => /[*./]/.test(part))) return whole;
  const excluding = parts.filter((part) => EXCLUSION.test(part)).map(filterFor);
  const including = parts.filter((part) => !EXCLUSION.test(part)).map(filterFor);
  return (file) =>
    excluding.every((keeps) => keeps(file)) &&
    (including.length === 0 || including.some((takes) => takes(file)) || (excluding.length === 0 && whole(file)));
}

function oneGlobFilter(given: string, folder: string, files: Pick<DraftFiles, 'relativeGlob'>): Filter {
  const isExclusion = EXCLUSION.test(given);
  const glob = files.relativeGlob(given.slice(Number(isExclusion)));
  if (glob === '' || glob === './') return () => true;
  const matches = globMatcher(glob);
  const fromFolder = (file: string): string => file.slice(folder === '' ? 0 : folder.length + 1) || file;
  return (file) => (matches(file) || matches(fromFolder(file))) !== isExclusion;
}

/** A glob without a slash matches a name at any depth. */
export function globMatcher(glob: string): Filter {
  const matches = picomatch(readingsOf(glob.replace(/^\.\/(?=.)/, '')), { dot: true, basename: !glob.includes('/') });
  return (file) => matches(file);
}

/** Web frameworks name folders like `(shop)` and `[sku]`, so brackets are also read as plain text. */
function readingsOf(glob: string): string[] {
  const plain = (part: string): string => part.replace(/(?<!\\)[()[\]]/g, '\\$&');
  const inFolders = glob.replace(/.*\//, plain);
  return [...new Set([glob, inFolders, plain(glob)])];
}
