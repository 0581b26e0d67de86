import { execa } from 'execa';

/** The host's environment without the variables that would point git at one particular repository. */
export function repositoryNeutralEnv(): NodeJS.ProcessEnv {
  const pinned = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY)$/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !pinned.test(name)));
}

/** Git's output, or undefined if it fails or is not installed. Tiller works without git. */
export async function git(cwd: string, ...args: string[]): Promise<string | undefined> {
  const env = { ...repositoryNeutralEnv(), GIT_OPTIONAL_LOCKS: '0' };
  const result = await execa('git', args, { cwd, env, extendEnv: false, stdin: 'ignore', reject: false });
  return result.failed ? undefined : result.stdout;
}
