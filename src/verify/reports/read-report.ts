import { stripVTControlCharacters } from 'node:util';
import { runProgram } from '../../exec/run-program.js';
import { readBun } from './runners/bun.js';
import { readCtest } from './runners/ctest.js';
import { readDeno } from './runners/deno.js';
import { otherFailuresIn } from './other-failures.js';
import { byPackage, tasksShownByTurbo, type PackageOutput } from './packages.js';
import { readPhpunit } from './runners/phpunit.js';
import { readPlaywright } from './runners/playwright.js';
import { readRspec } from './runners/rspec.js';
import { readCargo, readGo } from './runners/compiled.js';
import { readJest, readMocha, readVitest } from './runners/javascript.js';
import { readSpec, readTap } from './runners/node-test.js';
import { readPytest, readUnittest } from './runners/python.js';
import type { Reader, Reading } from './runners/reader.js';
import { countFailing, type TestCounts, type TestReport, type TestResult } from './report.js';
import { readJUnit, readTrx } from './runners/xml.js';

const IN_OUTPUT: [string, Reader][] = [
  ['TAP', readTap],
  ['node:test', readSpec],
  ['mocha', readMocha],
  ['Jest', readJest],
  ['Vitest', readVitest],
  ['Playwright', readPlaywright],
  ['bun test', readBun],
  ['deno test', readDeno],
  ['pytest', readPytest],
  ['unittest', readUnittest],
  ['cargo test', readCargo],
  ['go test', readGo],
  ['RSpec', readRspec],
  ['PHPUnit', readPhpunit],
  ['CTest', readCtest],
];
const IN_FILES: [string, Reader][] = [
  ['JUnit XML', readJUnit],
  ['TRX', readTrx],
];

interface PackageReading extends Reading {
  runner: string;
  package: string | undefined;
}

const MAX_LINE = 1000;
const MAX_DETAIL = 6000;

/** What the runners that Tiller knows have printed. A check may run several. */
export function reportInOutput(output: string): TestReport | undefined {
  const lines = stripVTControlCharacters(output).split(/\r?\n/);
  const text = lines.map((line) => line.slice(0, MAX_LINE)).join('\n');
  const readings = byPackage(text, hasTests).flatMap((part) => readingsOf(IN_OUTPUT, part));
  const shownPackages = tasksShownByTurbo(text);
  if (readings.length === 0 && !shownPackages) return undefined;
  const report = { ...merged(readings), shownPackages };
  return countFailing(report) > 0 ? { ...report, otherFailures: otherFailuresIn(text) } : report;
}

export function reportInFiles(texts: string[]): TestReport | undefined {
  const readings = texts.flatMap((text) => readingsOf(IN_FILES, { text }));
  return readings.length > 0 ? merged(readings) : undefined;
}

/**
 * Variables that make runners name each test. They change what is reported, and never what is run.
 * SPEC_OPTS is not among them: a format given there replaces those of the project, and with them its report files.
 */
export async function reportingEnv(commands: string[][]): Promise<NodeJS.ProcessEnv> {
  const env = {
    PYTEST_ADDOPTS: `${process.env.PYTEST_ADDOPTS ?? ''} -rpsxXEf`,
    VSTestLogger: process.env.VSTestLogger ?? 'trx',
    CTEST_OUTPUT_ON_FAILURE: '1',
  };
  if (!commands.some(([program]) => program === 'go')) return env;
  // Setting GOFLAGS overrides what `go env -w` has stored, so the stored flags are kept.
  const { stdout } = await runProgram('go', ['env', 'GOFLAGS'], { reject: false });
  return { ...env, GOFLAGS: `${stdout || ''} -v` };
}

function hasTests(text: string): boolean {
  return readingsOf(IN_OUTPUT, { text }).some(
    ({ tests, counts }) => tests.length > 0 || Object.values(counts ?? {}).some(Boolean),
  );
}

function readingsOf(readers: [string, Reader][], output: PackageOutput): PackageReading[] {
  return readers.flatMap(([runner, read]) => {
    const reading = read(output.text);
    if (!reading) return [];
    const tests = reading.tests.map((test) => inPackage(test, output));
    const files = reading.files?.map(({ file }) => ({ file, package: output.package }));
    return { runner, package: output.package, tests, files, counts: reading.counts };
  });
}

function inPackage(test: TestResult, output: PackageOutput): TestResult {
  if (output.package === undefined) return test;
  const label = output.isLabelled ? `${output.package} › ` : '';
  return {
    ...test,
    name: label + test.name,
    caseOf: test.caseOf === undefined ? undefined : label + test.caseOf,
    package: test.package === undefined ? output.package : `${output.package} › ${test.package}`,
  };
}

function merged(readings: PackageReading[]): TestReport {
  const packages = [...new Set(readings.flatMap((reading) => reading.package ?? []))];
  const shares = packages.map((name) => [name, unnamedOf(readings.filter((one) => one.package === name))] as const);
  const files = readings.flatMap((reading) => reading.files ?? []);
  return {
    runners: [...new Set(readings.map(({ runner }) => runner))],
    tests: readings.flatMap(({ tests }) =>
      tests.map((test) => ({ ...test, detail: test.detail?.slice(0, MAX_DETAIL) })),
    ),
    unnamed: unnamedOf(readings),
    files: files.length > 0 ? files : undefined,
    unnamedIn: shares.length > 0 ? Object.fromEntries(shares) : undefined,
  };
}

function unnamedOf(readings: Reading[]): TestCounts {
  const unnamed = { passed: 0, failed: 0, skipped: 0 };
  for (const { tests, counts } of readings) {
    for (const status of ['passed', 'failed', 'skipped'] as const) {
      const named = tests.filter((test) => test.status === status && !test.isFile).length;
      unnamed[status] += Math.max(0, (counts?.[status] ?? 0) - named);
    }
  }
  return unnamed;
}
