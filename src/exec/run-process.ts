import { once } from 'node:events';
import { Socket } from 'node:net';
import os from 'node:os';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { platform } from '../platform/platform.js';
import type { Argv } from '../platform/types.js';
import type { CommandEnd } from '../protocol/events/events.js';
import { OutputBuffer } from './output-buffer.js';

export interface ProcessOptions {
  timeoutMs: number;
  signal: AbortSignal;
  /** Given the output so far, a few times a second while it changes. */
  onOutput?: (output: string) => void;
  onSpawn?: (pid: number) => void;
  /** By default `CI` is set, which keeps test runners from watching. It also makes package managers freeze lockfiles. */
  isCi?: boolean;
  /** Spares processes that have left the command's group, such as git's credential cache. */
  mayLeaveDaemons?: boolean;
  env?: NodeJS.ProcessEnv;
  keepsWhole?: boolean;
  /** Standard input. If it is given, `whole` is the standard output alone, and `output` is the standard error. */
  input?: string | Buffer;
  /**
   * For a program that Tiller talks to. It gets the program's input and output, and `output` is the standard error.
   * Such a program does not keep Tiller's own process alive.
   */
  onStreams?: (streams: ProcessStreams) => void;
  /** Called at the time limit while the process goes on. `over` aborts when the process ends. True doubles the limit. */
  keepWaiting?: (limitMs: number, over: AbortSignal) => Promise<boolean>;
}

export interface ProcessStreams {
  input: Writable;
  output: Readable;
}

export interface ProcessResult {
  end: CommandEnd;
  /** Standard output and standard error together, bounded. */
  output: string;
  /** The complete output, if it was asked for and is not too long. */
  whole?: string | undefined;
}

const MAX_WHOLE_CHARACTERS = 16_000_000;
const GRACE_MS = 1000;
const OUTPUT_INTERVAL_MS = 100;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Nobody is at a terminal: no pager, editor, password prompt or colour. */
export const UNATTENDED = {
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  PYTHONUNBUFFERED: '1',
};

/** Runs a program until it exits, is stopped or runs out of time, then ends all that it started. */
export async function runProcess(
  argv: Argv,
  { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv },
  options: ProcessOptions,
): Promise<ProcessResult> {
  if (options.signal.aborted) return { end: { kind: 'stopped' }, output: '' };
  const { isCi = true, mayLeaveDaemons, input, onStreams } = options;
  const isFilter = hasInput(options);
  const variables = { ...env, ...options.env, ...UNATTENDED, ...(isCi && { CI: 'true' }) };
  const tree = platform.start(argv, { cwd, env: variables, isFilter, mayLeaveDaemons });
  const { child } = tree;
  if (child.pid !== undefined) options.onSpawn?.(child.pid);
  // A program need not read its input.
  child.stdin?.on('error', () => undefined);
  if (onStreams && child.stdin && child.stdout) {
    onStreams({ input: child.stdin, output: child.stdout });
    for (const handle of [child, ...child.stdio.filter((stream) => stream instanceof Socket)]) handle.unref();
  } else child.stdin?.end(input);
  const output = new OutputBuffer();
  let whole = options.keepsWhole || input !== undefined ? '' : undefined;
  let report: NodeJS.Timeout | undefined;
  for (const stream of onStreams ? [child.stderr] : [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (chunk: string) => {
      if (!isFilter || stream === child.stderr) output.append(chunk);
      if (whole !== undefined && (!isFilter || stream === child.stdout))
        whole = whole.length < MAX_WHOLE_CHARACTERS ? whole + chunk : undefined;
      report ??= setTimeout(() => {
        report = undefined;
        options.onOutput?.(output.toString());
      }, OUTPUT_INTERVAL_MS);
    });
  }

  const over = new AbortController();
  const closed = once(child, 'close').catch(() => undefined);
  const exited = once(child, 'exit') as Promise<[number | null, NodeJS.Signals | null]>;
  const untilEnd = async (): Promise<CommandEnd> => {
    const end = await Promise.race<CommandEnd>([
      exited.then(([code, signal]) => ({
        kind: 'exited',
        code: code ?? 128 + os.constants.signals[signal ?? 'SIGKILL'],
      })),
      timeLimit(options, over.signal),
      once(options.signal, 'abort', over).then(() => ({ kind: 'stopped' })),
    ]);
    if (end.kind !== 'exited') {
      tree.interrupt();
      await Promise.race([exited, sleep(GRACE_MS, undefined, over)]);
    }
    return end;
  };
  try {
    const end = await untilEnd().finally(() => tree.kill());
    // A process that left the group can hold the pipes open for ever.
    await Promise.race([closed, sleep(GRACE_MS, undefined, over)]);
    return { end, output: output.toString(), ...(whole !== undefined && { whole }) };
  } finally {
    over.abort();
    clearTimeout(report);
    for (const stream of child.stdio) stream?.destroy();
  }
}

export function hasInput({ input, onStreams }: ProcessOptions): boolean {
  return input !== undefined || onStreams !== undefined;
}

async function timeLimit(options: ProcessOptions, over: AbortSignal): Promise<CommandEnd> {
  const { timeoutMs, keepWaiting, onStreams } = options;
  const startedAt = performance.now();
  for (let limit = timeoutMs; ; limit *= 2) {
    const remaining = Math.max(0, startedAt + limit - performance.now());
    await sleep(Math.min(remaining, LONGEST_TIMER_MS), undefined, { signal: over, ref: !onStreams });
    if (!(await keepWaiting?.(limit, over))) return { kind: 'timed-out', seconds: limit / 1000 };
  }
}

export function hasSucceeded(end: CommandEnd): boolean {
  return end.kind === 'exited' && end.code === 0;
}

/** How a command ended, in words for the model. */
export function describeEnd(end: CommandEnd): string {
  switch (end.kind) {
    case 'exited':
      return `exit code ${end.code}`;
    case 'timed-out':
      return `killed at its time limit of ${end.seconds} s`;
    case 'stopped':
      return 'stopped';
  }
}
