import { execFile, spawn, spawnSync, type ExecFileOptionsWithBufferEncoding } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { hasCode, orUndefined, Refusal } from '../base/errors.js';
import { nextTurn } from '../base/next-turn.js';
import type { FileType } from '../protocol/events/changes.js';
import { programPath } from './program-path.js';
import { runProgram } from './run-program.js';

const MAX_OUTPUT_BYTES = 100_000_000;
/** With these variables git takes no optional lock and fetches nothing, not even for a partial clone. */
export const OFFLINE_ENV = { GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' };
const OWN_SETTINGS = ['core.hooksPath=/dev/null', 'core.fsmonitor=', 'core.longpaths=true'].flatMap((one) => [
  '-c',
  one,
]);
/** By the mode that git lists. */
export const FILE_TYPES: Record<string, FileType> = { '100644': 'file', '100755': 'executable', '120000': 'link' };

let hasStartedInTurn = false;

export function blobId(algorithm: string, bytes: Buffer): string {
  return createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** The host's environment without the variables that would point git at one particular repository. */
export function repositoryNeutralEnv(): NodeJS.ProcessEnv {
  const pinned = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY)$/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !pinned.test(name)));
}

/** False if neither this folder nor one above it has a .git. That is far quicker to find out than to ask git. */
export function mayBeInRepository(folder: string): boolean {
  const hasGit = (at: string): boolean =>
    fs.existsSync(path.join(at, '.git')) || (path.dirname(at) !== at && hasGit(path.dirname(at)));
  return hasGit(orUndefined(() => fs.realpathSync.native(folder)) ?? folder);
}

/** Git's output, or undefined if it fails or is not installed. Tiller works without git. */
export async function git(cwd: string, ...args: string[]): Promise<string | undefined> {
  return (await gitBytes(cwd, ...args))?.toString().replace(/\r?\n$/, '');
}

/** The first model request waits for git, so this avoids `runProgram`, which is slow to load. */
export async function gitBytes(cwd: string, ...args: string[]): Promise<Buffer | undefined> {
  // Starting a program blocks for a time that grows with this process's memory, so each start gets a turn of its own.
  while (hasStartedInTurn) await nextTurn();
  hasStartedInTurn = true;
  setImmediate(() => (hasStartedInTurn = false));
  return new Promise<Buffer | undefined>((resolve) => {
    execFile(programPath('git'), args, optionsAt(cwd), (error, stdout) =>
      resolve(error ? undefined : stdout),
    ).stdin?.end();
  }).catch(() => undefined);
}

/** The same as `git`, but synchronous. It blocks the thread, so callers should cache the answer. */
export function gitSync(cwd: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync(programPath('git'), ['-c', 'core.fsmonitor=', ...args], optionsAt(cwd));
  return status === 0 ? stdout.toString().replace(/\r?\n$/, '') : undefined;
}

function optionsAt(cwd: string): ExecFileOptionsWithBufferEncoding {
  const env = { ...repositoryNeutralEnv(), GIT_OPTIONAL_LOCKS: '0' };
  return { cwd, env, encoding: 'buffer', maxBuffer: MAX_OUTPUT_BYTES, windowsHide: true };
}

export interface GitCall {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  input?: Iterable<string> | AsyncIterable<string>;
  signal?: AbortSignal | undefined;
}

/** Git's output as it comes. It runs no hook and fetches nothing, not even for a partial clone. A failure throws. */
export async function* gitStream({ cwd, env, input = [], signal }: GitCall, ...args: string[]): AsyncGenerator<Buffer> {
  const child = spawn(programPath('git'), [...OWN_SETTINGS, ...args], {
    cwd,
    env: { ...repositoryNeutralEnv(), ...OFFLINE_ENV, GIT_NO_REPLACE_OBJECTS: '1', ...env },
    signal,
    windowsHide: true,
  });
  let errors = '';
  child.stderr.on('data', (data: Buffer) => (errors += data.toString()));
  const ended = Promise.allSettled([once(child, 'close'), pipeline(input, child.stdin)]);
  yield* child.stdout as AsyncIterable<Buffer>;
  const [closed, fed] = await ended;
  if (closed.status === 'rejected') throw closed.reason;
  if (child.exitCode !== 0) throw new Refusal(`git ${args[0]} failed. ${errors.trim()}`);
  // Git need not read its input.
  if (fed.status === 'rejected' && !hasCode(fed.reason, 'EPIPE', 'EOF', 'ERR_STREAM_PREMATURE_CLOSE')) throw fed.reason;
}

export function gitOutput(call: GitCall, ...args: string[]): Promise<Buffer> {
  return buffer(gitStream(call, ...args));
}

/** The lines of git's output, or with `-z` its records. */
export async function gitList(call: GitCall, ...args: string[]): Promise<string[]> {
  const records = (await gitOutput(call, ...args)).toString().split(args.includes('-z') ? '\0' : '\n');
  return records.slice(0, -1);
}

/** The exact difference between two folders of `cwd`, whatever the user has configured. */
export async function diffFolders(cwd: string, from: string, to: string): Promise<Buffer> {
  const unconfigured = {
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CEILING_DIRECTORIES: path.dirname(cwd),
  };
  const plain = ['--no-prefix', '--no-renames', '--no-ext-diff', '--no-textconv', '--no-color'];
  const args = ['-c', 'core.attributesFile=', 'diff', '--no-index', '--binary', ...plain, '--', from, to];
  const { exitCode, stdout, shortMessage } = await runProgram('git', args, {
    cwd,
    env: { ...repositoryNeutralEnv(), ...unconfigured },
    extendEnv: false,
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: 2 ** 30,
    reject: false,
  });
  // 1 means that they differ.
  if (exitCode !== 0 && exitCode !== 1)
    throw new Refusal(`A patch is made by git, which did not run. ${shortMessage ?? ''}`);
  return Buffer.from(stdout);
}
