import path from 'node:path';
import { isByproduct } from '../byproducts.js';
import { isBuildFolder, isDependency } from '../folder-kinds.js';
import { IgnoreRules } from '../ignore-rules.js';
import { ancestorsOf, isBelow, isGitData } from '../paths.js';
import type { Repository } from '../repository.js';

/** Where a source file lies that no command can put under review. */
export type Zone = 'outside' | 'nested';

/**
 * Tells the user's sources from installs and builds among the paths that a harvest does not stage: the rest of the
 * repository, and the repositories in ignored folders. Paths start at `root`.
 */
export class UnreviewedSources {
  /** The ignored repositories, innermost first, each with its own ignore rules. */
  private readonly nested: [folder: string, rules: IgnoreRules][];
  private readonly aboveNested: Set<string>;

  constructor(
    private readonly extent: { root: string; prefix: string },
    private readonly rules: IgnoreRules,
    repository: Repository,
    repositories: string[],
  ) {
    const { root } = extent;
    this.nested = repositories
      .filter((folder) => folder !== '' && rules.ignoresFromTop(root, folder, true) && !isFetched(folder))
      .sort((a, b) => b.length - a.length)
      .map((folder) => {
        const top = path.join(root, folder);
        return [
          folder,
          new IgnoreRules(top, { ...repository, top, prefix: '', exclude: undefined, tracked: new Set() }),
        ];
      });
    this.aboveNested = new Set(this.nested.flatMap(([folder]) => [...ancestorsOf(folder), folder]));
  }

  /** Undefined for an install or a build. */
  zoneOf(file: string, isFolder: boolean): Zone | undefined {
    const { root, prefix } = this.extent;
    const zone = file.startsWith(prefix) ? 'nested' : 'outside';
    const [folder, rules] = this.nested.find(([candidate]) => isBelow(candidate, file)) ?? [];
    if (folder !== undefined) return rules?.ignores(file.slice(folder.length + 1), isFolder) ? undefined : zone;
    return zone === 'outside' && !isGitData(file) && !this.rules.ignoresFromTop(root, file, isFolder)
      ? zone
      : undefined;
  }

  /** Whether an ignored folder may hold files that the user wrote. */
  mayHoldSources(folder: string): boolean {
    if (this.aboveNested.has(folder) || this.zoneOf(folder, true)) return true;
    return !(isGitData(folder) || isDependency(folder) || isBuildFolder(folder) || isByproduct(folder));
  }
}

/** Package managers and builds clone repositories of their own. Users keep theirs in `vendor` too. */
function isFetched(folder: string): boolean {
  return isDependency(folder.replace(/(^|\/)vendor(?=\/|$)/, '')) || ancestorsOf(folder).some(isBuildFolder);
}
