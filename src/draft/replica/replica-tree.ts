import fs from 'node:fs';
import path from 'node:path';
import type { Mount } from '../../exec/bind.js';
import type { LeftOut } from '../../store/events.js';
import { sha256 } from '../../store/hash.js';
import type { StandInOptions } from '../../store/stand-ins.js';
import { isAlwaysClosed } from '../closed-paths.js';
import { Survey, type ContentId } from '../content-id.js';
import { statBelow, writeVersion } from '../disk.js';
import { IgnoreRules } from '../ignore-rules.js';
import { ancestorsOf, childOf, pathWithin } from '../paths.js';
import { repositoryAt } from '../repository.js';
import type { FileVersion } from '../version.js';
import { builtPaths } from './built-paths.js';
import { GitCopy } from './git-copy.js';
import { harvest, NO_HARVEST, withPaths, type Harvest } from './harvest.js';
import { layoutOf, type Layout } from './layout.js';
import { OutwardLinks } from './links.js';
import { saveManifest, stampOf, takeManifest, type Manifest } from './manifest.js';
import { mirror } from './mirror.js';
import { Pack } from './pack.js';
import { lease, type Lease, type Purpose } from './pool.js';
import { removeTree, reset } from './reset.js';
import { Masks } from './secrets/masks.js';
import { Withholding, type GitFacts } from './secrets/withholding.js';
import { fitBudget, stillLeftOut, type SizeBudget } from './size-budget.js';
import { LinkedFolders } from './unbound/linked-folders.js';
import type { PathPair } from './unbound/path-map.js';
import { makePlainLinks } from './unbound/plain-paths.js';
import { ProgramWatch } from './unbound/programs.js';
import { relocationFor } from './unbound/relocate.js';
import { UnreviewedSources } from './unreviewed.js';
import { wantedTree, type OverlayStamps } from './wanted.js';
import { writtenReports } from './written-reports.js';

export interface ReplicaOptions {
  workspace: string;
  /** The path by which the user opened the workspace, if that leads through a link. */
  alias?: string | undefined;
  pool: string;
  purpose: Purpose;
  /** Whether commands see the replica at the workspace's own path. */
  isBound: boolean;
}

/** What a tree asks of its session. These paths start at the workspace. */
export interface TreeHost {
  overlaid(file: string): Promise<FileVersion | undefined>;
  hasRoomFor(files: string[]): Promise<boolean>;
  misplacedAmong(files: string[]): Promise<string[]>;
  stage(file: string, seen: FileVersion | undefined, written: FileVersion | undefined): Promise<void>;
  leaveOut(paths: LeftOut[]): Promise<void>;
  showProgress(done: number, total: number): Promise<void>;
}

/** What the commands after one sync get of the user's secrets. */
export interface SyncTerms {
  /** The real files of secrets, and the paths in .tillerignore. */
  realSecrets: boolean;
  /** The real logins in .npmrc and the like, which an install needs. */
  registryLogins: boolean;
  standIns: StandInOptions;
  /** Paths outside the workspace that must not be copied in, wherever a link leads. */
  hidden: string[];
}

/** What a harvest must know of the sync before it. */
interface LastSync {
  withheld: ReadonlySet<string>;
  repositories: string[];
  terms?: SyncTerms;
}

export interface Synced {
  /** The user's folders of git objects, with the places where the copy looks for them. */
  gitObjects: Mount[];
  /** What was too large to copy, and the masks over closed paths that commands would else read in place. */
  data: Mount[];
  /** The user's closed files, where a sandbox would else show them. */
  hidden: string[];
  /** The copies of what the workspace depends on outside itself. */
  linked: PathPair[];
  /** What a check's replica now holds. */
  id: ContentId | undefined;
}

const PROGRESS_INTERVAL_MS = 250;

