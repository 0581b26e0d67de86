import path from 'node:path';
import { getOrCreate } from '../../base/maps.js';
import { ignoreRulesAt } from '../files/ignore-rules.js';
import { isGitData, parentOf } from '../files/paths.js';
import { extentOf, repositoryAt } from '../files/repository.js';
import { isAlwaysSecret, mayHoldLogins, SecretPaths, TILLERIGNORE } from '../files/secret-paths.js';
import type { Entry } from './entries.js';
import type { Selected } from './selection.js';
import { workspaceIndex } from './workspace-index.js';

/** Users ignore these folders because they are large, and not because they are secret. */
const BULK =
  /(^|\/)(node_modules|vendor|\.?venv|Pods|dist|build|out|target|coverage|\.(next|nuxt|tox|gradle|cache|yarn)|site-packages|__pycache__)$/;

/** The absolute paths of the secret files, and of the settings that may hold logins, outside installs and builds. */
export async function findSecretFiles(
  { workspace, store }: { workspace: string; store: string },
  signal: AbortSignal,
): Promise<string[]> {
  const extent = extentOf(workspace, await repositoryAt(workspace), store);
  const { root } = extent;
  const { tree, secretFiles } = workspaceIndex(extent);
  const secretPaths = new SecretPaths(root);
  const rules = await ignoreRulesAt(root);

  const ruled = new Map<string, boolean>();
  const hasRuleFile = (folder: string): boolean => {
    const entry = tree.get(folder);
    const names = entry?.kind === 'folder' ? [...entry.children.keys()] : [];
    const name = names.find((other) => other.length === TILLERIGNORE.length && other.toLowerCase() === TILLERIGNORE);
    if (name) rules.sources.add(path.join(root, folder, name));
    return name !== undefined;
  };
  const isRuled = (folder: string): boolean =>
    getOrCreate(ruled, folder, () => hasRuleFile(folder) || (folder !== '' && isRuled(parentOf(folder))));
  const isBulk = (folder: string): boolean =>
    BULK.test(folder) && (rules.ignores(folder, true) || (isRuled(parentOf(folder)) && secretPaths.has(folder, true)));
  const select = (file: string, { kind }: Entry): Selected | undefined => {
    if (kind === 'folder') return undefined;
    const isSecret = isRuled(parentOf(file)) ? secretPaths.has(file) : isAlwaysSecret(file);
    return isSecret || mayHoldLogins(file) ? { file } : undefined;
  };
  const enters = (folder: string): boolean => !isGitData(folder) && !isBulk(folder);
  const found = await secretFiles.read({ basis: rules, enters, select }, signal);
  // Only so many are read, and those near the top matter most.
  const byDepth = found.map(({ file }) => ({ file, depth: file.split('/').length })).sort((a, b) => a.depth - b.depth);
  return byDepth.map(({ file }) => path.join(root, file));
}
