import fs from 'node:fs';
import path from 'node:path';
import type { Mount } from '../../exec/bind.js';
import type { LeftOut } from '../../store/events.js';
import { Survey, type ContentId } from '../content-id.js';
import { statBelow } from '../disk.js';
import { IgnoreRules } from '../ignore-rules.js';
import { ancestorsOf, childOf, pathWithin } from '../paths.js';
import { extentOf, repositoryAt, type Repository } from '../repository.js';
import type { FileVersion } from '../version.js';
import { builtPaths } from './built-paths.js';
import { GitCopy } from './git-copy.js';
import { harvest, NO_HARVEST, type Harvest } from './harvest.js';
import { saveManifest, stampOf, takeManifest, type Manifest } from './manifest.js';
import { mirror } from './mirror.js';
import { Pack } from './pack.js';
import { lease, type Lease, type Purpose } from './pool.js';
import { removeTree, reset } from './reset.js';
import { fitBudget, stillLeftOut, type SizeBudget } from './size-budget.js';
import { wantedTree, type OverlayStamps } from './wanted.js';
import { writtenReports } from './written-reports.js';

export interface ReplicaOptions {
  workspace: string;
  pool: string;
  purpose: Purpose;
  /** Whether commands see the replica at the workspace's own path. */
  isBound: boolean;
}

/** What a tree asks of its session. These paths start at the workspace. */
export interface TreeHost {
  overlaid(file: string): Promise<FileVersion | undefined>;
  hasRoomFor(files: string[]): Promise<boolean>;
  stage(file: string, seen: FileVersion | undefined, written: FileVersion | undefined): Promise<void>;
  leaveOut(paths: LeftOut[]): Promise<void>;
  showProgress(done: number, total: number): Promise<void>;
}

/** Where the workspace is a subfolder, the copy is of the whole repository, since its builds reach upward. */
export interface Layout {
  /** The folder that is copied. */
  root: string;
  /** Its copy. */
  tree: string;
  /** Leads from either to the workspace. */
  prefix: string;
  /** Where commands can read the user's own `root` while the copy hides it. */
  real: string;
  /** For what sandboxed commands write outside the copy. It is empty at the start of a lease. */
  scratch: string;
}

export interface Synced {
  /** The user's folders of git objects, with the places where the copy looks for them. */
  gitObjects: Mount[];
  leftOut: LeftOut[];
  /** What a check's replica now holds. */
  id: ContentId | undefined;
}

const PROGRESS_INTERVAL_MS = 250;

/** The files of a replica. It lives in the file thread. Paths inside this class start at the layout's `root`. */
export class ReplicaTree {
  private readonly pack: Pack | undefined;
  private readonly gitCopies = new Map<string, GitCopy>();
  private underReview = new Set<string>();
  /** Until the first sync, whatever is here was left by another session. */
  private isOurs = false;
  private lookedAt = 0;
  private stopper = new AbortController();

  static async lease(options: ReplicaOptions, host: TreeHost): Promise<ReplicaTree> {
    const repository = await repositoryAt(options.workspace);
    const held = lease(options.pool, options.purpose, options.isBound);
    const manifest = await takeManifest(path.join(held.folder, 'manifest.jsonl'));
    const layout = layoutOf(options, repository, held.folder);
    await removeTree(layout.scratch);
    return new ReplicaTree(options, host, held, manifest, layout);
  }

  private constructor(
    private readonly options: ReplicaOptions,
    private readonly host: TreeHost,
    private readonly lease: Lease,
    private readonly manifest: Manifest,
    private readonly places: Layout,
  ) {
    for (const folder of [places.tree, places.real]) fs.mkdirSync(folder, { recursive: true });
    this.pack = options.purpose === 'work' ? new Pack(this.at('pack'), manifest) : undefined;
  }

  layout(): Layout {
    return this.places;
  }

