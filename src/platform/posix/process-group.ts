import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { unlessCode } from '../../base/errors.js';
import type { Argv, ProcessTree, StartOptions } from '../types.js';

/** Every process that a command starts inherits this variable, even one that leaves its group and its parent. */
const MARK = 'TILLER_COMMAND';
/** Kills the whole group if the host dies, which closes the pipe on descriptor 3. */
const WATCHDOG = '( (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec "$@" 3<&-';

/** `findMarked` lists the processes that have an assignment in their environment. */
export function startGroup(
  argv: Argv,
  { cwd, env, isFilter, mayLeaveDaemons }: StartOptions,
  findMarked: (assignment: string) => Promise<number[]>,
): ProcessTree {
  const mark = randomUUID();
  // One pipe for both output streams keeps their order.
  const child = spawn('/bin/sh', ['-c', isFilter ? WATCHDOG : `${WATCHDOG} 2>&1`, 'sh', ...argv], {
    cwd,
    env: { ...env, [MARK]: mark },
    stdio: [isFilter ? 'pipe' : 'ignore', 'pipe', 'pipe', 'pipe'],
    detached: true,
  });
  const signalGroup = (signal: NodeJS.Signals): void => {
    if (child.pid !== undefined) send(-child.pid, signal);
  };
  return {
    child,
    interrupt: () => signalGroup('SIGTERM'),
    async kill() {
      signalGroup('SIGKILL');
      if (!mayLeaveDaemons) for (const pid of await findMarked(`${MARK}=${mark}`)) send(pid, 'SIGKILL');
    },
  };
}

function send(pid: number, signal: NodeJS.Signals): void {
  unlessCode(['ESRCH', 'EPERM'], () => process.kill(pid, signal));
}
