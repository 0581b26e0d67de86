import path from 'node:path';
import { isWithin } from '../../base/absolute-paths.js';
import { getOrCreate } from '../../base/maps.js';

// Paths in the draft are relative to the workspace and use '/'. The workspace itself is ''.

/** `absolute` as a path in the draft, or undefined if it lies outside `root`. */
export function pathWithin(root: string, absolute: string): string | undefined {
  const relative = path.relative(root, absolute);
  const names = relative.split(path.sep);
  return names[0] === '..' || path.isAbsolute(relative) ? undefined : names.join('/');
}

/** Whether either of two absolute paths holds the other. */
export function overlap(a: string, b: string): boolean {
  return isWithin(a, b) || isWithin(b, a);
}

export function parentOf(file: string): string {
  return file.slice(0, Math.max(0, file.lastIndexOf('/')));
}

export function childOf(folder: string, name: string): string {
  return folder === '' ? name : `${folder}/${name}`;
}

/** The folders that hold `file`, outermost first, without the workspace itself. */
export function ancestorsOf(file: string): string[] {
  const parent = parentOf(file);
  return parent === '' ? [] : [...ancestorsOf(parent), parent];
}

/** These paths, and the folders that lead to them. */
export function withFolders(files: string[]): Set<string> {
  return new Set(files.flatMap((file) => [file, ...ancestorsOf(file)]));
}

/** Makes a test of one folder into a test of it and all of its ancestors. The answers are remembered. */
export function withAncestors(test: (folder: string) => boolean): (folder: string) => boolean {
  const answers = new Map([['', true]]);
  const testAll = (folder: string): boolean =>
    getOrCreate(answers, folder, () => testAll(parentOf(folder)) && test(folder));
  return testAll;
}

export function isBelow(folder: string, file: string): boolean {
  return folder === '' || file.startsWith(`${folder}/`);
}

/** Also in the spellings that macOS and Windows take for `.git`. */
export function isGitData(file: string): boolean {
  return /(^|\/)(\.git[. ]*|git~1)(:[^/]*)?(\/|$)/i.test(file);
}

/** Whether a path is in the draft's own form, and so cannot lead out of it. */
export function isPlainPath(file: string): boolean {
  return file.split(/[\\/]/).every((name) => !['', '.', '..'].includes(name)) && !isGitData(file);
}

/** Whether Windows' own programs can open and delete a file of this name. "nul" and "con.txt" are devices. */
export function isValidOnWindows(name: string): boolean {
  return !/[<>:"|?*\p{Cc}]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/iu.test(name);
}
