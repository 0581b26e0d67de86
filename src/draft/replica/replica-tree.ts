import fs from 'node:fs';
import path from 'node:path';
import { getOrCreate } from '../../base/maps.js';
import { statBelow } from '../files/disk.js';
import { ignoreRulesAt } from '../files/ignore-rules.js';
import { childOf, withFolders } from '../files/paths.js';
import { CommandChanges } from './command-changes.js';
import type { GitAccess } from './git/git-access.js';
import { ReplicaGit } from './git/replica-git.js';
import { harvest, NO_HARVEST, withPaths, type Harvest, type HarvestContext } from './harvest.js';
import { heldIn, mostOf, type HeldWork } from './held-work.js';
import { withLinked, type Layout, type ReplicaOptions } from './layout.js';
import { ReplicaFolder } from './replica-folder.js';
import { KeptBuilds } from './secrets/kept-builds.js';
import { ReplicaSecrets, type UncopiedPaths } from './secrets/replica-secrets.js';
import { canCloneBetween } from './sync/can-clone.js';
import { ChangedFiles } from './sync/changed-files.js';
import { mirror, type MirrorOptions } from './sync/mirror.js';
import { onlyAfter, throttled, type OnProgress } from './sync/progress.js';
import type { SizeBudget } from './sync/size-budget.js';
import { SyncPlanner } from './sync/sync-planner.js';
import type { OverlayStamps } from './sync/tree-plan.js';
import { TreeClock } from './tree-clock.js';
import type { SyncOptions, SyncResult, TreeHost } from './tree-messages.js';
import { DeclaredPackages } from './unbound/declared-packages.js';
import { LinkedFolders } from './unbound/linked-folders.js';
import { makePlainLink } from './unbound/plain-link.js';
import { ProgramWatch } from './unbound/programs.js';
import { relocationFor } from './unbound/relocate.js';

/** What harvests and swaps must know of the sync before them. */
interface LastSync {
  repositories: string[];
  ruleFiles: string[];
  leftOutData: string[];
  /** Where the links end that lead out of the root, and the packages out there that manifests name. */
  linkedTo: string[];
}

/** On disk, a file or a folder takes about this much more than its size, since it fills whole blocks. */
const SLACK_BYTES = 2500;

/** The files of a replica. It lives in the file thread. Paths inside this class start at the layout's `root`. */
export class ReplicaTree {
  private readonly places: Layout;
  private readonly git: ReplicaGit;
  private readonly secrets: ReplicaSecrets;
  private readonly builds: KeptBuilds;
  private readonly planner: SyncPlanner;
  private readonly changes: CommandChanges;
  /** Undefined for a bound replica. */
  private readonly linked: LinkedFolders | undefined;
  private readonly declared: DeclaredPackages;
  private readonly programs: ProgramWatch;
  private readonly clock: TreeClock;
  private last: LastSync = { repositories: [], ruleFiles: [], leftOutData: [], linkedTo: [] };
  private readonly touched = new Map<string, Set<string>>();
  private readonly changedBySyncs: ChangedFiles;
  private readonly canClone: boolean;
  private stopper = new AbortController();
  private readonly overlaid: TreeHost['overlaid'] = (file) => this.host.overlaid(file.slice(this.places.prefix.length));

  static async lease(options: ReplicaOptions, host: TreeHost): Promise<ReplicaTree> {
    return new ReplicaTree(options, host, await ReplicaFolder.open(options));
  }

