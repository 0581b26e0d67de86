import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';

/** A repository with half of its files committed in `src`, and half in `node_modules`. Each folder has ten files. */
export async function makeWorkspace(cwd, files) {
  for (const top of ['src', 'node_modules']) {
    for (let n = 0; n < files / 2; n++) {
      const folder = path.join(cwd, top, `part${Math.floor(n / 400)}`, `unit${Math.floor(n / 10)}`);
      if (n % 10 === 0) fs.mkdirSync(folder, { recursive: true });
      fs.writeFileSync(path.join(folder, `file${n}.js`), `export const value${n} = ${n};\n`.repeat(20 + (n % 200)));
    }
  }
  fs.writeFileSync(path.join(cwd, '.gitignore'), 'node_modules/\ndist/\n*.log\n.env\n');
  const git = (...args) =>
    execa('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args], { cwd });
  await git('init');
  await git('add', '--all');
  await git('commit', '--quiet', '--message', 'Begin');
  // A clone has its objects in a pack, and so has any repository of this size after git's own upkeep.
  await git('repack', '-a', '-d', '--window=0');
}
