import fs from 'node:fs';
import path from 'node:path';
import { isByproduct } from '../files/byproducts.js';
import { isBuildFolder, isDependency } from '../files/folder-kinds.js';
import { IgnoreRules } from '../files/ignore-rules.js';
import { ancestorsOf, isBelow, isGitData, withFolders } from '../files/paths.js';
import type { Extent, Repository } from '../files/repository.js';

/** Where a source file lies that no command can put under review. */
export type UnreviewedArea = 'outside' | 'nested';

/** These folders hold no sources, even in a repository that does not ignore them. */
const INSTALLED = /(^|\/)(node_modules|__pycache__|\.venv)(\/|$)/;
const TOOL_CLONES = /(^|\/)(\.(terraform|terragrunt-cache|pio|direnv)|Carthage|vendor\/bundle)\//;
/** Users keep their own clones in these folders too. The file beside or in each shows that a package manager fills it. */
const MANAGED_BY = new Map([
  ['deps', '../mix.exs'],
  ['vendor', 'autoload.php'],
]);

/**
 * Tells the user's sources from installs and builds among the paths that a harvest does not stage: the rest of the
 * repository, and the repositories in ignored folders. Paths start at `root`.
 */
export class UnreviewedSources {
  /** The ignored repositories, innermost first, each with its own ignore rules. */
  private readonly nested: [folder: string, rules: IgnoreRules][];
  private readonly aboveNested: Set<string>;

  constructor(
    private readonly extent: Extent,
    private readonly rules: IgnoreRules,
    repository: Repository,
    repositories: string[],
  ) {
    const { root } = extent;
    this.nested = repositories
      .filter((folder) => folder !== '' && rules.ignoresFromTop(root, folder, true) && !isFetched(root, folder))
      .sort((a, b) => b.length - a.length)
      .map((folder) => {
        const top = path.join(root, folder);
        const nested = { ...repository, top, prefix: '', exclude: undefined, tracked: new Set<string>() };
        return [folder, new IgnoreRules(top, nested)];
      });
    this.aboveNested = withFolders(this.nested.map(([folder]) => folder));
  }

  /** Undefined for an install or a build. */
  areaOf(file: string, isFolder: boolean): UnreviewedArea | undefined {
    const { root, prefix } = this.extent;
    const area = file.startsWith(prefix) ? 'nested' : 'outside';
    const [folder, rules] = this.nested.find(([candidate]) => isBelow(candidate, file)) ?? [];
    if (folder !== undefined) {
      const inner = file.slice(folder.length + 1);
      return INSTALLED.test(inner) || rules?.ignores(inner, isFolder) ? undefined : area;
    }
    if (area === 'nested' || isGitData(file)) return undefined;
    return this.rules.ignoresFromTop(root, file, isFolder) ? undefined : area;
  }

  /** Whether an ignored folder may hold files that the user wrote. */
  mayHoldSources(folder: string): boolean {
    if (this.aboveNested.has(folder) || this.areaOf(folder, true)) return true;
    return !(isGitData(folder) || isDependency(folder) || isBuildFolder(folder) || isByproduct(folder));
  }
}

/** Package managers and builds clone repositories of their own. */
function isFetched(root: string, folder: string): boolean {
  const isManaged = (above: string): boolean => {
    const sign = MANAGED_BY.get(path.posix.basename(above));
    return isBuildFolder(above) || (sign !== undefined && fs.existsSync(path.join(root, above, sign)));
  };
  const isInstalled = isDependency(folder.replace(/(^|\/)vendor(?=\/|$)/, ''));
  return isInstalled || TOOL_CLONES.test(folder) || ancestorsOf(folder).some(isManaged);
}
