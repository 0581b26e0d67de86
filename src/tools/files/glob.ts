import picomatch from 'picomatch';
import type { DraftFiles } from '../../draft/files/draft-files.js';

/** A glob with a slash starts at `folder` or the root. */
export function globFilter(
  given: string | undefined,
  folder: string,
  files: Pick<DraftFiles, 'relativeGlob'>,
): (file: string) => boolean {
  const isExclusion = /^!(?!\(.*\)$)/.test(given ?? '');
  const glob = files.relativeGlob(given?.slice(Number(isExclusion)) ?? '');
  if (glob === '' || glob === './') return () => true;
  const matches = globMatcher(glob);
  const fromFolder = (file: string): string => file.slice(folder === '' ? 0 : folder.length + 1) || file;
  return (file) => (matches(file) || matches(fromFolder(file))) !== isExclusion;
}

/** A glob without a slash matches a name at any depth. */
export function globMatcher(glob: string): (file: string) => boolean {
  const matches = picomatch(readingsOf(glob.replace(/^\.\/(?=.)/, '')), { dot: true, basename: !glob.includes('/') });
  return (file) => matches(file);
}

/** Web frameworks name folders like `(shop)` and `[sku]`, so brackets are also read as plain text. */
function readingsOf(glob: string): string[] {
  const plain = (part: string): string => part.replace(/(?<!\\)[()[\]]/g, '\\$&');
  const inFolders = glob.replace(/.*\//, plain);
  return [...new Set([glob, inFolders, plain(glob)])];
}
