// Windows has no process groups, and a process forgets a parent that has ended. Only a job object holds a whole tree.
import { spawn } from 'node:child_process';
import { messageOf, Refusal } from '../../base/errors.js';
import type { Argv, ProcessTree, StartOptions } from '../types.js';
import { kernelFunctions, KOFFI, type KernelFunctions } from './kernel.js';

const DECLARATIONS = {
  createJob: 'void *CreateJobObjectW(void *attributes, void *name)',
  setLimits: 'int SetInformationJobObject(void *job, int kind, void *limits, uint32 size)',
  openProcess: 'void *OpenProcess(uint32 access, int inherits, uint32 id)',
  assign: 'int AssignProcessToJobObject(void *job, void *process)',
  terminate: 'int TerminateJobObject(void *job, uint32 code)',
  close: 'int CloseHandle(void *handle)',
};
type Kernel = KernelFunctions<typeof DECLARATIONS>;

/** JOBOBJECT_EXTENDED_LIMIT_INFORMATION, as a 64-bit system lays it out. */
const EXTENDED_LIMITS = { kind: 9, size: 144, flagsAt: 16 };
const KILL_ON_JOB_CLOSE = 0x2000;
/** PROCESS_SET_QUOTA and PROCESS_TERMINATE. */
const MAY_ASSIGN = 0x100 | 0x1;

let kernel: Kernel | undefined;

/** Starts a process in a job of its own. Nothing is ever ended by its id, which Windows soon gives to another process. */
export function startInJob(
  [program, ...args]: Argv,
  { cwd, env, isFilter, mayLeaveDaemons }: StartOptions,
): ProcessTree {
  const { createJob, setLimits, openProcess, assign, terminate, close } = (kernel ??= loadKernel());
  const child = spawn(program, args, {
    cwd,
    // Into a pipe, Python would write in the machine's old code page.
    env: { PYTHONIOENCODING: 'utf-8', ...env },
    stdio: [isFilter ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    windowsHide: true,
  });
  const job = createJob(null, null);
  // Node holds the process open until it reports the exit, so the id is still this child's. A shell takes far longer to
  // start its first program than these calls take.
  const opened = child.pid === undefined ? null : openProcess(MAY_ASSIGN, 0, child.pid);
  if (opened) {
    assign(job, opened);
    close(opened);
  }
  const limits = Buffer.alloc(EXTENDED_LIMITS.size);
  const setFlags = (flags: number): void => {
    limits.writeUInt32LE(flags, EXTENDED_LIMITS.flagsAt);
    setLimits(job, EXTENDED_LIMITS.kind, limits, limits.length);
  };
  setFlags(KILL_ON_JOB_CLOSE);
  return {
    child,
    interrupt() {
      terminate(job, 1);
      child.kill();
    },
    kill() {
      if (mayLeaveDaemons) setFlags(0);
      close(job);
      return Promise.resolve();
    },
  };
}

function loadKernel(): Kernel {
  try {
    return kernelFunctions(DECLARATIONS);
  } catch (cause) {
    const message = `Commands need the package ${KOFFI}, which does not load. Install Tiller again, for this platform.`;
    throw new Refusal(`${message} ${messageOf(cause)}`, { cause, fault: 'system' });
  }
}
