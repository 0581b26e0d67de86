import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../../base/hash.js';
import { getOrCreate } from '../../../base/maps.js';
import type { StandInOptions } from '../../../secrets/stand-ins.js';
import { isDependency } from '../../files/folder-kinds.js';
import { ancestorsOf, parentOf, pathWithin } from '../../files/paths.js';
import { stampAt } from '../../files/repository.js';
import { SecretPaths, needsStandIn, outerRuleFiles } from '../../files/secret-paths.js';
import { forEachPaced } from '../../files/walk.js';
import { linkDestination } from '../links.js';
import type { Wanted, WantedTree } from '../wanted.js';
import { holdsLogins, isRegistrySettings } from './stand-in.js';

/** What git says of a path that starts at the root. */
export interface GitFacts {
  isTracked: (file: string) => boolean;
  isIgnored: (file: string, isFolder: boolean) => boolean;
}

/** What commands get of the user's secrets. */
export interface SecretTerms {
  /** The real files of secrets, and the paths in .tillerignore. They are never harvested all the same. */
  realSecrets: boolean;
  /** The real logins in .npmrc and the like, which an install needs. */
  registryLogins: boolean;
  standIns: StandInOptions;
}

/** Decides which of the user's files a replica lacks, and which it holds as stand-ins. Paths start at `root`. */
export class Withholding {
  private closed: SecretPaths;
  private rulesStamp = '';
  private git: GitFacts = { isTracked: () => false, isIgnored: () => false };
  /** The rules are slow, and seldom change between two syncs. */
  private readonly verdicts = new Map<string, boolean>();

  constructor(private readonly root: string) {
    this.closed = new SecretPaths(root);
  }

  /** Changes when the user changes a .tillerignore. */
  get stamp(): string {
    return this.rulesStamp;
  }

  /**
   * Takes the listed paths out of a tree, and puts stand-ins in place of its secret files. Returns the files of both kinds,
   * with what was wanted there. `outwardLinks` has the links that lead out of the root, with where they end.
   */
  async apply(
    tree: WantedTree,
    { git, outwardLinks }: { git: GitFacts; outwardLinks: ReadonlyMap<string, string> },
    { realSecrets, registryLogins, standIns }: SecretTerms,
    signal: AbortSignal,
  ): Promise<Map<string, Wanted>> {
    const { entries } = tree;
    this.renew([...outerRuleFiles(this.root), ...tree.ruleFiles], git);
    const standInStamp = sha256(JSON.stringify(standIns));
    const withheld = new Map<string, Wanted>();
    const replace = (file: string, sourceStamp: string | number, isOverlaid = false): void => {
      const want = entries.get(file);
      if (!want) return;
      if (!withheld.has(file)) withheld.set(file, want);
      const isReal = realSecrets || (registryLogins && isRegistrySettings(file));
      const stamp = `${sourceStamp} ${isReal ? 'real' : standInStamp}`;
      entries.set(file, { from: 'secret', stamp, isOverlaid, isReal });
    };
    const replaceLink = (file: string, destination: string): void => {
      const stats = fs.statSync(destination, { throwIfNoEntry: false });
      if (stats?.isFile()) replace(file, `${stats.ctimeMs} ${stats.size} ${destination}`);
    };
    const namedLinks: string[] = [];
    const decide = ([file, want]: [string, Wanted]): void => {
      if (this.isListed(file, want.from === 'folder')) {
        if (want.from !== 'folder') withheld.set(file, want);
        if (realSecrets) return;
        entries.delete(file);
        if (want.from === 'disk') tree.bytes -= want.size;
      } else if (want.from === 'folder' || !(this.isSecret(file) || holdsLogins(this.root, file))) return;
      else if (want.from === 'disk' && want.isLink) namedLinks.push(file);
      else if (want.from === 'disk') replace(file, want.stamp);
      // A file that the user does not have was made by a command, and holds none of the user's secrets.
      else if (fs.existsSync(path.join(this.root, file))) replace(file, want.stamp, true);
    };
    await forEachPaced(entries, decide, signal);

    for (const file of namedLinks) {
      const destination = linkDestination(this.root, file);
      const inside = destination === undefined ? undefined : pathWithin(this.root, destination);
      if (destination === undefined || (inside !== undefined && withheld.has(inside))) continue;
      replaceLink(file, destination);
      if (inside !== undefined && git.isIgnored(inside, false)) replaceLink(inside, destination);
    }
    for (const [file, destination] of outwardLinks) if (this.isSecret(destination)) replaceLink(file, destination);
    return withheld;
  }

  /**
   * Whether a .tillerignore keeps a path from commands. No command runs without the installed dependencies, which users
   * list because they are large, so there only a rule that names a package counts.
   */
  isListed(file: string, isFolder: boolean): boolean {
    if (this.rulesStamp === '' || file === '') return false;
    return getOrCreate(this.verdicts, isFolder ? `${file}/` : file, () => {
      const isInstalled = isDependency(file) && this.git.isIgnored(isFolder ? file : parentOf(file), true);
      return this.closed.lists(file, isFolder, isInstalled ? 'ofPackages' : 'all');
    });
  }

  /** The fewest paths that cover these withheld files. */
  outermost(files: Iterable<string>): string[] {
    const covering = (file: string): string => ancestorsOf(file).find((folder) => this.isListed(folder, true)) ?? file;
    return [...new Set([...files].map(covering))];
  }

  isSecret(file: string): boolean {
    return needsStandIn(file, this.git.isTracked);
  }

  private renew(ruleFiles: string[], git: GitFacts): void {
    this.git = git;
    const stamp = ruleFiles.map((file) => `${file} ${stampAt(path.join(this.root, file))}`).join('\0');
    if (stamp === this.rulesStamp) return;
    this.rulesStamp = stamp;
    this.closed = new SecretPaths(this.root);
    this.verdicts.clear();
  }
}
