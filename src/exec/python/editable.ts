import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../../base/errors.js';
import { installedIn } from './environment.js';

export interface EditableFile {
  name: string;
  bytes: Buffer;
}

/** What leads an environment to its editable installs: lists of folders, and modules that find each package. */
export function editableFiles(prefix: string): { lists: EditableFile[]; finders: EditableFile[] } {
  const files = installedIn(prefix);
  const read = (pattern: RegExp): EditableFile[] =>
    files
      .filter((file) => pattern.test(path.basename(file)))
      .flatMap((file) => orUndefined(() => ({ name: path.basename(file), bytes: fs.readFileSync(file) })) ?? []);
  return { lists: read(/\.pth$/), finders: read(/editable.*\.py$/) };
}
