// The workspace as it once was. Git has most of it, so only what differs from a commit is kept.
import * as l10n from '@vscode/l10n';
import { Refusal } from '../../base/errors.js';
import { FILE_TYPES, git, gitBytes } from '../../exec/git.js';
import { readVersion, statBelow } from '../files/disk.js';
import { ignoreRulesAt } from '../files/ignore-rules.js';
import { repositoryAt } from '../files/repository.js';
import { SecretPaths } from '../files/secret-paths.js';
import { listInThread } from '../thread/list-in-thread.js';
import type { Overlay } from './snapshot.js';
import type { FileVersion } from './version.js';

/** Ignored and secret files are left out. */
export interface PastState {
  commit?: string | undefined;
  files: Overlay;
}

const MAX_FILES = 2000;
const MAX_BYTES = 16 * 2 ** 20;

/** The workspace with an overlay on it. Undefined if too much of that is in no commit. */
export async function captureState(root: string, overlay: Overlay): Promise<PastState | undefined> {
  const isTracked = (await repositoryAt(root)).tracked.size > 0;
  const commit = isTracked ? await git(root, 'rev-parse', '--verify', 'HEAD') : undefined;
  const paths = await withoutIgnoredOrSecret(root, [...(await pathsDifferingFrom(root, commit)), ...overlay.keys()]);
  const sizeOf = (file: string): number => overlay.get(file)?.bytes.length ?? statBelow(root, file)?.size ?? 0;
  if (paths.length > MAX_FILES || paths.reduce((sum, file) => sum + sizeOf(file), 0) > MAX_BYTES) return undefined;

  const files = new Map<string, FileVersion | undefined>();
  for (const file of paths) files.set(file, overlay.has(file) ? overlay.get(file) : await readVersion(root, file));
  return { commit, files };
}

/** The overlay that turns today's workspace into the past state. */
export async function overlayFor(root: string, { commit, files }: PastState): Promise<Overlay> {
  const modes = commit === undefined ? new Map<string, string>() : await modesIn(root, commit);
  const paths = await withoutIgnoredOrSecret(root, await pathsDifferingFrom(root, commit));
  if (paths.length > MAX_FILES)
    throw new Refusal(l10n.t('More than {0} files have changed since the goal began.', MAX_FILES));

  const overlay = new Map(files);
  for (const file of paths.filter((candidate) => !files.has(candidate))) {
    const type = FILE_TYPES[modes.get(file) ?? ''];
    const bytes = type && (await gitBytes(root, 'cat-file', '--filters', `${commit ?? ''}:./${file}`));
    overlay.set(file, bytes && { type, bytes });
  }
  return overlay;
}

async function modesIn(root: string, commit: string): Promise<Map<string, string>> {
  const tree = await git(root, 'ls-tree', '-r', '-z', commit);
  if (tree === undefined) throw new Refusal(l10n.t('The goal began at the commit {0}, which is gone.', commit));
  return new Map(tree.split('\0').map((entry) => [entry.slice(entry.indexOf('\t') + 1), entry.slice(0, 6)]));
}

/** The paths at which the disk may differ from a commit. Without one, that is every file. */
async function pathsDifferingFrom(root: string, commit: string | undefined): Promise<string[]> {
  if (commit === undefined) {
    const { files, links } = await listInThread({ root, from: '', withIgnored: false });
    return [...files, ...links];
  }
  const [{ prefix }, committed = '', status = ''] = await Promise.all([
    repositoryAt(root),
    git(root, 'diff-tree', '-r', '-z', '--name-only', '--relative', commit, 'HEAD'),
    git(root, 'status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--', '.'),
  ]);
  const uncommitted = status.split('\0').map((entry) => entry.slice('XY '.length + prefix.length));
  return [...committed.split('\0'), ...uncommitted].filter(Boolean);
}

/** Also leaves out folders, which git lists only for nested repositories. */
async function withoutIgnoredOrSecret(root: string, paths: string[]): Promise<string[]> {
  const rules = await ignoreRulesAt(root);
  const secretPaths = new SecretPaths(root);
  const isFolder = (file: string): boolean => file.endsWith('/') || statBelow(root, file)?.isDirectory() === true;
  return [...new Set(paths)].filter((file) => !isFolder(file) && !rules.ignores(file) && !secretPaths.has(file));
}
