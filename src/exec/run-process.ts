import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandEnd } from '../store/events.js';
import { OutputBuffer } from './output-buffer.js';
import { killMarked, MARK, signalGroup, withWatchdog } from './process-tree.js';

export interface ProcessOptions {
  timeoutMs: number;
  signal: AbortSignal;
  /** Given the output so far, a few times a second while it changes. */
  onOutput?: (output: string) => void;
  /** By default `CI` is set, which keeps test runners from watching. It also makes package managers freeze lockfiles. */
  isCi?: boolean;
  /** Spares processes that have left the command's group, such as git's credential cache. */
  mayLeaveDaemons?: boolean;
}

export interface ProcessResult {
  end: CommandEnd;
  /** Standard output and standard error together, bounded. */
  output: string;
}

const GRACE_MS = 1000;
const OUTPUT_INTERVAL_MS = 100;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const isWindows = process.platform === 'win32';

/** Nobody is at a terminal: no pager, editor, password prompt or colour. */
const UNATTENDED = {
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  PYTHONUNBUFFERED: '1',
};

/** Runs a program with closed input until it exits, is stopped or runs out of time, then ends all that it started. */
export async function runProcess(
  argv: [string, ...string[]],
  { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv },
  options: ProcessOptions,
): Promise<ProcessResult> {
  if (options.signal.aborted) return { end: { kind: 'stopped' }, output: '' };
  const { isCi = true, mayLeaveDaemons = false } = options;
  const mark = randomUUID();
  const [program, ...args] = withWatchdog(argv);
  const child = spawn(program, args, {
    cwd,
    env: { ...env, ...UNATTENDED, ...(isCi && { CI: 'true' }), [MARK]: mark },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    detached: !isWindows,
    windowsHide: true,
  });
  const output = new OutputBuffer();
  let report: NodeJS.Timeout | undefined;
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (chunk: string) => {
      output.append(chunk);
      report ??= setTimeout(() => {
        report = undefined;
        options.onOutput?.(output.toString());
      }, OUTPUT_INTERVAL_MS);
    });
  }

  const over = new AbortController();
  const closed = once(child, 'close').catch(() => undefined);
  const exited = once(child, 'exit') as Promise<[number | null, NodeJS.Signals | null]>;
  try {
    const end = await Promise.race<CommandEnd>([
      exited.then(([code, signal]) => ({
        kind: 'exited',
        code: code ?? 128 + os.constants.signals[signal ?? 'SIGKILL'],
      })),
      sleep(
        Math.min(options.timeoutMs, LONGEST_TIMER_MS),
        { kind: 'timed-out', seconds: options.timeoutMs / 1000 },
        over,
      ),
      once(options.signal, 'abort', over).then(() => ({ kind: 'stopped' })),
    ]);
    if (end.kind !== 'exited') {
      await signalGroup(child.pid, 'SIGTERM');
      await Promise.race([exited, sleep(GRACE_MS, undefined, over)]);
    }
    await signalGroup(child.pid, 'SIGKILL');
    if (!mayLeaveDaemons) await killMarked(mark);
    // A process that left the group can hold the pipes open for ever.
    await Promise.race([closed, sleep(GRACE_MS, undefined, over)]);
    return { end, output: output.toString() };
  } finally {
    over.abort();
    clearTimeout(report);
    for (const stream of child.stdio) stream?.destroy();
  }
}

/** How a command ended, in words for the model. */
export function describeEnd(end: CommandEnd): string {
  switch (end.kind) {
    case 'exited':
      return `exit code ${end.code}`;
    case 'timed-out':
      return `killed at its time limit of ${end.seconds} s`;
    case 'stopped':
      return 'stopped by the user';
  }
}
