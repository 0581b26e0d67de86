import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { Refusal } from '../../base/errors.js';
import { repositoryNeutralEnv } from '../../exec/git.js';
import { programPath } from '../../exec/program-path.js';
import { describeEnd, hasSucceeded, UNATTENDED } from '../../exec/run-process.js';
import { runInShell } from '../../exec/shell.js';
import { Secrets } from '../../guard/secrets.js';
import { Home } from '../../store/home.js';

/** A repository could not be fetched or prepared. That says nothing of the agent. */
export class SetUpError extends Refusal {
  override name = 'SetUpError';
}

const SET_UP_TIMEOUT_MS = 30 * 60_000;
const MAX_OUTPUT_CHARACTERS = 2000;
const GIT_SETTINGS = ['core.autocrlf=false', 'commit.gpgSign=false', 'user.name=Tiller', 'user.email=tiller@localhost'];

/** One commit in a temporary folder. It has no history and no remote, so nothing that came later can be seen from it. */
export class Clone {
  constructor(
    readonly cwd: string,
    private readonly signal: AbortSignal,
  ) {}

  /** Throws with what git has said. */
  async git(args: string[], input?: string | Uint8Array): Promise<string> {
    const env = { ...repositoryNeutralEnv(), ...UNATTENDED, GIT_LITERAL_PATHSPECS: '1' };
    const settings = GIT_SETTINGS.flatMap((setting) => ['-c', setting]);
    const { failed, stdout, stderr, shortMessage } = await execa(programPath('git'), [...settings, ...args], {
      cwd: this.cwd,
      env,
      extendEnv: false,
      input: input ?? '',
      timeout: SET_UP_TIMEOUT_MS,
      cancelSignal: this.signal,
      reject: false,
    });
    this.signal.throwIfAborted();
    if (failed) throw new SetUpError(`git ${args[0] ?? ''} failed: ${stderr.trim() || (shortMessage ?? '')}`);
    return stdout;
  }

  /** Runs the user's own command, with the network and no sandbox. What it writes joins the starting state. */
  async setUp(command: string): Promise<void> {
    const { cwd, signal } = this;
    const place = { cwd, env: new Secrets().environment() };
    const limits = { timeoutMs: SET_UP_TIMEOUT_MS, signal };
    const { end, output } = await runInShell(command, place, limits);
    signal.throwIfAborted();
    const made = (await this.git(['ls-files', '-z', '--others', '--exclude-standard', '--directory'])).split('\0');
    this.ignore(made.filter(Boolean).map((file) => `/${file.replace(/[\\*?[ ]/g, '\\$&')}`));
    if (await this.git(['status', '--porcelain', '--untracked-files=no']))
      await this.git(['commit', '--all', '--no-verify', '--message', 'Set up']);
    if (!hasSucceeded(end))
      throw new SetUpError(
        `The set-up ended with ${describeEnd(end)}:\n${output.slice(-MAX_OUTPUT_CHARACTERS).trim()}`,
      );
  }

  /** The same patch in a form that JSON can hold: git's binary one, if a file is not UTF-8. */
  async patchAsText(patch: Buffer): Promise<string> {
    if (isUtf8(patch)) return patch.toString();
    const attributes = path.join(this.cwd, '.git/info/attributes');
    await this.git(['apply', '--cached', '--whitespace=nowarn'], patch);
    fs.writeFileSync(attributes, '* -diff\n');
    const text = await this.git(['diff', '--cached', '--binary']);
    fs.rmSync(attributes);
    await this.git(['reset', '--quiet']);
    return `${text}\n`;
  }

  ignore(patterns: string[]): void {
    fs.mkdirSync(path.join(this.cwd, '.git/info'), { recursive: true });
    fs.appendFileSync(path.join(this.cwd, '.git/info/exclude'), `\n${patterns.join('\n')}\n`);
  }
}

/** Afterwards the folder and its replicas are gone. The logs of its sessions stay. */
export async function withClone<T>(
  { url, commit }: { url: string; commit: string },
  signal: AbortSignal,
  work: (clone: Clone) => Promise<T>,
): Promise<T> {
  const clone = new Clone(fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-job-'))), signal);
  const { replicas } = new Home(clone.cwd);
  try {
    await clone.git(['init', '--quiet']);
    await clone.git(['fetch', '--quiet', '--depth=1', '--no-tags', '--end-of-options', url, commit]);
    await clone.git(['checkout', '--quiet', '--detach', 'FETCH_HEAD']);
    fs.rmSync(path.join(clone.cwd, '.git/FETCH_HEAD'));
    return await work(clone);
  } finally {
    for (const folder of [clone.cwd, replicas])
      await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
