import fs from 'node:fs';
import path from 'node:path';
import { unlessCode } from '../../../base/errors.js';

/** The name, beside a replica's tree, of a link to it. It needs no quotes, whatever the workspace's folder is called. */
export const PLAIN_LINK = '.tiller-workspace';

/** A command may have removed the link. */
export function makePlainLink(tree: string): void {
  const link = path.join(path.dirname(tree), PLAIN_LINK);
  if (fs.existsSync(link)) return;
  fs.rmSync(link, { force: true });
  // Only a path through a link of the user's needs this one, so a file system without links can do without.
  unlessCode(['ENOTSUP'], () => fs.symlinkSync(tree, link, 'junction'));
}