  private constructor(
    private readonly options: ReplicaOptions,
    private readonly host: TreeHost,
    private readonly folder: ReplicaFolder,
  ) {
    const { layout: places, manifest } = folder;
    this.places = places;
    this.git = new ReplicaGit(places, folder.at('git'), options);
    this.secrets = new ReplicaSecrets(places, manifest);
    this.builds = new KeptBuilds(places.tree, path.join(places.scratch, 'builds'));
    this.planner = new SyncPlanner(places, manifest, this.secrets);
    this.changes = new CommandChanges(options, places, manifest);
    this.linked = options.isBound ? undefined : new LinkedFolders(places.root, places.tree, places.paths);
    this.declared = new DeclaredPackages(places.root, this.overlaid);
    this.programs = new ProgramWatch(places.tree, manifest);
    this.changedBySyncs = new ChangedFiles(manifest, folder.pack);
    this.canClone = canCloneBetween(places.root, places.folder);
    this.clock = new TreeClock(folder.at('clock'));
  }

  layout(): Layout {
    return this.places;
  }

  /**
   * Makes the tree the workspace plus `stamps`. A work replica keeps this session's installs and builds. Returns undefined,
   * with the tree as it was, if a thorough harvest must come first.
   */
  async sync(stamps: OverlayStamps, budget: SizeBudget, syncOptions: SyncOptions): Promise<SyncResult | undefined> {
    const { signal } = (this.stopper = new AbortController());
    const { host, secrets, changes, linked } = this;
    const { manifest, pack } = this.folder;
    const { root, tree, prefix } = this.places;
    const { purpose } = this.options;
    const overlay = new Map([...stamps].map(([file, stamp]) => [prefix + file, stamp]));
    const underReview = withFolders([...overlay.keys()]);
    const rules = await ignoreRulesAt(this.options.workspace);
    if (!fs.lstatSync(tree, { throwIfNoEntry: false })?.isDirectory()) await this.startAfresh();
    const leftByCheck = await changes.beforePlan(signal);

    const { plan, outwardLinks, leftOut, dropped, scan, markDone } = await this.planner.plan({
      overlay,
      rules,
      budget,
      access: syncOptions,
      revisited: this.declared.revisited,
      wantsContentId: purpose === 'check',
      signal,
    });
    const { withheld } = secrets;
    if (dropped.length > 0) await host.leaveOut(dropped);
    if (syncOptions.mayHoldUnseen && changes.finder?.hasWatched && changes.wouldUndoUnseen(plan)) return undefined;
    if (secrets.areInPack) pack?.empty();
    const builds = leftOut.filter(({ kind }) => kind === 'build' && purpose === 'check').map((entry) => entry.path);
    const spared = new Set([...builds, ...[...plan.repositories].map((folder) => childOf(folder, '.git'))]);
    if (await changes.afterPlan(leftByCheck, spared, signal)) {
      if (purpose === 'check') await this.builds.use(syncOptions.realSecrets, builds);
      this.clock.mark();
    }
    const ruleFiles = [...plan.ruleFiles];
    const repositories = [...plan.repositories]
      .filter((at) => at === '' || plan.entries.get(at)?.from === 'folder')
      .sort();
    const leftOutData = leftOut.flatMap(({ kind, path: file }) =>
      kind === 'data' && statBelow(root, file) ? [file] : [],
    );
    const linkedTo = [...outwardLinks].flatMap(([file, end]) => (withheld.has(file) ? [] : [end]));
    if (linked) linkedTo.push(...(await this.declared.among(plan.entries)));
    this.last = { repositories, ruleFiles, leftOutData, linkedTo };
    changes.repositories = repositories;
    if (linked) {
      makePlainLink(tree);
      await linked.sync(linkedTo, syncOptions.hidden, syncOptions, signal);
      this.planner.links.redirect(plan, outwardLinks, (real) => linked.copyOf(real));
    }
    const isIgnored = changes.ignoring(rules, underReview);
    // Git's copy is mostly made by other processes, so it runs beside the tree's copy. Both end before an error is thrown.
    const copying = this.changedBySyncs.during(() =>
      mirror({
        context: this.copyContext(syncOptions),
        manifest,
        plan,
        isIgnored: (file, { from }) => withheld.has(file) || (from === 'disk' && isIgnored(file, false)),
        isBackground: syncOptions.isBackground,
        onProgress: this.progress(syncOptions),
        signal,
      }),
    );
    const syncingGit = this.syncGit(syncOptions, signal, copying);
    await Promise.allSettled([copying, syncingGit]);
    const copied = new Set(await copying);
    markDone();
    changes.underReview = underReview;
    const git = await syncingGit;
    const id = await scan?.finish((file) => copied.has(file), signal);
    if (linked && purpose === 'check') await this.programs.begin();
    const uncopied = await secrets.uncopied(leftOutData, signal);
    const bytes = this.planner.bytes + (pack?.size ?? 0) + manifest.size * SLACK_BYTES;
    return { id, git, bytes, linked: linked?.pairs ?? [], secretFragments: secrets.secretFragments, ...uncopied };
  }

