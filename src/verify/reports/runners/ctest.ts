import { sections, type Reader } from './reader.js';
import { testAt, type TestResult } from '../test-result.js';

const RESULT = /^(?: *\d+\/\d+)? +Test +#(\d+): (.+?) \.*(?: {3}|\*{3})(\S.*?) +[\d.]+ sec$/gm;

export const readCtest: Reader = (text) => {
  const runs = sections(text, /^Test project .*$/gm, /^\d+% tests passed/m);
  const tests = runs.flatMap(([run]) => {
    // With --repeat a test has several results, and the last counts.
    const results = sections(run, RESULT, /^ +Start +\d+: /m).map(
      ([printed, number, name = '', outcome = '']) => [number, testOf(name, outcome, printed)] as const,
    );
    return [...new Map(results).values()];
  });
  return tests.length > 0 ? { tests } : undefined;
};

function testOf(name: string, outcome: string, printed: string): TestResult {
  // GoogleTest writes a parameter after the name: Sizes/Sums.Adds/2.
  const caseOf = /^([\w/]+\.\w+)\/./.exec(name)?.[1];
  if (outcome === 'Passed') return { ...testAt([name], 'passed'), caseOf };
  if (outcome === 'Skipped' || outcome.includes('(Disabled)')) return { ...testAt([name], 'skipped'), caseOf };
  // The test's program was not built.
  if (outcome === 'Not Run') return { ...testAt([name], 'failed', outcome), isFile: true };
  return { ...testAt([name], 'failed', outcome + printed), caseOf };
}