/** The files of a replica. It lives in the file thread. Paths inside this class start at the layout's `root`. */
export class ReplicaTree {
  private readonly pack: Pack | undefined;
  private readonly gitCopies = new Map<string, GitCopy>();
  private readonly withholding: Withholding;
  private readonly masks: Masks;
  private readonly links: OutwardLinks;
  /** Only a replica that is not bound has these. */
  private readonly linked: LinkedFolders | undefined;
  private readonly programs: ProgramWatch;
  private last: LastSync = { withheld: new Set(), repositories: [] };
  private underReview = new Set<string>();
  /** Until the first sync, whatever is here was left by another session. */
  private isOurs = false;
  private lookedAt = 0;
  private stopper = new AbortController();

  static async lease(options: ReplicaOptions, host: TreeHost): Promise<ReplicaTree> {
    const repository = await repositoryAt(options.workspace);
    const held = lease(options.pool, options.purpose, options.isBound);
    const layout = layoutOf(options, repository, held.folder);
    const manifest = await takeManifest(path.join(held.folder, 'manifest.jsonl'), kindOf(layout));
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
    this.withholding = new Withholding(places.root);
    this.masks = new Masks(places.root, path.join(places.scratch, 'masks'), this.withholding);
    this.links = new OutwardLinks(places.root);
    this.linked = options.isBound ? undefined : new LinkedFolders(places.root, places.tree, options.workspace);
    this.programs = new ProgramWatch(places.tree, manifest);
  }

  layout(): Layout {
    return this.places;
  }