  /** Makes the tree the workspace plus `changes`. A work replica keeps this session's installs and builds. */
  async sync(changes: OverlayStamps, budget: SizeBudget): Promise<Synced> {
    const { signal } = (this.stopper = new AbortController());
    const { manifest, pack, host } = this;
    const { root, tree, prefix } = this.places;
    const { purpose, isBound } = this.options;
    const overlay = new Map([...changes].map(([file, stamp]) => [prefix + file, stamp]));
    this.underReview = new Set([...overlay.keys()].flatMap((file) => [file, ...ancestorsOf(file)]));
    const rules = await this.rules();
    const mayBeLeftOut = (file: string, isFolder: boolean): boolean => rules.ignoresFromTop(root, file, isFolder);
    const leftOut = stillLeftOut(root, budget, mayBeLeftOut);

    const survey = purpose === 'check' ? new Survey(this.places, overlay, rules) : undefined;
    const wanted = await wantedTree(root, {
      overlay,
      leftOut: new Set(leftOut.map((entry) => entry.path)),
      onMeet: survey && ((file, stats) => survey.meet(file, stats)),
      signal,
    });
    const dropped = await fitBudget(wanted, budget, mayBeLeftOut);
    leftOut.push(...dropped);
    if (dropped.length > 0) await host.leaveOut(dropped);
    if (!fs.lstatSync(tree, { throwIfNoEntry: false })?.isDirectory()) this.startAfresh();
    if (purpose === 'check' || !this.isOurs) {
      const builds = leftOut.filter(({ kind }) => kind === 'build' && purpose === 'check');
      const gits = wanted.repositories.map((folder) => childOf(folder, '.git'));
      const spared = new Set([...builds.map((entry) => entry.path), ...gits]);
      await reset({ tree, manifest, spares: (file) => spared.has(file), signal });
      this.isOurs = true;
      this.markTime();
    }
    const copy = (): Promise<string[]> =>
      mirror({
        ...{ root, tree, manifest, pack, isBound, signal },
        wanted: wanted.entries,
        isIgnored: this.ignoring(rules),
        overlaid: (file) => host.overlaid(file.slice(prefix.length)),
        onProgress: this.progress(),
      });
    const copied = new Set(await (pack?.filling(copy) ?? copy()));
    const id = await survey?.conclude((file) => copied.has(file), signal);
    return { id, leftOut, gitObjects: await this.syncGit(wanted.repositories) };
  }

  /** Ends the sync that is under way. */
  stop(): void {
    this.stopper.abort();
  }

  async harvest(keepsChanges: boolean): Promise<Harvest> {
    const { manifest, pack, host } = this;
    const { root, tree, prefix } = this.places;
    const from = prefix.slice(0, -1);
    // A command that removed the whole copy has not asked for every file to be deleted.
    if (!pack || !statBelow(tree, from)?.isDirectory()) {
      this.isOurs = false;
      return NO_HARVEST;
    }
    const inWorkspace = (file: string): string => file.slice(prefix.length);
    const since = this.lookedAt;
    this.markTime();
    const isIgnored = this.ignoring(await this.rules());
    const { staged, tooLarge, discarded, misnamed, ignored } = await pack.filling(() =>
      harvest({
        ...{ root, tree, from, manifest, pack, since, isIgnored, keepsChanges },
        hasRoomFor: (files) => host.hasRoomFor(files.map(inWorkspace)),
        stage: (file, seen, written) => host.stage(inWorkspace(file), seen, written),
      }),
    );
    return {
      staged: staged.map(inWorkspace).sort(),
      tooLarge: tooLarge.map(inWorkspace).sort(),
      discarded: discarded.map(inWorkspace).sort(),
      misnamed: misnamed.map(inWorkspace).sort(),
      ignored: ignored.map(inWorkspace).sort(),
    };
  }

  /** Whether a command of this session made, changed or removed what is at this path of the workspace. */
  differsAt(file: string): boolean {
    const { tree, prefix } = this.places;
    const stats = statBelow(tree, prefix + file);
    return this.isOurs && (stats && stampOf(stats)) !== this.manifest.get(prefix + file)?.copy;
  }

