import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../../base/errors.js';
import { namesIn } from '../../store/names-in.js';

export interface EditableFile {
  name: string;
  bytes: Buffer;
}

/** What leads an environment to its editable installs: lists of folders, and modules that find each package. */
export function editableFiles(prefix: string): { lists: EditableFile[]; finders: EditableFile[] } {
  const versions = namesIn(path.join(prefix, 'lib')).filter((name) => name.startsWith('python'));
  const sites = ['Lib', ...versions.map((name) => `lib/${name}`)].map((lib) => path.join(prefix, lib, 'site-packages'));
  const files = sites.flatMap((site) => namesIn(site).map((name) => path.join(site, name)));
  const read = (pattern: RegExp): EditableFile[] =>
    files
      .filter((file) => pattern.test(path.basename(file)))
      .flatMap((file) => orUndefined(() => ({ name: path.basename(file), bytes: fs.readFileSync(file) })) ?? []);
  return { lists: read(/\.pth$/), finders: read(/editable.*\.py$/) };
}
