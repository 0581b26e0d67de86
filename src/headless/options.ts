// The options that several commands share.
import fs from 'node:fs';
import path from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { EFFORTS } from '../protocol/effort.js';
import { SANDBOX_MODES } from '../protocol/events/permissions.js';
import { takeSecret } from './take-secret.js';

const redisUrl = takeSecret('TILLER_REDIS_URL');

export function wholeNumber(least: number, most = 1_000_000): (given: string) => number {
  return (given) => {
    if (/^\d+$/.test(given) && Number(given) >= least && Number(given) <= most) return Number(given);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

export function text(given: string): string {
  if (given.trim() === '') throw new InvalidArgumentError('Expected some text.');
  return given;
}

export function repeated(given: string, earlier: string[] = []): string[] {
  return [...earlier, given];
}

function positive(given: string): number {
  if (Number(given) > 0 && Number.isFinite(Number(given))) return Number(given);
  throw new InvalidArgumentError('Expected a number above 0.');
}

function folder(given: string): string {
  if (fs.existsSync(given) && fs.statSync(given).isDirectory()) return path.resolve(given);
  throw new InvalidArgumentError('There is no such folder.');
}

export const cwd = new Option('--cwd <dir>', 'the workspace').argParser(folder).default(process.cwd(), 'this folder');
export const json = new Option('--json', 'print JSON Lines');
export const redis = new Option('--redis <url>', 'a Redis server').default(redisUrl, 'TILLER_REDIS_URL');
export const queue = new Option('--queue <name>', 'the queue on that server').default('tiller');
export const concurrency = new Option('--concurrency <n>', 'jobs at a time in this process')
  .argParser(wholeNumber(1, 64))
  .default(1);
export const sessionSelector = [
  cwd,
  new Option('--run <id>', 'a session, by the start of its id (default: the latest)').argParser(text),
];

export const yes = new Option('-y, --yes', 'approve what would be asked about; denials hold');
export const allow = new Option(
  '--allow <rule>',
  'allow what a policy rule names, such as network:localhost:5432 or "npm test"; can be repeated',
).argParser((given, earlier?: string[]) => repeated(text(given), earlier));
export const sandbox = new Option('--sandbox <mode>', 'how commands are confined').choices(SANDBOX_MODES);
export const timeout = new Option('--timeout <seconds>', 'for each run of a check (default: 120)').argParser(positive);

export const model = new Option('--model <name>', 'the model (default: TILLER_MODEL)');

export const externalAgent = new Option(
  '--agent <name>',
  'let claude, codex, opencode, gemini or any command that speaks ACP do the work',
)
  .argParser(text)
  .env('TILLER_AGENT');

export const agent = [
  model,
  externalAgent,
  new Option('--effort <level>', 'how much the model reasons').choices(EFFORTS).env('TILLER_EFFORT'),
  yes,
  allow,
  sandbox,
  new Option('--max-turns <n>', 'model turns before a run pauses (default: 50)').argParser(wholeNumber(1)),
  new Option('--budget <usd>', 'the cost at which a run pauses').argParser(positive),
  new Option('--attempts <n>', 'repairs for a goal (default: 3)').argParser(wholeNumber(0)),
  timeout,
];

export const running = [
  ...agent,
  new Option('--apply', 'accept the changes if the work is done and its verdict does not hold it back'),
  new Option('--with-test-changes', 'let --apply write tests that changed along with their code'),
  json,
  redis,
  new Option('--steers <name>', 'take steers from this Redis stream; see "tiller steer"').argParser(text),
];

export const starting = [
  cwd,
  new Option('--mode <mode>', 'for a task; a goal has no phases (default: inferred)').choices(['quick', 'normal']),
  new Option('--check <command>', 'the command that decides a goal or verifies a task').argParser(text),
  ...running,
];
