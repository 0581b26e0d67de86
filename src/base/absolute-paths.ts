import fs from 'node:fs';
import path from 'node:path';

/** Whether an absolute path is this folder, or lies below it. On Windows, case does not count. */
export function isWithin(folder: string, absolute: string): boolean {
  const relative = path.relative(folder, absolute);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}

/** Whether a path needs no quotes or escapes in a command line or a Makefile. */
export function isPlain(file: string): boolean {
  return /^[\p{L}\p{M}\p{N}_./:~@+-]+$/u.test(file.replaceAll(path.sep, '/'));
}

/** The path without links that a folder has, or will have once it is made. */
export function realPathOnceMade(folder: string): string {
  const parent = path.dirname(folder);
  if (fs.existsSync(folder)) return fs.realpathSync.native(folder);
  return parent === folder ? folder : path.join(realPathOnceMade(parent), path.basename(folder));
}
