import fs from 'node:fs';
import path from 'node:path';
import { diffFolders, git } from '../../exec/git.js';
import { inTemporaryFolder, writeVersion } from '../files/disk.js';
import type { FileChange } from './file-change.js';

/** Changes as a patch. Its paths start at the root of the repository, since that is where `git apply` looks for them. */
export async function gitPatch(root: string, changes: Pick<FileChange, 'path' | 'base' | 'draft'>[]): Promise<Buffer> {
  const prefix = (await git(root, 'rev-parse', '--show-prefix')) ?? '';
  return inTemporaryFolder('tiller-patch-', async (scratch) => {
    for (const side of ['a', 'b']) await fs.promises.mkdir(path.join(scratch, side));
    for (const { path: file, base, draft } of changes) {
      await writeVersion(scratch, `a/${prefix}${file}`, base);
      await writeVersion(scratch, `b/${prefix}${file}`, draft);
    }
    return diffFolders(scratch, 'a', 'b');
  });
}
