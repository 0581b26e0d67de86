// Runs a check without Tiller, and so without a sandbox, to learn whether a case is fit for a benchmark.
import { execa } from 'execa';

const TIME_LIMIT_MS = 120_000;
const KEPT_CHARACTERS = 600;

export async function runOwnCheck(cwd, command) {
  const options = { cwd, stdin: 'ignore', all: true, reject: false, timeout: TIME_LIMIT_MS, env: { CI: 'true' } };
  const { failed, all, durationMs } = await execa('bash', ['-o', 'pipefail', '-c', command], options);
  return { passes: !failed, ms: Math.round(durationMs), output: all.slice(-KEPT_CHARACTERS) };
}