  /** Makes the tree the workspace plus `changes`. A work replica keeps this session's installs and builds. */
  async sync(changes: OverlayStamps, budget: SizeBudget, terms: SyncTerms): Promise<Synced> {
    const { signal } = (this.stopper = new AbortController());
    const { manifest, pack, host } = this;
    const { root, tree, prefix, paths } = this.places;
    const { standIns } = terms;
    const { purpose } = this.options;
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
    const outwardLinks = this.links.among(wanted);
    const secrecy = { ...terms, standInStamp: sha256(JSON.stringify(standIns)), outwardLinks, signal };
    const withheld = await this.withholding.apply(wanted, await this.gitFacts(rules), secrecy);
    if ([...withheld].some((file) => manifest.get(file)?.packed)) pack?.empty();
    this.last = { withheld, repositories: wanted.repositories, terms };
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
    const { linked } = this;
    if (linked) {
      makePlainLinks(tree);
      const destinations = [...outwardLinks].flatMap(([file, end]) => (withheld.has(file) ? [] : [end]));
      await linked.sync(destinations, terms.hidden, secrecy);
      this.links.redirect(wanted, outwardLinks, (real) => linked.copyOf(real));
    }
    const copy = (): Promise<string[]> =>
      mirror({
        ...{ root, tree, manifest, pack, paths, standIns, withheld, signal },
        wanted: wanted.entries,
        isIgnored: this.ignoring(rules),
        overlaid: (file) => host.overlaid(file.slice(prefix.length)),
        onProgress: this.progress(),
      });
    const copied = new Set(await (pack?.filling(copy) ?? copy()));
    const id = await survey?.conclude((file) => copied.has(file), signal);
    if (linked && purpose === 'check') await this.programs.begin();
    const uncopied = await this.uncopied(leftOut, outwardLinks, terms, signal);
    return { id, ...uncopied, linked: linked?.pairs ?? [], gitObjects: await this.syncGit(wanted.repositories) };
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
    const inWorkspace = (file: string): string => this.inWorkspace(path.join(root, file));
    const since = this.lookedAt;
    this.markTime();
    const { withheld, repositories, terms } = this.last;
    const rules = await this.rules();
    const repository = await repositoryAt(this.options.workspace);
    const result = await pack.filling(() =>
      harvest({
        ...{ root, tree, from, manifest, pack, since, withheld, keepsChanges },
        isIgnored: this.ignoring(rules),
        unreviewed: new UnreviewedSources(this.places, rules, repository, repositories),
        isClosed: (file) =>
          this.withholding.isListed(file, false) ||
          [file, ...ancestorsOf(file)].some((step) => withheld.has(step)) ||
          (terms?.realSecrets === true && isAlwaysClosed(file)),
        relocation: relocationFor(this.places.paths),
        hasRoomFor: (files) => host.hasRoomFor(files.map(inWorkspace)),
        misplacedAmong: async (files) => (await host.misplacedAmong(files.map(inWorkspace))).map((file) => prefix + file),
        stage: (file, seen, written) => host.stage(inWorkspace(file), seen, written),
      }),
    );
    const inLinked = (await this.linked?.changes(since)) ?? [];
    result.outside.push(...inLinked.map((file) => path.relative(root, file)));
    return withPaths(result, inWorkspace);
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

  /** The programs in the workspace that name its real path, and that have been run since the last sync of a draft. */
  unmappedPrograms(): string[] {
    const { root } = this.places;
    const used = this.underReview.size > 0 ? this.programs.used() : [];
    return used.map((file) => this.inWorkspace(path.join(root, file))).sort();
  }

  async release(): Promise<void> {
    const { terms, withheld } = this.last;
    // The model's replica is kept for another session only without the real values that its last command was given.
    const holdsRealValues = this.pack !== undefined && (terms?.realSecrets === true || terms?.registryLogins === true);
    for (const file of holdsRealValues ? withheld : []) {
      await writeVersion(this.places.tree, file, undefined).catch(() => removeTree(this.places.tree));
      this.manifest.delete(file);
    }
    await (holdsRealValues ? this.linked?.clear() : this.linked?.save());
    this.pack?.close();
    await removeTree(this.places.scratch);
    if (this.lease.isKept) await saveManifest(this.at('manifest.jsonl'), kindOf(this.places), this.manifest);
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

  /** What commands read of the user's files in place, and what of that they must not. */
  private async uncopied(
    leftOut: LeftOut[],
    outwardLinks: ReadonlyMap<string, string>,
    { realSecrets, standIns }: SyncTerms,
    signal: AbortSignal,
  ): Promise<Pick<Synced, 'data' | 'hidden'>> {
    const { root } = this.places;
    const { withheld } = this.last;
    const paths = leftOut.flatMap(({ kind, path: file }) => (kind === 'data' && statBelow(root, file) ? [file] : []));
    if (realSecrets) {
      const sources = paths.map((file) => path.join(root, file));
      return { data: sources.map((source) => ({ source, target: source, writable: false })), hidden: [] };
    }
    const linkedTo = [...outwardLinks].flatMap(([file, destination]) => (withheld.has(file) ? [destination] : []));
    if (!this.options.isBound) {
      const own = this.withholding.outermost(withheld).map((file) => path.join(root, file));
      return { data: [], hidden: [...own, ...linkedTo] };
    }
    const data = [
      ...(await this.masks.forLeftOut(paths, standIns, signal)),
      ...(await this.masks.forLinked([...outwardLinks.values()], standIns, signal)),
    ];
    return { data, hidden: linkedTo };
  }

  private async gitFacts(rules: IgnoreRules): Promise<GitFacts> {
    const { root, prefix } = this.places;
    const { tracked } = await repositoryAt(this.options.workspace);
    const isIgnored = (file: string, isFolder: boolean): boolean => rules.ignoresFromTop(root, file, isFolder);
    // Git is asked only what it tracks in the workspace.
    const isTracked = (file: string): boolean =>
      file.startsWith(prefix) ? tracked.has(file.slice(prefix.length)) : !isIgnored(file, false);
    return { isIgnored, isTracked };
  }

  /** The way from the workspace to a path, which may lie outside it. */
  private inWorkspace(absolute: string): string {
    return path.relative(this.options.workspace, absolute).replaceAll(path.sep, '/');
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

/** Files that were rewritten for other paths are of no use. */
function kindOf({ paths }: Layout): string {
  return JSON.stringify(paths);
}
