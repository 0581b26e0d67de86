import type { Options, Result } from 'execa';
import { programPath } from './program-path.js';

/** Runs one of Tiller's own helpers to its end. Execa is slow to load, and a session can go without it. */
export async function runProgram<Given extends Options>(
  file: string,
  args: readonly string[],
  options: Given,
): Promise<Result<Given>> {
  const { execa } = await import('execa');
  const result: unknown = await execa(programPath(file), args, options);
  return result as Result<Given>;
}