  /** The ignored files and folders of the workspace that commands of this session have written. */
  async built(): Promise<string[]> {
    const { tree, prefix } = this.places;
    const rules = await this.rules();
    return builtPaths(
      path.join(tree, prefix),
      (file, isFolder) => !this.underReview.has(prefix + file) && rules.ignores(file, isFolder),
      (file) => this.differsAt(file),
    );
  }

  writtenReports(): Promise<string[]> {
    return writtenReports(this.places.tree, this.manifest, this.lookedAt);
  }

  async release(): Promise<void> {
    this.pack?.close();
    await removeTree(this.places.scratch);
    if (this.lease.isKept) await saveManifest(this.at('manifest.jsonl'), this.manifest);
    await this.lease.release();
  }

  /** By the file system's own clock, which is coarser than the host's. */
  private markTime(): void {
    // Truncating a file, unlike this, can make the file system wait for its disk.
    if (!fs.existsSync(this.at('clock'))) fs.writeFileSync(this.at('clock'), '');
    fs.utimesSync(this.at('clock'), 0, 0);
    this.lookedAt = fs.statSync(this.at('clock')).ctimeMs;
  }

  private startAfresh(): void {
    fs.rmSync(this.places.tree, { force: true });
    fs.mkdirSync(this.places.tree, { recursive: true });
    this.isOurs = false;
  }

  /** A sync that is over in a moment shows nothing. */
  private progress(): (done: number, total: number) => Promise<void> | undefined {
    let [shownAt, wasShown] = [performance.now(), false];
    return (done, total) => {
      if (performance.now() - shownAt < PROGRESS_INTERVAL_MS && !(wasShown && done === total)) return undefined;
      [shownAt, wasShown] = [performance.now(), true];
      return this.host.showProgress(done, total);
    };
  }

  private async syncGit(repositories: string[]): Promise<Mount[]> {
    const { gitCopies } = this;
    const { root, tree, real } = this.places;
    // The bind hides the user's objects, so they are bound again, read-only, at a second path.
    const seenAt = (folder: string): string => {
      const inside = this.options.isBound ? pathWithin(root, folder) : undefined;
      return inside === undefined ? folder : path.join(real, inside);
    };
    for (const folder of repositories.filter((candidate) => statBelow(tree, candidate)?.isDirectory())) {
      const copy =
        gitCopies.get(folder) ?? new GitCopy(path.join(root, folder), path.join(tree, folder, '.git'), seenAt);
      gitCopies.set(folder, copy);
      await copy.sync();
    }
    const objects = [...gitCopies.values()].flatMap((copy) => copy.borrowedObjects ?? []).filter(fs.existsSync);
    return objects.map((source) => ({ source, target: seenAt(source), writable: false }));
  }

  private async rules(): Promise<IgnoreRules> {
    return new IgnoreRules(this.options.workspace, await repositoryAt(this.options.workspace));
  }

  /** A file that is under review stays so, whatever the rules say. Nothing outside the workspace can be. */
  private ignoring(rules: IgnoreRules): (file: string, isFolder: boolean) => boolean {
    const { underReview } = this;
    const { prefix } = this.places;
    return (file, isFolder) =>
      !underReview.has(file) && (!file.startsWith(prefix) || rules.ignores(file.slice(prefix.length), isFolder));
  }

  private at(name: string): string {
    return path.join(this.lease.folder, name);
  }
}

function layoutOf({ workspace, pool }: ReplicaOptions, repository: Repository, folder: string): Layout {
  const { root, prefix } = extentOf(workspace, repository, pool);
  const [real, scratch] = [path.join(folder, 'real'), path.join(folder, 'scratch')];
  return { root, prefix, tree: path.join(folder, 'tree', path.basename(root)), real, scratch };
}
