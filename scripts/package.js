// Packs what is in dist/. A VSIX holds ripgrep, so it is for one platform.
// Without arguments this writes tiller.vsix for this machine. "all", or targets such as "darwin-arm64", write
// tiller-TARGET.vsix for each.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createVSIX, listFiles, PackageManager } from '@vscode/vsce';
import { addonFor, lockedPackage, ripgrepFor, TARGETS } from './platform-packages.js';
import { noticeFor, SEPARATOR } from './third-party-notices.js';

const MAX_BYTES = 6_000_000;

async function pack(target, file) {
  const stage = fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-vsix-'));
  const put = (source, name) => fs.cpSync(source, path.join(stage, name), { recursive: true });
  try {
    for (const name of ['.vscodeignore', ...shared]) put(name, name);
    const program = target.startsWith('win32') ? 'bin/rg.exe' : 'bin/rg';
    put(path.join(await lockedPackage(ripgrepFor(target)), program), `dist/${program}`);
    const addon = addonFor(target);
    if (addon) {
      const folder = await lockedPackage(addon);
      put(folder, `dist/node_modules/${addon}`);
      fs.appendFileSync(path.join(stage, 'dist/THIRD-PARTY-NOTICES.txt'), `${SEPARATOR}${noticeFor(folder)}\n`);
    }
    const options = { dependencies: false, allowMissingRepository: true, rewriteRelativeLinks: false };
    await createVSIX({ ...options, cwd: stage, packagePath: path.resolve(file), target });
  } finally {
    fs.rmSync(stage, { recursive: true, force: true });
  }
  const { size } = fs.statSync(file);
  if (size > MAX_BYTES) throw new Error(`${file} has ${size} bytes, and the limit is ${MAX_BYTES}.`);
}

const given = process.argv.slice(2).filter((word) => word !== '--target');
const targets = given.includes('all') ? TARGETS : given;
const unknown = targets.find((target) => !TARGETS.includes(target));
if (unknown) {
  console.error(`"${unknown}" is not one of: all, ${TARGETS.join(', ')}`);
  process.exit(2);
}
const listed = await listFiles({ packageManager: PackageManager.None });
const shared = listed.filter((file) => !file.startsWith('dist/bin/'));
if (targets.length === 0) await pack(`${process.platform}-${process.arch}`, 'tiller.vsix');
for (const target of targets) await pack(target, `tiller-${target}.vsix`);
