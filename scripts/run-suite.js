// Runs a suite of test/suites.js, its files side by side. Further arguments go to mocha. If they name test files, only
// those run.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import picomatch from 'picomatch';
import { SUITES } from '../test/suites.js';

const ENDING = '.test.js';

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

const [name, ...given] = process.argv.slice(2);
const { jobs, timeout, reporter, usesInternet } = SUITES[name];
const named = given.filter((argument) => argument.endsWith(ENDING));
const options = ['--timeout', timeout, '--slow', timeout / 3, '--reporter', named.length ? 'spec' : reporter];
if (named.length !== 1) options.push('--parallel', '--jobs', process.env.TILLER_JOBS ?? jobs);

const { exitCode } = await execa('mocha', [...options.map(String), ...given, ...(named.length ? [] : filesOf(name))], {
  preferLocal: true,
  stdio: 'inherit',
  reject: false,
  // With this variable, Node reads every certificate at each start, which takes longer than the start itself.
  env: usesInternet ? {} : { NODE_EXTRA_CA_CERTS: undefined },
});
process.exitCode = exitCode ?? 1;
