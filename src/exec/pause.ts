import fs from 'node:fs';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { orUndefined } from '../base/errors.js';
import { platform } from '../platform/platform.js';

const STATE_AND_PARENT = /\) (\S) (\d+) [^)]*$/;
/** Stopped, traced, or ended. */
const AT_REST = /[TtZX]/;
const MAX_PASSES = 200;

/**
 * Runs `work` while everything in the Linux sandboxes of these processes is paused. A sandbox has its own process ids,
 * so nothing in it can leave its tree. Processes outside a sandbox go on, since one of them ends the rest if the host dies.
 */
export async function whilePaused<T>(pids: number[], work: () => Promise<T>): Promise<T> {
  if (!platform.hasProc || pids.length === 0) return work();
  const paused = new Set<number>();
  try {
    // A process may start another before its signal arrives.
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const running = runningInSandboxes(pids);
      if (running.length === 0) break;
      for (const pid of running) if (orUndefined(() => process.kill(pid, 'SIGSTOP'))) paused.add(pid);
      await yieldToEventLoop();
    }
    return await work();
  } finally {
    // A shell that woke before its child would take the child for a stopped job.
    for (const pid of [...paused].reverse()) orUndefined(() => process.kill(pid, 'SIGCONT'));
  }
}

function runningInSandboxes(roots: number[]): number[] {
  const table = fs.readdirSync('/proc').flatMap((name) => {
    const stat = /^\d+$/.test(name) ? orUndefined(() => fs.readFileSync(`/proc/${name}/stat`, 'utf8')) : undefined;
    const [, state, parent] = STATE_AND_PARENT.exec(stat ?? '') ?? [];
    return state ? { pid: Number(name), state, parent: Number(parent) } : [];
  });
  const tree = new Set(roots);
  for (const pid of tree) for (const child of table.filter(({ parent }) => parent === pid)) tree.add(child.pid);
  const ours = fs.readlinkSync('/proc/self/ns/pid');
  const isSandboxed = (pid: number): boolean => orUndefined(() => fs.readlinkSync(`/proc/${pid}/ns/pid`)) !== ours;
  return table
    .filter(({ pid, state }) => tree.has(pid) && !AT_REST.test(state) && isSandboxed(pid))
    .map(({ pid }) => pid);
}
