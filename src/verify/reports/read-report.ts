import { stripVTControlCharacters } from 'node:util';
import { runProgram } from '../../exec/run-program.js';
import { readCargo, readGo } from './compiled.js';
import { readJest, readMocha, readVitest } from './javascript.js';
import { readSpec, readTap } from './node-test.js';
import { readPytest, readUnittest } from './python.js';
import type { Reader, Reading, TestReport } from './report.js';
import { readJUnit, readTrx } from './xml.js';

const IN_OUTPUT: [string, Reader][] = [
  ['TAP', readTap],
  ['node:test', readSpec],
  ['mocha', readMocha],
  ['Jest', readJest],
  ['Vitest', readVitest],
  ['pytest', readPytest],
  ['unittest', readUnittest],
  ['cargo test', readCargo],
  ['go test', readGo],
];
const IN_FILES: [string, Reader][] = [
  ['JUnit XML', readJUnit],
  ['TRX', readTrx],
];

const MAX_LINE = 1000;
const MAX_DETAIL = 6000;

/** What the runners that Tiller knows have printed. A check may run several. */
export function reportInOutput(output: string): TestReport | undefined {
  const lines = stripVTControlCharacters(output).split(/\r?\n/);
  return merged(IN_OUTPUT, [lines.map((line) => line.slice(0, MAX_LINE)).join('\n')]);
}

export function reportInFiles(texts: string[]): TestReport | undefined {
  return merged(IN_FILES, texts);
}

/** Variables that make runners name each test. They change what is reported, and never what is run. */
export async function reportingEnv(commands: string[][]): Promise<NodeJS.ProcessEnv> {
  const env = {
    PYTEST_ADDOPTS: `${process.env.PYTEST_ADDOPTS ?? ''} -rpsxXEf`,
    VSTestLogger: process.env.VSTestLogger ?? 'trx',
  };
  if (!commands.some(([program]) => program === 'go')) return env;
  // The variable takes the place of what `go env -w` has stored.
  const { stdout } = await runProgram('go', ['env', 'GOFLAGS'], { reject: false });
  return { ...env, GOFLAGS: `${stdout || ''} -v` };
}

function merged(readers: [string, Reader][], texts: string[]): TestReport | undefined {
  const readings = readers.flatMap(([runner, read]) =>
    texts.flatMap((text): (Reading & { runner: string })[] => {
      const reading = read(text);
      return reading ? [{ runner, ...reading }] : [];
    }),
  );
  if (readings.length === 0) return undefined;

  const unnamed = { passed: 0, failed: 0, skipped: 0 };
  for (const { tests, counts } of readings) {
    for (const status of ['passed', 'failed', 'skipped'] as const) {
      const named = tests.filter((test) => test.status === status && !test.isFile).length;
      unnamed[status] += Math.max(0, (counts?.[status] ?? 0) - named);
    }
  }
  const tests = readings.flatMap((reading) =>
    reading.tests.map((test) => ({ ...test, detail: test.detail?.slice(0, MAX_DETAIL) })),
  );
  const files = readings.flatMap((reading) => reading.files ?? []);
  const runners = [...new Set(readings.map(({ runner }) => runner))];
  return { runners, tests, unnamed, files: files.length > 0 ? files : undefined };
}
