#!/usr/bin/env node
// The tiller command. Its exit status is 0 if the work is done, 1 if it is not, and 2 for wrong use.
import { createRequire } from 'node:module';
import { Command, CommanderError, Option } from 'commander';
import { messageOf, Refusal } from '../base/errors.js';
import type { BatchOptions, WorkerOptions } from './commands/batch.js';
import type { DoctorOptions } from './commands/doctor.js';
import type { EvalOptions } from './commands/eval.js';
import type { ReviewOptions } from './commands/review.js';
import type { RunOptions } from './commands/run.js';
import type { ServeOptions } from './commands/serve.js';
import * as shared from './options.js';
import { takeSecret } from './take-secret.js';
import { printJson, printStatus } from './terminal/text.js';
import { UsageError } from './usage-error.js';

/** How long a stop may take. It could otherwise hang, for example on a Redis server that is gone. */
const STOP_LIMIT_MS = 20_000;

const { version } = createRequire(import.meta.url)('../package.json') as { version: string };
const token = takeSecret('TILLER_TOKEN');
const stopping = new AbortController();
const { signal } = stopping;
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'])
  process.on(name, () => (signal.aborted ? process.exit(1) : stopping.abort()));
signal.addEventListener('abort', () => setTimeout(() => process.exit(1), STOP_LIMIT_MS).unref());
// A write fails when the reader has closed the pipe, as `head` does.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => stopping.abort());

/** Each module is loaded only when one of its commands runs. */
const load = {
  run: () => import('./commands/run.js'),
  review: () => import('./commands/review.js'),
  steer: () => import('./commands/steer.js'),
  serve: () => import('./commands/serve.js'),
  batch: () => import('./commands/batch.js'),
  doctor: () => import('./commands/doctor.js'),
  eval: () => import('./commands/eval.js'),
};

const program = new Command('tiller')
  .description('A coding agent that works in a draft of your workspace.')
  .version(version)
  .exitOverride()
  .addHelpText('after', '\nIt reads TILLER_MODEL, OPENAI_BASE_URL, OPENAI_API_KEY, ANTHROPIC_API_KEY and TILLER_HOME.');

function command(name: string, description: string, options: Option[], parent = program): Command {
  return options.reduce((made, option) => made.addOption(option), parent.command(name).description(description));
}

function setExitCode(hasSucceeded: boolean): void {
  process.exitCode = hasSucceeded ? 0 : 1;
}

command('run', 'do a task', shared.starting)
  .argument('<task>', 'what to do', shared.text)
  .action(async (task: string, options: RunOptions) =>
    setExitCode(await (await load.run()).run(task, options, signal)),
  );

command('goal', 'work until a command passes', shared.starting)
  .argument('<text>', 'such as "npm test passes"', shared.text)
  .action(async (text: string, options: RunOptions) =>
    setExitCode(await (await load.run()).goal(text, options, signal)),
  );

command('resume', 'take up a session', [...shared.sessionSelector, ...shared.running])
  .argument('[words]', 'a steer, or the next task', shared.text)
  .action(async (words: string | undefined, options: RunOptions) =>
    setExitCode(await (await load.run()).resume(words, options, signal)),
  );

command('check', "run a check on a session's work", [
  ...shared.sessionSelector,
  shared.yes,
  shared.allow,
  shared.sandbox,
  shared.timeout,
  shared.json,
])
  .argument('[command]', 'what must pass (default: the last check)', shared.text)
  .action(async (line: string | undefined, options: RunOptions) =>
    setExitCode(await (await load.run()).check(line, options, signal)),
  );

command('doctor', 'try all that a task needs, and print a report', [
  shared.cwd,
  shared.model,
  shared.externalAgent,
  shared.sandbox,
  shared.timeout,
  shared.json,
]).action(async (options: DoctorOptions) => setExitCode(await (await load.doctor()).doctor(options, version, signal)));

command('sessions', "list the workspace's sessions", [shared.cwd, shared.json]).action(async (options: ReviewOptions) =>
  setExitCode(await (await load.review()).sessions(options)),
);

command('changes', 'show the pending hunks', [...shared.sessionSelector, shared.json])
  .addOption(new Option('--patch', 'as a patch for git apply').conflicts('json'))
  .action(async (options: ReviewOptions) => setExitCode(await (await load.review()).changes(options)));

