import { IgnoreRules } from './ignore-rules.js';
import { isGitData } from './paths.js';
import { repositoryAt } from './repository.js';
import { walk } from './walk.js';

export interface Listing {
  root: string;
  from: string;
  withIgnored: boolean;
}

/** The files and links below a folder. */
export async function listFiles(
  { root, from, withIgnored }: Listing,
  signal: AbortSignal,
): Promise<{ files: string[]; links: string[] }> {
  const rules = withIgnored ? undefined : new IgnoreRules(root, await repositoryAt(root));
  const [files, links]: [string[], string[]] = [[], []];
  await walk(root, {
    from,
    signal,
    skip: (file, isFolder) => rules?.ignores(file, isFolder) ?? isGitData(file),
    visit: (file, stats) => {
      if (!stats.isDirectory()) (stats.isFile() ? files : links).push(file);
    },
  });
  return { files, links };
}
