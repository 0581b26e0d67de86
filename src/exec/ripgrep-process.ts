// Runs ripgrep once, and tells a complete search from one that failed.
import { spawn } from 'node:child_process';
import { rgPath } from '@vscode/ripgrep';
import { messageOf, Refusal } from '../base/errors.js';
import { platform } from '../platform/platform.js';
import { programPath } from './program-path.js';

export interface RipgrepOptions {
  cwd: string;
  input?: string;
  /** Aborting kills the process. */
  signal?: AbortSignal;
  /** Gets the output in pieces of any length. After the results comes a summary, which has no zero character. */
  onOutput: (text: string) => void;
}

/** A file that has gone since it was listed, or that the user cannot read either, does not spoil a search. */
const SKIPPED_FILE = new RegExp(`^rg: \\./.*\\(os error (${platform.isPosix ? '1|2|13|20|21' : '2|3|5|32'})\\)$`);
/** What `--stats` prints after a complete search. Exit code 1 can mean no match, or that Windows killed the process. */
const SUMMARY = /\n\d+ matches\r?\n[\w\s.]+$/;
const MAX_SUMMARY_CHARACTERS = 1000;

/**
 * Settles once the process has ended. Rejects if it did not search to the end, since that must not be taken for a
 * search without matches.
 */
export async function runRipgrep(args: string[], { cwd, input, signal, onOutput }: RipgrepOptions): Promise<void> {
  signal?.throwIfAborted();
  let lastOutput = '';
  let stderr = '';
  const end = await new Promise<End>((resolve) => {
    const flags = ['--no-config', '--no-ignore-messages', '--stats'];
    const child = spawn(programPath(rgPath), [...flags, ...args], { cwd, windowsHide: true });
    const kill = (): void => void child.kill('SIGKILL');
    const finish = (how: End): void => {
      signal?.removeEventListener('abort', kill);
      resolve(how);
    };
    child.on('error', (error) => finish({ error }));
    // A process that could not start may have no streams.
    if (child.pid === undefined) return;
    signal?.addEventListener('abort', kill);
    child.on('close', (exitCode, killedBy) => finish({ exitCode, killedBy }));
    // A process that ends before it has read its input says why in its own way.
    child.stdin.on('error', () => undefined).end(input);
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      lastOutput = (lastOutput + text).slice(-MAX_SUMMARY_CHARACTERS);
      onOutput(text);
    });
  }).catch((error: unknown): End => ({ error }));
  signal?.throwIfAborted();

  const errors = stderr.split(/\r?\n/).filter((line) => line !== '' && !SKIPPED_FILE.test(line));
  const advice = stderr.includes('regex parse error') ? '\nFor a plain ( [ { or *, put a backslash before it.' : '';
  if (errors.length > 0) throw new Refusal(errors.join('\n').replace(/^rg: /, '') + advice);
  const exitCode = 'exitCode' in end ? end.exitCode : null;
  if (SUMMARY.test(lastOutput) && (exitCode === 0 || exitCode === 1 || (exitCode === 2 && stderr !== ''))) return;
  throw new Refusal(`The search failed: ripgrep ${describe(end)}. There may be matches.`, { fault: 'system' });
}

type End = { error: unknown } | { exitCode: number | null; killedBy: NodeJS.Signals | null };

function describe(end: End): string {
  if ('error' in end) return `did not run (${messageOf(end.error)})`;
  return end.killedBy
    ? `was killed by ${end.killedBy}`
    : `ended with exit code ${end.exitCode ?? ''} before it had finished`;
}
