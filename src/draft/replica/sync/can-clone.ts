import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../../../base/errors.js';

/** Whether files can share their blocks with copies in `folder`, as on Btrfs and XFS. It tries that inside `folder`. */
export function canCloneBetween(root: string, folder: string): boolean {
  const original = path.join(folder, 'probe');
  const clone = path.join(folder, 'probe-clone');
  const tryIt = (): boolean => {
    fs.writeFileSync(original, 'probe');
    fs.copyFileSync(original, clone, fs.constants.COPYFILE_FICLONE_FORCE);
    // Btrfs gives each subvolume a device of its own, and clones between them.
    return fs.statfsSync(root).type === fs.statfsSync(folder).type;
  };
  const canClone = orUndefined(tryIt) ?? false;
  for (const file of [original, clone]) fs.rmSync(file, { force: true });
  return canClone;
}
