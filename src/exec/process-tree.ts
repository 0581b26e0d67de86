import fs from 'node:fs';
import { unlessCode } from '../base/errors.js';
import { runProgram } from './run-program.js';

/** Every process that a command starts inherits this variable, even one that leaves its group and its parent. */
export const MARK = 'TILLER_COMMAND';

/**
 * Wraps `argv` so that its whole group is killed if the host dies, which closes the pipe on descriptor 3.
 * Merging both output streams into one pipe keeps their order. On Windows, Node ends its own children.
 */
export function withWatchdog(
  argv: [string, ...string[]],
  { mergesOutput }: { mergesOutput: boolean },
): [string, ...string[]] {
  if (process.platform === 'win32') return argv;
  const script = `( (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec "$@" 3<&-${mergesOutput ? ' 2>&1' : ''}`;
  return ['/bin/sh', '-c', script, 'sh', ...argv];
}

export async function signalGroup(pid: number | undefined, signal: NodeJS.Signals): Promise<void> {
  if (pid === undefined) return;
  if (process.platform === 'win32') await runProgram('taskkill', ['/pid', String(pid), '/t', '/f'], { reject: false });
  else send(-pid, signal);
}

/** Kills the processes that carry this mark in their environment. */
export async function killMarked(mark: string): Promise<void> {
  for (const pid of await findMarked(`${MARK}=${mark}`)) send(pid, 'SIGKILL');
}

async function findMarked(assignment: string): Promise<number[]> {
  if (process.platform === 'linux') {
    const carries = (pid: string): Promise<boolean> =>
      fs.promises.readFile(`/proc/${pid}/environ`).then(
        (env) => env.includes(assignment),
        () => false,
      );
    const pids = (await fs.promises.readdir('/proc')).filter((name) => /^\d+$/.test(name));
    const marked = await Promise.all(pids.map(carries));
    return pids.filter((_, index) => marked[index]).map(Number);
  }
  if (process.platform !== 'darwin') return [];
  const { stdout } = await runProgram('/bin/ps', ['-xwwE', '-o', 'pid=,command='], { lines: true, reject: false });
  return stdout.filter((line) => line.includes(assignment)).map((line) => Number.parseInt(line));
}

function send(pid: number, signal: NodeJS.Signals): void {
  unlessCode(['ESRCH', 'EPERM'], () => process.kill(pid, signal));
}
