import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../../base/errors.js';
import { namesIn } from '../../store/names-in.js';

/** The folders from which an environment imports its editable installs, such as that of `pip install -e .`. */
export function editableFolders(prefix: string): string[] {
  const versions = namesIn(path.join(prefix, 'lib')).filter((name) => name.startsWith('python'));
  const sites = ['Lib', ...versions.map((name) => `lib/${name}`)].map((lib) => path.join(prefix, lib, 'site-packages'));
  const files = sites.flatMap((site) => namesIn(site).map((name) => path.join(site, name)));
  const textOf = (file: string): string => orUndefined(() => fs.readFileSync(file, 'utf8')) ?? '';
  const listed = files.filter((file) => file.endsWith('.pth')).flatMap((file) => textOf(file).split(/\r?\n/));
  // setuptools writes a finder that maps each package's name to its folder.
  const mapped = files
    .filter((file) => /__editable___.*_finder\.py$/.test(file))
    .flatMap((file) => [...(/^MAPPING\b.*/m.exec(textOf(file))?.[0].matchAll(/'\w+': '([^']+)'/g) ?? [])])
    .map(([, folder = '']) => path.dirname(folder.replaceAll('\\\\', '\\')));
  return [...new Set([...listed, ...mapped])].filter((folder) => path.isAbsolute(folder));
}
