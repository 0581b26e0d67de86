import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../../base/absolute-paths.js';
import { sha256 } from '../../../base/hash.js';
import { getOrCreate } from '../../../base/maps.js';
import type { Mount } from '../../../exec/bind.js';
import { childOf, pathWithin } from '../../files/paths.js';
import { SecretPaths } from '../../files/secret-paths.js';
import { unlessUnreadable } from '../../files/walk.js';
import { mostOf, type HeldWork } from '../held-work.js';
import type { Layout, ReplicaOptions } from '../layout.js';
import { removeTree } from '../reset.js';
import { PathMap } from '../unbound/path-map.js';
import type { GitAccess } from './git-access.js';
import { GitCopy, type GitCopyRequest } from './git-copy.js';
import { GlobalConfig } from './global-config.js';
import { loginSettings, noPushTo, PROXY, remoteAddresses } from './safe-settings.js';

/** Paths start at the layout's `root`. */
export interface GitSyncRequest extends Pick<GitCopyRequest, 'treeIsReady' | 'onReset' | 'onProgress' | 'signal'> {
  /** The folders of the tree that hold a .git. */
  repositories: string[];
  ruleFiles: string[];
  /** Whether secret files are left out of a check's history, as they always are for the model's commands. */
  withholds?: boolean;
}

const GLOBAL = 'global';

/** Git in a replica: a copy of each repository, and what commands need to use it. */
export class ReplicaGit {
  private readonly copies = new Map<string, GitCopy>();
  private readonly globalConfig: GlobalConfig;

  constructor(
    private readonly layout: Layout,
    /** A folder that lasts as long as the replica. */
    private readonly store: string,
    private readonly options: ReplicaOptions,
  ) {
    this.globalConfig = new GlobalConfig(path.join(store, GLOBAL));
  }

  async sync(request: GitSyncRequest): Promise<GitAccess> {
    const { repositories, ruleFiles, onProgress, signal } = request;
    const { store } = this;
    const { root } = this.layout;
    const { isBound, purpose } = this.options;
    const globals = await this.globalConfig.sync();
    const secretPaths = purpose === 'work' || request.withholds ? new SecretPaths(root) : undefined;
    const read = (file: string): string | undefined =>
      unlessUnreadable(() => fs.readFileSync(path.join(root, file), 'latin1'));
    const ruleTexts = secretPaths ? ruleFiles.toSorted().map((file) => [file, read(file)]) : 'none';
    const rules = digestOf(JSON.stringify(ruleTexts));
    const present = repositories.filter((folder) => !secretPaths?.has(folder, true));
    for (const [folder, copy] of this.copies) {
      if (present.includes(folder)) continue;
      await copy.close();
      this.copies.delete(folder);
    }
    // The stored data of a repository that has become secret must not stay readable.
    const kept = new Set([GLOBAL, ...present.map(digestOf)]);
    for (const name of fs.readdirSync(store)) if (!kept.has(name)) await removeTree(path.join(store, name));
    for (const folder of present) {
      // A history names the same path once for each version.
      const answers = new Map<string, boolean>();
      await this.copyOf(folder).sync({
        rules,
        globalStamp: this.globalConfig.stamp,
        isSecretPath:
          secretPaths && ((file) => getOrCreate(answers, file, () => secretPaths.withholds(childOf(folder, file)))),
        treeIsReady: request.treeIsReady,
        onReset: request.onReset,
        onProgress,
        signal,
      });
    }

    const copies = present.map((folder) => this.copyOf(folder));
    const sources = copies.flatMap(({ source }) => source ?? []);
    const shared = [...new Set([store, ...copies.flatMap(({ borrowed }) => borrowed)])].filter(fs.existsSync);
    const isOutside = (file: string): boolean => !isWithin(root, file);
    const masks = isBound ? globals.copies.filter(({ target }) => isOutside(target)) : [];
    // The outermost repository also has the global settings that are included for it alone.
    const listed = sources[0]?.settings ?? globals.listed;
    const settings = [...globals.listed, ...sources.flatMap((source) => source.settings)].map(({ setting }) => setting);
    const addresses = sources.flatMap(remoteAddresses);
    if (!isBound && sources.length > 0) addresses.push(root);
    const included = sources.flatMap(({ settings: own, workTree }) =>
      own.flatMap(({ scope, file }) => (file && scope === 'local' ? path.resolve(workTree, file) : [])),
    );
    const needsMerged = [...globals.withSecrets, ...globals.withRoutes].some(
      (file) => !masks.some(({ target }) => target === file),
    );
    return {
      mounts: [...shared.map((source): Mount => ({ source, target: this.seenAt(source), writable: false })), ...masks],
      hidden: [
        ...sources.map(({ commonDir }) => commonDir),
        ...included.filter(isOutside),
        ...(isBound ? [] : globals.withSecrets),
      ],
      globalConfig: needsMerged ? this.seenAt(globals.merged) : undefined,
      // A clone that a command makes has none of the replica's settings.
      settings: [...globals.overrides, ...(addresses.length > 0 ? noPushTo([...new Set(addresses)]) : [])],
      proxies: [...new Map(settings.filter(([key]) => PROXY.test(key)))],
      logins: loginSettings(listed),
    };
  }

  get heldWork(): HeldWork {
    return mostOf(...[...this.copies.values()].map((copy) => copy.heldWork));
  }

  async holdsCommits(): Promise<boolean> {
    return (await Promise.all([...this.copies.values()].map((copy) => copy.holdsCommits()))).includes(true);
  }

  forgetChanges(): void {
    for (const copy of this.copies.values()) copy.forgetChanges();
  }

  /** Ends the copying of history that is under way. */
  async close(): Promise<void> {
    for (const copy of this.copies.values()) await copy.close();
  }

  private copyOf(folder: string): GitCopy {
    const { root, tree } = this.layout;
    const { isBound, purpose } = this.options;
    const create = (): GitCopy =>
      new GitCopy({
        repository: path.join(root, folder),
        copy: path.join(tree, folder),
        folder: path.join(this.store, digestOf(folder)),
        seenAt: (original) => this.seenAt(original),
        moved: isBound ? undefined : PathMap.toCopy([{ real: root, copy: tree }]),
        keepsChanges: purpose === 'work',
      });
    return getOrCreate(this.copies, folder, create);
  }

  /** The bind hides the user's folders, so those that git borrows are bound again, read-only, at a second path. */
  private seenAt(folder: string): string {
    const { root, real } = this.layout;
    const inside = this.options.isBound ? pathWithin(root, folder) : undefined;
    return inside === undefined ? folder : path.join(real, inside);
  }
}

function digestOf(text: string): string {
  return sha256(text).slice(0, 16);
}
