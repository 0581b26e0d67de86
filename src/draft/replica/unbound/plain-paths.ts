import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Refusal } from '../../../base/errors.js';
import { sha256 } from '../../../base/hash.js';

/** The name, beside a replica's tree, of a link to it. */
export const PLAIN_LINK = '.tiller-workspace';

/** Whether a path needs no quotes or escapes in a command line or a Makefile. */
export function isPlain(file: string): boolean {
  return /^[\w./:~-]+$/.test(file.replaceAll(path.sep, '/'));
}

/** A plain path to a folder. Tiller's store can be at one that is not, such as "Application Support". */
export function plainPathTo(folder: string): string {
  if (isPlain(folder)) return folder;
  const links = path.join(fs.realpathSync.native(os.tmpdir()), `tiller-links-${process.getuid?.() ?? 0}`);
  return path.join(links, sha256(folder).slice(0, 16));
}

/** Makes the links by which plain paths lead to a tree. A command or the system may have removed them. */
export function makePlainLinks(tree: string): void {
  const parent = path.dirname(tree);
  makeFolderLink(tree, path.join(parent, PLAIN_LINK));
  if (isPlain(parent)) return;
  const links = path.dirname(plainPathTo(parent));
  fs.mkdirSync(links, { recursive: true, mode: 0o700 });
  if (fs.lstatSync(links).uid !== (process.getuid?.() ?? 0))
    throw new Refusal(`${links} belongs to another user. Remove it, or set TMPDIR to a folder of your own.`);
  makeFolderLink(parent, plainPathTo(parent));
}

function makeFolderLink(folder: string, link: string): void {
  if (fs.existsSync(link)) return;
  fs.rmSync(link, { force: true });
  fs.symlinkSync(folder, link, 'junction');
}
