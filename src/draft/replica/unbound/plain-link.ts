import fs from 'node:fs';
import path from 'node:path';

/** The name, beside a replica's tree, of a link to it. It needs no quotes, whatever the workspace's folder is called. */
export const PLAIN_LINK = '.tiller-workspace';

/** A command may have removed the link. */
export function makePlainLink(tree: string): void {
  const link = path.join(path.dirname(tree), PLAIN_LINK);
  if (fs.existsSync(link)) return;
  fs.rmSync(link, { force: true });
  fs.symlinkSync(tree, link, 'junction');
}
