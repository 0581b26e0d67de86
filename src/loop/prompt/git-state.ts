import { git, mayBeInRepository } from '../../exec/git.js';
import { abridged } from '../../text/abridge.js';
import type { ProjectFiles } from './project-files.js';

const MAX_FILES_NAMED = 15;
/** In a very large repository the first request does not wait for the status. */
const STATUS_WAIT_MS = 1000;

/** A line for the prompt. Undefined outside a repository. */
export async function describeBranch({ root }: ProjectFiles): Promise<string | undefined> {
  const branch = mayBeInRepository(root) ? await git(root, 'branch', '--show-current') : undefined;
  return branch === undefined ? undefined : `Git branch: ${branch || 'none (detached HEAD)'}`;
}

export async function describeUncommitted(project: ProjectFiles): Promise<string | undefined> {
  const { root, repository } = project;
  if (repository.tracked.size === 0) return undefined;
  const flags = ['--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty'];
  const tooSlow = new Promise<undefined>((resolve) => setTimeout(() => resolve(undefined), STATUS_WAIT_MS).unref());
  const status = await Promise.race([git(root, '-c', 'core.fsmonitor=', 'status', ...flags, '--', '.'), tooSlow]);
  if (status === undefined) return undefined;
  const changes = status.split('\0').flatMap((record) => {
    const file = record.slice('XY '.length + repository.prefix.length);
    const isShown = file !== '' && project.isVisible(file.replace(/\/$/, ''), file.endsWith('/'));
    return isShown ? `${record.slice(0, 2).trim()} ${file}` : [];
  });
  return `The user's uncommitted changes at the start: ${abridged(changes, MAX_FILES_NAMED).join(', ') || 'none'}`;
}
