import fs from 'node:fs';
import path from 'node:path';
import { unlessMissing } from '../../../base/errors.js';
import { readSettings, type ListedSetting } from '../../../exec/git-config.js';
import { git } from '../../../exec/git.js';
import { realPaths } from '../../../exec/sandbox/hidden.js';

/** One of the user's repositories. In a worktree or a submodule, .git only points to these folders. */
export interface GitSource {
  workTree: string;
  gitDir: string;
  /** What all worktrees share. It is `gitDir` in the main one. */
  commonDir: string;
  /** The repository's own folder of objects, then the folders that it borrows from. */
  objects: string[];
  lfsObjects: string;
  objectFormat: string;
  settings: ListedSetting[];
  configFiles: string[];
}

/** Undefined if git does not take this folder for the top of a repository. */
export async function readGitSource(workTree: string): Promise<GitSource | undefined> {
  const [located, settings] = await Promise.all([
    git(workTree, 'rev-parse', '--show-cdup', '--git-dir', '--git-common-dir', '--show-object-format'),
    readSettings(workTree),
  ]);
  const [up, own = '', common = '', objectFormat = ''] = located?.split('\n') ?? [];
  if (up !== '') return undefined;
  const commonDir = fs.realpathSync.native(path.resolve(workTree, common));
  const lfsStorage = settings.findLast(({ setting: [key] }) => key === 'lfs.storage')?.setting[1];
  return {
    workTree,
    gitDir: fs.realpathSync.native(path.resolve(workTree, own)),
    commonDir,
    objects: withAlternates(path.join(commonDir, 'objects')),
    lfsObjects: path.resolve(commonDir, lfsStorage ?? 'lfs', 'objects'),
    objectFormat,
    settings,
    configFiles: [...new Set(settings.flatMap(({ file }) => (file ? path.resolve(workTree, file) : [])))],
  };
}

function withAlternates(objects: string): string[] {
  const folders = new Set(realPaths([objects]));
  for (const folder of folders) {
    const lines = unlessMissing(() => fs.readFileSync(path.join(folder, 'info/alternates'), 'utf8'))?.split('\n') ?? [];
    const named = lines.filter((line) => line && !line.startsWith('#')).map((line) => path.resolve(folder, line));
    for (const alternate of realPaths(named)) folders.add(alternate);
  }
  return [...folders];
}
