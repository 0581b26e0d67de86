import { execFile } from 'node:child_process';

/** What one of the system's own programs prints. Undefined if it is missing, fails or hangs. */
export function outputOf(program: string, args: string[]): Promise<string | undefined> {
  const options = { windowsHide: true, timeout: 10_000, maxBuffer: 2 ** 28 };
  return new Promise((resolve) => execFile(program, args, options, (error, text) => resolve(error ? undefined : text)));
}