command('accept', 'write pending hunks to the workspace', shared.sessionSelector)
  .argument('[hunks...]', 'ids, files or folders (default: all)')
  .option('--flagged', 'also those that have a warning')
  .option('--overwrite', 'also in the place of your own edits')
  .action(async (hunks: string[], options: ReviewOptions) =>
    setExitCode(await (await load.review()).accept(hunks, options)),
  );

command('reject', 'take pending hunks out of the draft', shared.sessionSelector)
  .argument('[hunks...]', 'ids, files or folders (default: all)')
  .action(async (hunks: string[], options: ReviewOptions) =>
    setExitCode(await (await load.review()).reject(hunks, options)),
  );

command('undo', 'take back the last --apply, accept or reject', [shared.cwd, shared.json])
  .option('--run <id>', 'the last of this session, by the start of its id (default: of any session)', shared.text)
  .action(async (options: ReviewOptions) => setExitCode(await (await load.review()).undo(options)));

command(
  'verify',
  "check a log's hash chain",
  [...shared.sessionSelector, shared.json],
  command('audit', 'work with audit logs', []),
)
  .argument('[log]', "an events.jsonl (default: the session's)")
  .action(async (log: string | undefined, options: ReviewOptions) =>
    setExitCode(await (await load.review()).verifyAudit(log, options)),
  );

command('steer', 'steer a run in another process', [shared.redis])
  .argument('<name>', 'that of its --steers, or of a job')
  .argument('<message>', 'what it should do differently', shared.text)
  .action(async (name: string, message: string, options: { redis?: string }) =>
    setExitCode(await (await load.steer()).steer(name, message, options)),
  );

command('serve', 'serve a workspace over HTTP, to those who have TILLER_TOKEN', [shared.cwd, ...shared.agent])
  .option('--host <address>', 'where to listen', shared.text, '127.0.0.1')
  .option('--port <n>', '0 takes any that is free', shared.wholeNumber(0, 65_535), 7457)
  .option('--allow-host <name>', 'one more name by which it is reached', shared.repeated)
  .option('--allow-origin <origin>', 'a web page that may call it', shared.repeated)
  .option('--rate <n>', 'requests a minute from one address', shared.wholeNumber(1), 600)
  .action(async (options: ServeOptions) =>
    setExitCode(await (await load.serve()).serve({ ...options, token }, signal)),
  );

const forJobs = [...shared.agent, shared.concurrency, shared.redis, shared.queue];

command('batch', 'run a file of goals, here or on workers', [shared.cwd, ...forJobs, shared.json])
  .argument('<file>', 'JSON, JSON Lines, or a goal on each line')
  .option('--out <dir>', "for results and patches (default: in Tiller's home)")
  .option('--resume', 'leave out the goals that have a result there')
  .action(async (file: string, options: BatchOptions) =>
    setExitCode(await (await load.batch()).batch(file, options, signal)),
  );

command('worker', 'do the jobs of batch and eval', forJobs)
  .option('--lease <seconds>', 'how long after its death its job goes to another', shared.wholeNumber(1, 3600), 30)
  .action(async (options: WorkerOptions) => setExitCode(await (await load.batch()).worker(options, signal)));

command('eval', 'run and score SWE-bench instances', [...forJobs, shared.json])
  .argument('<file>', 'JSON or JSON Lines')
  .option('--out <dir>', 'for predictions and results; a second run resumes there', 'tiller-eval')
  .option('--environments <file>', 'how each repository is fetched, set up and tested')
  .option('--predictions <file>', 'score these, or "gold" or "empty", and ask no model')
  .option('--limit <n>', 'only the first instances', shared.wholeNumber(1))
  .action(async (file: string, options: EvalOptions) =>
    setExitCode(await (await load.eval()).evaluate(file, options, signal)),
  );

try {
  await program.parseAsync();
} catch (error) {
  const isUsageError = error instanceof UsageError || error instanceof CommanderError;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : isUsageError ? 2 : 1;
  const isExpected = error instanceof Refusal || (error instanceof Error && 'syscall' in error);
  if (!(error instanceof CommanderError))
    printStatus(`error: ${(!isExpected && error instanceof Error && error.stack) || messageOf(error)}`, 'red');
  if (process.exitCode === 1 && process.argv.includes('--json'))
    printJson({ type: 'result', status: 'failed', message: messageOf(error) });
}
