// Calls on files that more than one system makes in the same way.
import fs from 'node:fs';
import { unlessCode } from '../base/errors.js';

const { O_CREAT, O_RDWR, COPYFILE_EXCL, COPYFILE_FICLONE } = fs.constants;

/** `flag` makes the opening exclusive. Node passes such a flag on, and has no name for it. */
export function openExclusively(file: string, flag: number): number | undefined {
  return unlessCode(['EAGAIN', 'EBUSY'], () => fs.openSync(file, O_RDWR | O_CREAT | flag, 0o600));
}

export function copyOrClone(source: string, target: string): Promise<void> {
  return fs.promises.copyFile(source, target, COPYFILE_FICLONE | COPYFILE_EXCL);
}
