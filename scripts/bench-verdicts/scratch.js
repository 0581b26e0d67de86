import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** Gives `use` an empty folder, and removes it afterwards. */
export async function inScratchFolder(use) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-bench-')));
  try {
    return await use(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A real copy, since a check could write through a link into the folder that the user supplied. */
export function copy(from, to) {
  fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE });
}
