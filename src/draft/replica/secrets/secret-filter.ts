import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../../base/hash.js';
import { getOrCreate } from '../../../base/maps.js';
import type { StandInOptions } from '../../../secrets/stand-ins.js';
import { isDependency } from '../../files/folder-kinds.js';
import { ancestorsOf, parentOf, pathWithin } from '../../files/paths.js';
import { stampAt } from '../../files/repository.js';
import { isAlwaysSecret, mayHoldLogins, needsStandIn, outerRuleFiles, SecretPaths } from '../../files/secret-paths.js';
import { forEachPaced } from '../../files/walk.js';
import { linkDestination } from '../sync/links.js';
import type { PlannedEntry, TreePlan } from '../sync/tree-plan.js';
import { holdsLogins, isRegistrySettings } from './stand-in.js';

/** What git says of a path that starts at the root. */
export interface GitPathStatus {
  isTracked: (file: string) => boolean;
  isIgnored: (file: string, isFolder: boolean) => boolean;
}

/** What commands get of the user's secrets. */
export interface SecretAccess {
  /** Whether commands get the real secret files, and the paths in .tillerignore. These are still never harvested. */
  realSecrets: boolean;
  /** Whether commands get the real logins in .npmrc and the like, which an install needs. */
  registryLogins: boolean;
  standIns: StandInOptions;
}

/** Decides which of the user's files a replica lacks, and which it holds as stand-ins. Paths start at `root`. */
export class SecretFilter {
  /** The paths of the last plan that are secret or may turn so without a change of their own. Each plan must include them. */
  revisited: string[] = [];
  private secretPaths: SecretPaths;
  private rulesStamp = '';
  private git: GitPathStatus = { isTracked: () => false, isIgnored: () => false };
  /** The rules are slow, and seldom change between two syncs. */
  private readonly verdicts = new Map<string, boolean>();

  constructor(private readonly root: string) {
    this.secretPaths = new SecretPaths(root);
  }

  /** Changes when the user changes a .tillerignore. */
  get stamp(): string {
    return this.rulesStamp;
  }

  /**
   * Takes the listed paths out of a tree, and puts stand-ins in place of its secret files. Returns the files of both kinds,
   * with their original entries. `outwardLinks` has the links that lead out of the root, with where they end.
   */
  async apply(
    tree: Pick<TreePlan, 'entries' | 'include' | 'ruleFiles' | 'bytes'>,
    { git, outwardLinks }: { git: GitPathStatus; outwardLinks: ReadonlyMap<string, string> },
    { realSecrets, registryLogins, standIns }: SecretAccess,
    signal: AbortSignal,
  ): Promise<Map<string, PlannedEntry>> {
    const { entries } = tree;
    this.renew([...outerRuleFiles(this.root), ...[...tree.ruleFiles].sort()], git);
    const standInStamp = sha256(JSON.stringify(standIns));
    const withheld = new Map<string, PlannedEntry>();
    const revisited: string[] = [];
    const replace = (file: string, sourceStamp: string | number, isOverlaid = false): void => {
      tree.include(file);
      const entry = entries.get(file);
      if (!entry) return;
      revisited.push(file);
      if (!withheld.has(file)) withheld.set(file, entry);
      const isReal = realSecrets || (registryLogins && isRegistrySettings(file));
      const stamp = `${sourceStamp} ${isReal ? 'real' : standInStamp}`;
      entries.set(file, { from: 'secret', stamp, isOverlaid, isReal });
    };
    const replaceLink = (file: string, destination: string): void => {
      const stats = fs.statSync(destination, { throwIfNoEntry: false });
      if (stats?.isFile()) replace(file, `${stats.ctimeMs} ${stats.size} ${destination}`);
    };
    const namedLinks: string[] = [];
    const decide = ([file, entry]: [string, PlannedEntry]): void => {
      const isListed = this.isListed(file, entry.from === 'folder');
      if (!isListed && (entry.from === 'folder' || !(isAlwaysSecret(file) || mayHoldLogins(file)))) return;
      revisited.push(file);
      if (isListed) {
        if (entry.from !== 'folder') withheld.set(file, entry);
        if (realSecrets) return;
        entries.delete(file);
        if (entry.from === 'disk') tree.bytes -= entry.size;
      } else if (!(this.isSecret(file) || holdsLogins(this.root, file))) return;
      else if (entry.from === 'disk' && entry.kind === 'link') namedLinks.push(file);
      else if (entry.from === 'disk') replace(file, entry.stamp);
      // A file that the user does not have was made by a command, and holds none of the user's secrets.
      else if (fs.existsSync(path.join(this.root, file))) replace(file, entry.stamp, true);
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
    this.revisited = revisited;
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
      return this.secretPaths.lists(file, isFolder, isInstalled ? 'ofPackages' : 'all');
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

  private renew(ruleFiles: string[], git: GitPathStatus): void {
    this.git = git;
    const stamp = ruleFiles.map((file) => `${file} ${stampAt(path.join(this.root, file))}`).join('\0');
    if (stamp === this.rulesStamp) return;
    this.rulesStamp = stamp;
    this.secretPaths = new SecretPaths(this.root);
    this.verdicts.clear();
  }
}
