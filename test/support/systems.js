// For tests of what only some systems have.
import { sandboxFor } from '../../src/exec/sandbox/sandbox.js';
import { skipTest } from './clean-up.js';

const isPosix = process.platform !== 'win32';

/** Wraps `it` or `describe`. POSIX has modes, signals, links that need no privilege, and names that Windows forbids. */
export const onPosix = (define) => (isPosix ? define : define.skip);

/** Skips the running test on Windows. */
export function needsPosix() {
  if (!isPosix) skipTest();
}

/** Skips the running test where commands get no sandbox, or not this kind. */
export async function needsSandbox(kind) {
  const found = await sandboxFor({ sandboxMode: 'workspace-write', isolation: 'auto' });
  if (found.kind === 'none' || (kind && found.kind !== kind)) skipTest();
}
