import { platform } from '../platform/platform.js';
import { programPath } from './program-path.js';
import { runProgram } from './run-program.js';

/** A folder that a command sees at another path. */
export interface Mount {
  source: string;
  target: string;
  writable: boolean;
}

// A PID namespace of its own means that nothing a command starts can outlive it.
const BUBBLEWRAP = ['--dev-bind', '/', '/', '--unshare-pid', '--proc', '/proc', '--die-with-parent'];

/** Only success is remembered, so that installing bubblewrap takes effect at once. */
let working: string | undefined;

/** Whether bubblewrap is installed and the kernel lets this user run it. */
export async function canBind(): Promise<boolean> {
  const program = platform.sandbox === 'bubblewrap' ? platform.findProgram('bwrap') : undefined;
  if (program === undefined) return false;
  if (program !== working && (await runProgram(program, [...BUBBLEWRAP, 'true'], { reject: false })).failed)
    return false;
  working = program;
  return true;
}

/** Wraps `argv` so that it starts in `cwd` with these mounts. The rest of the system stays as open as it is. */
export function withMounts(argv: string[], cwd: string, mounts: Mount[]): [string, ...string[]] {
  return [programPath('bwrap'), ...BUBBLEWRAP, ...bindsOf(mounts), '--chdir', cwd, '--', ...argv];
}

export function bindsOf(mounts: Mount[]): string[] {
  return mounts.flatMap(({ source, target, writable }) => [writable ? '--bind' : '--ro-bind', source, target]);
}
