import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../base/errors.js';

/** The first of these files in a folder of the PATH. A relative folder is skipped, since it would lead into a project. */
export function findOnPath(files: string[]): string | undefined {
  const folders = (process.env.PATH ?? '/usr/bin:/bin')
    .split(path.delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, '$1'));
  return folders
    .filter((folder) => path.isAbsolute(folder))
    .flatMap((folder) => files.map((file) => path.join(folder, file)))
    .find(isFile);
}

/** An environment with more folders on its PATH. On Windows the variable is usually spelled "Path". */
export function withFoldersOnPath(
  env: NodeJS.ProcessEnv,
  { first = [], last = [] }: { first?: string[]; last?: string[] },
): NodeJS.ProcessEnv {
  const name = 'PATH' in env ? 'PATH' : (Object.keys(env).find((key) => key.toUpperCase() === 'PATH') ?? 'PATH');
  return { ...env, [name]: [...first, env[name], ...last].filter(Boolean).join(path.delimiter) };
}

/** False also for a path that the user may not look at. */
export function isFile(file: string): boolean {
  return orUndefined(() => fs.statSync(file, { throwIfNoEntry: false }))?.isFile() ?? false;
}
