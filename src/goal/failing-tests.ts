/** The summary lines of test runners. Each captures counts of failed tests. */
const SUMMARIES = [
  /^(?:#|ℹ) fail +(\d+)$/gm, // node:test, tape
  /^ +(\d+) failing$/gm, // mocha
  /^ *Tests:? +(\d+) failed/gm, // Jest, Vitest
  /^(?:=+ )?(\d+) failed\b.* in [\d.]+s/gm, // pytest
  /^FAILED \(failures=(\d+)(?:, errors=(\d+))?|^FAILED \(errors=(\d+)/gm, // unittest
  /^test result: FAILED\. \d+ passed; (\d+) failed/gm, // cargo test
];

/** How many tests a check's output reports as failing. This is only for display: the exit code decides. */
export function countFailingTests(output: string): number | undefined {
  for (const summary of SUMMARIES) {
    const counts = [...output.matchAll(summary)].flatMap((match) => match.slice(1));
    const total = counts.reduce((sum, count) => sum + (Number(count) || 0), 0);
    if (total > 0) return total;
  }
  return undefined;
}
