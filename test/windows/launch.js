// Runs the tests of this folder with Windows' Node, under Wine. Arguments name other test files, or go to mocha.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { bundleTests } from '../../scripts/bundle-tests.js';
import { exitIfMissing } from '../../scripts/programs.js';
import { addWindowsPackages, onDriveZ, startWine } from './wine.js';

const isTest = (file) => file.endsWith('.test.js');
const given = process.argv.slice(2);
/** The tests of other suites that use the system's watcher. */
const WATCHING = ['test/draft/index/tree-index.test.js', 'test/platform/watch/system-watcher.test.js'];
const own = [...fs.readdirSync('test/windows').map((file) => `test/windows/${file}`), ...WATCHING];
const files = (given.some(isTest) ? given : own).filter(isTest);
const helpers = ['test/support/root-hooks.js', 'test/platform/watch/watch-in-thread.js'];
const [hooks, , ...bundled] = await bundleTests('windows', [...helpers, ...files]);
const bundle = path.dirname(hooks);
await addWindowsPackages(bundle);
for (const name of ['dist', 'package.json']) fs.cpSync(name, path.join(bundle, name), { recursive: true });

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-wine-'));
process.once('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
const wine = await startWine(folder).catch(exitIfMissing);
const log = 'out/windows.log';
console.log(`The tests run under Wine, and write to ${log}.`);
const options = ['--no-config', '--exit', '--timeout', '120000', '--slow', '30000', '--require', `./${hooks}`];
const args = [
  onDriveZ('node_modules/mocha/bin/mocha.js'),
  ...options,
  ...given.filter((word) => !isTest(word)),
  ...bundled,
];
process.exitCode = await wine.run(args, { cwd: process.cwd(), log }).finally(wine.stop);
console.log(fs.readFileSync(log, 'utf8').replace(/^wine: Read access denied.*\n/gm, ''));
