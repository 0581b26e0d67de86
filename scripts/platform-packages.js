// The packages that hold a program for one platform. npm installs only those of this machine.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { cached } from './programs.js';

export const TARGETS = ['win32', 'darwin', 'linux'].flatMap((system) => [`${system}-x64`, `${system}-arm64`]);

const { packages } = JSON.parse(fs.readFileSync(new URL('../package-lock.json', import.meta.url), 'utf8'));

export const ripgrepFor = (target) => `@vscode/ripgrep-${target}`;

/** The native addon that Tiller loads on a target, if there is one. */
export function addonFor(target) {
  if (target.startsWith('win32')) return `@koromix/koffi-${target}`;
  return target.startsWith('darwin') ? 'fsevents' : undefined;
}

/** The folder of a package of the lockfile, which is fetched unless it is installed. */
export function lockedPackage(name) {
  const installed = `node_modules/${name}`;
  return fs.existsSync(installed) ? Promise.resolve(installed) : fetchPackage({ name, ...packages[installed] });
}

/** npm knows the user's registry and proxy. */
export function fetchPackage({ name, version, integrity }) {
  return cached(`${name.replace('/', '+')}-${version}`, async (folder) => {
    fs.mkdirSync(folder, { recursive: true });
    await execa({ cwd: folder })`npm pack ${name}@${version} --loglevel=error`;
    const [archive] = fs.readdirSync(folder);
    const digest = createHash('sha512')
      .update(fs.readFileSync(path.join(folder, archive)))
      .digest('base64');
    if (`sha512-${digest}` !== integrity)
      throw new Error(`${name}@${version} does not have the checksum ${integrity}.`);
    await execa({ cwd: folder })`tar -xzf ${archive} --strip-components 1`;
    fs.rmSync(path.join(folder, archive));
  });
}