  /** Swaps between real secrets and stand-ins, and leaves the rest of the tree as commands have made it. */
  async swapSecrets(syncOptions: SyncOptions): Promise<UncopiedPaths & Pick<SyncResult, 'git'>> {
    const { signal } = (this.stopper = new AbortController());
    await this.secrets.swap(syncOptions, this.copyContext(syncOptions), signal);
    await this.linked?.sync(this.last.linkedTo, syncOptions.hidden, syncOptions, signal);
    await this.builds.use(syncOptions.realSecrets);
    const git = await this.syncGit(syncOptions, signal);
    return { git, ...(await this.secrets.uncopied(this.last.leftOutData, signal)) };
  }

  stop(): void {
    this.stopper.abort();
  }

  async harvest(keepsChanges: boolean): Promise<Harvest> {
    const { host } = this;
    const { manifest, pack } = this.folder;
    const { finder } = this.changes;
    const { root, tree, prefix } = this.places;
    const from = prefix.slice(0, -1);
    // A command that removed the whole copy has not asked for every file to be deleted.
    if (!pack || !finder || !statBelow(tree, from)?.isDirectory()) {
      await this.disown();
      return NO_HARVEST;
    }
    const inWorkspace = (file: string): string => this.inWorkspace(file);
    const since = this.clock.mark();
    const beside = (await this.linked?.changes(since)) ?? [];
    const rules = await ignoreRulesAt(this.options.workspace);
    const request: HarvestContext = {
      root,
      tree,
      from,
      manifest,
      finder,
      pack,
      since,
      clock: this.clock,
      beside,
      keepsChanges,
      withheld: this.secrets.withheld,
      secretFragments: this.secrets.secretFragments,
      isSecretPath: (file) => this.secrets.isSecretPath(file),
      ...this.changes.reviewRules(rules),
      relocation: relocationFor(withLinked(this.places, this.linked?.pairs ?? [])),
      hasRoomFor: (files) => host.hasRoomFor(files.map(inWorkspace)),
      misplacedAmong: async (files) => (await host.misplacedAmong(files.map(inWorkspace))).map((file) => prefix + file),
      stage: (file, seen, written) => host.stage(inWorkspace(file), seen, written),
    };
    return withPaths(await harvest(request), inWorkspace);
  }

  /** Has the next sync or harvest look at every file, and says whether that is more than it would have done. */
  requireAudit(): boolean {
    const { finder } = this.changes;
    finder?.requireAudit();
    return finder?.hasWatched ?? false;
  }

  takeTouched(reader: string): string[] {
    const touched = getOrCreate(this.touched, reader, () => new Set());
    const files = [...touched].map((file) => this.inWorkspace(file));
    touched.clear();
    this.folder.manifest.followers.add(touched);
    return files;
  }

  takeChangedBySyncs(): string[] {
    return this.changedBySyncs.take().map((file) => this.inWorkspace(file));
  }

  review(files: string[]): void {
    const { changes, places } = this;
    changes.underReview = withFolders([...changes.underReview, ...files.map((file) => places.prefix + file)]);
  }

