// Tries the programs that Tiller itself runs.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { messageOf } from '../../base/errors.js';
import { inTemporaryFolder } from '../../draft/files/disk.js';
import { git, mayBeInRepository, repositoryNeutralEnv } from '../../exec/git.js';
import { ripgrep } from '../../exec/ripgrep.js';
import { describeEnd, hasSucceeded } from '../../exec/run-process.js';
import { runProgram } from '../../exec/run-program.js';
import { runInShell } from '../../exec/shell.js';
import { platform } from '../../platform/platform.js';
import type { Outcome } from './diagnosis.js';

const WORD = 'tiller-is-here';
const TIME_LIMIT_MS = 20_000;

export async function tryShell(signal: AbortSignal): Promise<Outcome> {
  const shell = platform.shell();
  const better = platform.isPosix ? l10n.t('Install bash.') : l10n.t('Install Git for Windows, which brings Git Bash.');
  const place = { cwd: os.tmpdir(), env: process.env };
  const problem = await runInShell(shell.print(WORD), place, { signal, timeoutMs: TIME_LIMIT_MS }).then(
    ({ end, output }) =>
      hasSucceeded(end) && output.includes(WORD) ? undefined : `${describeEnd(end)}. ${output.trim()}`,
    messageOf,
  );
  if (problem !== undefined)
    return { status: 'failed', detail: l10n.t('{0} does not run a command: {1}', shell.name, problem), remedy: better };
  if (shell.syntax === 'bash') return { status: 'ok', detail: shell.name };
  return { status: 'warning', detail: l10n.t('{0} works, but models write bash best.', shell.name), remedy: better };
}

export async function tryGit(cwd: string): Promise<Outcome> {
  const version = await git(os.tmpdir(), '--version');
  const isRepository = mayBeInRepository(cwd);
  if (version === undefined) {
    return {
      status: isRepository ? 'failed' : 'warning',
      detail: l10n.t('git does not run. Commands, commits and patches need it.'),
      remedy:
        platform.name === 'macOS'
          ? l10n.t('Run "xcode-select --install".')
          : l10n.t('Install git, and put it on the PATH.'),
    };
  }
  if (!isRepository) return { status: 'ok', detail: l10n.t('{0}. The folder is not in a repository.', version) };
  const options = { cwd, env: repositoryNeutralEnv(), extendEnv: false, reject: false };
  const { failed, stderr } = await runProgram('git', ['rev-parse', '--git-dir'], options);
  if (!failed) return { status: 'ok', detail: version };
  return { status: 'failed', detail: stderr, remedy: l10n.t('Make "git status" work in this folder.') };
}

export function trySearch(signal: AbortSignal): Promise<Outcome> {
  const failure = (detail: string): Outcome => ({
    status: 'failed',
    detail,
    remedy: l10n.t(
      'Install Tiller again, for {0} on {1}. Check that no virus scanner blocks its ripgrep.',
      platform.name,
      process.arch,
    ),
  });
  return inTemporaryFolder('tiller-doctor-', async (cwd): Promise<Outcome> => {
    fs.writeFileSync(path.join(cwd, 'file'), WORD);
    const matches = await ripgrep({ pattern: WORD }, ['file'], { cwd, limit: 1, signal });
    return matches.length === 1 ? { status: 'ok', detail: 'ripgrep' } : failure(l10n.t('ripgrep misses a match.'));
  }).catch((error: unknown) => failure(messageOf(error)));
}
