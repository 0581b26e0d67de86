// Runs a suite of test/suites.js, its files side by side. Suites that are joined by + run as one, with the options of
// the first. Further arguments go to mocha. If they name test files, only those run.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import picomatch from 'picomatch';
import { SUITES } from '../test/suites.js';
import { bundleTests } from './bundle-tests.js';

/** Not through its .cmd file, since cmd.exe takes a shorter line than the list of files makes. */
const MOCHA = 'node_modules/mocha/bin/mocha.js';
const ENDING = '.test.js';
/** With this variable, Node reads every certificate at each start, which takes longer than the start itself. */
const WITHOUT_CERTIFICATES = { NODE_EXTRA_CA_CERTS: undefined };
/** With fewer and larger pages, glibc has less to copy for each program that a test starts. */
const MALLOC = ['hugetlb=1', 'arena_max=1', 'trim_threshold=64000000', 'mmap_threshold=32000000'];

function filesOf(name) {
  const stems = fs
    .readdirSync('test', { recursive: true })
    .filter((file) => file.endsWith(ENDING))
    .map((file) => file.slice(0, -ENDING.length).replaceAll(path.sep, '/'))
    .sort();
  const suiteOf = (stem) => Object.keys(SUITES).find((suite) => picomatch.isMatch(stem, SUITES[suite].patterns));
  const own = stems.filter((stem) => suiteOf(stem) === name);
  const ordered = SUITES[name].patterns.flatMap((pattern) => own.filter((stem) => picomatch.isMatch(stem, pattern)));
  return [...new Set(ordered)].map((stem) => `test/${stem}${ENDING}`);
}

/** Named files run from the source, so that a stack trace shows its lines. */
async function programOf(names, named) {
  if (named.length > 0) return [];
  const files = names.flatMap(filesOf);
  if (!names.every((name) => SUITES[name].isBundled)) return files;
  const [hooks, ...bundled] = await bundleTests(names.join('-'), ['test/support/root-hooks.js', ...files]);
  return ['--no-config', '--forbid-only', '--require', hooks, ...bundled];
}

function isolatedEnv() {
  const HOME = fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-home-'));
  process.once('exit', () => fs.rmSync(HOME, { recursive: true, force: true }));
  return {
    HOME,
    XDG_CACHE_HOME: undefined,
    ...(process.platform === 'win32'
      ? { USERPROFILE: HOME, LOCALAPPDATA: path.join(HOME, 'AppData/Local') }
      : { PATH: path.resolve('test/support/bin') + path.delimiter + process.env.PATH }),
    GLIBC_TUNABLES: MALLOC.map((setting) => `glibc.malloc.${setting}`).join(':'),
  };
}

const [suites, ...given] = process.argv.slice(2);
const names = suites.split('+');
const { jobs, timeout, retries, reporter, usesInternet, isIsolated } = SUITES[names[0]];
const named = given.filter((argument) => argument.endsWith(ENDING));
const options = ['--timeout', timeout, '--slow', timeout / 10, '--reporter', named.length ? 'spec' : reporter];
if (retries && named.length === 0) options.push('--retries', retries);
const workers = Number(process.env.TILLER_JOBS ?? jobs);
// With --parallel and one job, mocha loads the files with `require`, which cannot load TypeScript.
if (named.length !== 1 && workers > 1) options.push('--parallel', '--jobs', workers);

const { exitCode } = await execa(
  process.execPath,
  [MOCHA, ...options.map(String), ...given, ...(await programOf(names, named))],
  {
    preferLocal: true,
    stdio: 'inherit',
    reject: false,
    env: { ...(!usesInternet && WITHOUT_CERTIFICATES), ...(isIsolated && isolatedEnv()) },
  },
);
process.exitCode = exitCode ?? 1;