  differsAt(file: string): boolean {
    return this.changes.differsAt(file);
  }

  built(): Promise<string[]> {
    return this.changes.built();
  }

  writtenReports(): Promise<string[]> {
    return this.changes.writtenReports(this.clock.markedAt);
  }

  /** The programs in the workspace that name its real path, and that have been run since the last sync of a draft. */
  unmappedPrograms(): string[] {
    const used = this.changes.underReview.size > 0 ? this.programs.used() : [];
    return used.map((file) => this.inWorkspace(file)).sort();
  }

  /** Does the looking that the next check or the first harvest would have to do, while nobody waits for it. */
  async lookAhead(): Promise<void> {
    const { signal } = (this.stopper = new AbortController());
    if (this.planner.isWatched) await this.changes.lookAhead(signal);
  }

  holdsCommits(): Promise<boolean> {
    return this.git.holdsCommits();
  }

  async heldWork(): Promise<HeldWork> {
    return mostOf(this.git.heldWork, await this.changes.heldWork());
  }

  /** Undoes what a session's commands have left in a work replica, if `allowed` covers it, and says what that was. */
  async undoCommands(allowed: HeldWork): Promise<HeldWork> {
    const inGit = this.git.heldWork;
    if (inGit === 'unique' || (inGit !== 'nothing' && inGit !== allowed)) return inGit;
    let held: HeldWork = inGit;
    const isUndone = await this.changes.undo((found, spared) => {
      held = mostOf(inGit, heldIn(found, spared));
      return held === 'nothing' || held === allowed;
    });
    if (isUndone) this.git.forgetChanges();
    return held;
  }

  async release(isKept = true): Promise<void> {
    await this.stopFollowing();
    // A replica is kept for another session only without real secrets. A check needs the listed paths again, which can be large.
    const isModels = this.options.purpose === 'work';
    const heldRealValues = this.secrets.removeRealValues({ sparesListed: !isModels });
    await (heldRealValues && isModels ? this.linked?.clear() : this.linked?.save());
    await this.builds.use(true);
    await this.folder.release(isKept);
  }

  /** For a replica whose folder has been deleted. */
  async abandon(): Promise<void> {
    await this.stopFollowing();
    await this.folder.abandon();
  }

  private async stopFollowing(): Promise<void> {
    this.planner.close();
    await this.disown();
    await this.git.close();
  }

  private syncGit(
    syncOptions: SyncOptions,
    signal: AbortSignal,
    treeIsReady: Promise<unknown> = Promise.resolve(),
  ): Promise<GitAccess> {
    return this.git.sync({
      repositories: this.last.repositories,
      ruleFiles: this.last.ruleFiles,
      withholds: syncOptions.screensHistory || !syncOptions.realSecrets,
      treeIsReady,
      onReset: () => this.host.noteGitReset(),
      onProgress: onlyAfter(treeIsReady, this.progress(syncOptions)),
      signal,
    });
  }

  private disown(): Promise<void> {
    this.planner.startOver();
    return this.changes.disown();
  }

  private async startAfresh(): Promise<void> {
    fs.rmSync(this.places.tree, { force: true });
    fs.mkdirSync(this.places.tree, { recursive: true });
    await this.disown();
  }

  private progress({ isBackground }: SyncOptions): OnProgress {
    return isBackground ? () => undefined : throttled((done, total) => this.host.showProgress(done, total));
  }

  private copyContext({ standIns }: SyncOptions): MirrorOptions['context'] {
    const { root, tree, paths } = this.places;
    return { root, tree, paths, standIns, canClone: this.canClone, pack: this.folder.pack, overlaid: this.overlaid };
  }

  /** The relative path from the workspace to a path of the tree, which may lie outside the workspace. */
  private inWorkspace(file: string): string {
    return path.relative(this.options.workspace, path.join(this.places.root, file)).replaceAll(path.sep, '/');
  }
}
