import fs from 'node:fs';
import path from 'node:path';
import { unlessMissing } from '../../../base/errors.js';
import { gitOutput } from '../../../exec/git.js';
import { listGitFiles, type GitFiles } from './git-files.js';
import { asLines, createBareRepository } from './object-store.js';
import type { GitSource } from './source.js';

/**
 * Gives a repository that keeps its refs in tables the usual files in their place, which it makes in `scratch`. The
 * tables of a worktree cannot be joined with the shared ones, and their logs cannot be cleared of credentials.
 */
export async function withRefsAsFiles(
  files: GitFiles,
  source: GitSource,
  scratch: string,
  signal: AbortSignal,
): Promise<GitFiles> {
  if (!files.entries.has('reftable')) return files;
  const convert = async (original: string, name: string): Promise<string> => {
    const folder = path.join(scratch, name);
    createBareRepository(folder, source.objectFormat, [['extensions.refstorage', 'reftable']]);
    fs.writeFileSync(path.join(folder, 'objects/info/alternates'), asLines(source.objects));
    fs.cpSync(path.join(original, 'reftable'), path.join(folder, 'reftable'), { recursive: true, dereference: true });
    fs.writeFileSync(path.join(folder, 'refs/heads'), '');
    await gitOutput({ cwd: folder, env: { GIT_DIR: folder }, signal }, 'refs', 'migrate', '--ref-format=files');
    return folder;
  };
  const commonDir = await convert(source.commonDir, 'common');
  const gitDir = source.gitDir === source.commonDir ? commonDir : await convert(source.gitDir, 'own');
  if (gitDir !== commonDir) unpackRefs(gitDir);
  const others = [...files.entries].filter(([file]) => !/^(refs|reftable)(\/|$)/.test(file));
  return { ...files, entries: new Map([...others, ...listGitFiles({ ...source, commonDir, gitDir }).entries]) };
}

/** Only one folder can bring `packed-refs`, so a worktree's own refs, as of a bisection, get a file each. */
function unpackRefs(gitDir: string): void {
  const packed = path.join(gitDir, 'packed-refs');
  const text = unlessMissing(() => fs.readFileSync(packed, 'utf8')) ?? '';
  for (const [, id = '', name = ''] of text.matchAll(/^([\da-f]+) (.+)$/gm)) {
    fs.mkdirSync(path.dirname(path.join(gitDir, name)), { recursive: true });
    fs.writeFileSync(path.join(gitDir, name), `${id}\n`);
  }
  fs.rmSync(packed, { force: true });
}
