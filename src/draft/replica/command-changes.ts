import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { statBelow } from '../files/disk.js';
import { ignoreRulesAt, type IgnoreRules } from '../files/ignore-rules.js';
import { stampOf } from '../index/stamp.js';
import { builtPaths } from './built-paths.js';
import { DifferenceFinder, mayDifferIn, type Differences } from './differences.js';
import { isHarvested, type ChangeSearch } from './find-changes.js';
import { heldIn, type HeldWork } from './held-work.js';
import type { Layout, ReplicaOptions } from './layout.js';
import type { Manifest } from './manifest.js';
import { findUnspared, noteChanges, removeAdded, reset, walkUnspared, type ResetOptions } from './reset.js';
import type { TreePlan } from './sync/tree-plan.js';
import { UnreviewedSources } from './unreviewed.js';
import { writtenReports } from './written-reports.js';

/** Finds what commands have done to a replica's tree, and undoes it. Paths start at the layout's `root`, unless stated. */
export class CommandChanges {
  /** Undefined until a reset has undone what another session has left in the tree. */
  finder: DifferenceFinder | undefined;
  /** The folders of the tree that hold a .git. */
  repositories: string[] = [];
  /** The draft's files and their folders. Set only once the tree holds them, or a harvest would stage what they replace. */
  underReview: ReadonlySet<string> = new Set();
  /** What a reset leaves alone. */
  private spared: ReadonlySet<string> = new Set();

  constructor(
    private readonly options: ReplicaOptions,
    private readonly layout: Layout,
    private readonly manifest: Manifest,
  ) {}

  /** Whether a sync would replace or remove a source file that a command has changed without an event. */
  wouldUndoUnseen({ entries, scope }: TreePlan): boolean {
    const { manifest, layout } = this;
    return [...(scope ?? manifest.keys())].some((file) => {
      const synced = manifest.get(file);
      if (!synced?.packed || synced.source === entries.get(file)?.stamp) return false;
      const stats = statBelow(layout.tree, file);
      return stats !== undefined && stampOf(stats) !== synced.copy;
    });
  }

  /** Notes in the manifest what the last check has changed, since a plan covers only what is known to have changed. */
  async beforePlan(signal: AbortSignal): Promise<Differences | undefined> {
    if (this.options.purpose !== 'check' || !this.finder) return undefined;
    const differences = await findUnspared(this.finder, this.resetting(signal));
    await noteChanges(differences, this.resetting(signal));
    return differences;
  }

  /** Resets a check's replica, or one that another session has left, and says whether it did. `found` is from `beforePlan`. */
  async afterPlan(found: Differences | undefined, spared: ReadonlySet<string>, signal: AbortSignal): Promise<boolean> {
    const isComplete = isDeepStrictEqual(spared, this.spared);
    this.spared = spared;
    if (this.options.purpose !== 'check' && this.finder) return false;
    await (found && isComplete ? removeAdded(found, this.resetting(signal)) : reset(this.resetting(signal)));
    this.finder ??= new DifferenceFinder(this.layout.tree, this.manifest, { isWatched: true });
    return true;
  }

  /** What commands have left in the tree, by a walk of all of it. */
  async heldWork(): Promise<HeldWork> {
    return this.finder ? heldIn(await walkUnspared(this.resetting()), this.spared) : 'nothing';
  }

  /** Resets the tree, unless `mayUndo` refuses what has been found in it. */
  async undo(mayUndo: (found: Differences, spared: ReadonlySet<string>) => boolean): Promise<boolean> {
    return !this.finder || reset(this.resetting(), (found) => mayUndo(found, this.spared));
  }

  /** Has the next sync treat the tree as one that another session has left. */
  async disown(): Promise<void> {
    const { finder } = this;
    this.finder = undefined;
    await finder?.close();
  }

  /** Does the looking that the next harvest or reset would have to do. */
  async lookAhead(signal: AbortSignal): Promise<void> {
    await this.finder?.find({ enters: this.entering(await ignoreRulesAt(this.options.workspace)), signal });
  }

  /** `file` starts at the workspace. */
  differsAt(file: string): boolean {
    const { tree, prefix } = this.layout;
    const stats = statBelow(tree, prefix + file);
    return this.finder !== undefined && (stats && stampOf(stats)) !== this.manifest.get(prefix + file)?.copy;
  }

  /** The ignored files and folders that commands have written, as paths from the workspace. */
  async built(): Promise<string[]> {
    const { tree, prefix } = this.layout;
    const rules = await ignoreRulesAt(this.options.workspace);
    const mayDiffer = await this.mayDiffer(rules);
    return builtPaths(path.join(tree, prefix), {
      isIgnored: (file, isFolder) => !this.underReview.has(prefix + file) && rules.ignores(file, isFolder),
      mayDiffer: (file) => mayDiffer(prefix + file),
      wasWritten: (file) => this.differsAt(file),
    });
  }

  async writtenReports(since: number): Promise<string[]> {
    const mayDiffer = await this.mayDiffer(await ignoreRulesAt(this.options.workspace));
    return writtenReports(this.layout.tree, this.manifest, since, mayDiffer);
  }

  /** A file that is under review is not ignored, whatever the rules say. Everything outside the workspace is ignored. */
  ignoring(rules: IgnoreRules, underReview = this.underReview): ChangeSearch['isIgnored'] {
    const { prefix } = this.layout;
    return (file, isFolder) =>
      !underReview.has(file) && (!file.startsWith(prefix) || rules.ignores(file.slice(prefix.length), isFolder));
  }

  reviewRules(rules: IgnoreRules): Pick<ChangeSearch, 'isIgnored' | 'unreviewed'> {
    const unreviewed = new UnreviewedSources(this.layout, rules, rules.repository, this.repositories);
    return { isIgnored: this.ignoring(rules), unreviewed };
  }

  /** False for the paths that no command has changed. Where few folders are watched, finding those takes longer than it saves. */
  private async mayDiffer(rules: IgnoreRules): Promise<(file: string) => boolean> {
    if (!this.finder?.isQuick) return () => true;
    return mayDifferIn(await this.finder.find({ enters: this.entering(rules) }));
  }

  /** The folders in which a reset of a check's replica, or else a harvest, looks for changes. */
  private entering(rules: IgnoreRules): (folder: string) => boolean {
    if (this.options.purpose === 'check') return (folder) => !this.spared.has(folder);
    const search = { ...this.reviewRules(rules), manifest: this.manifest };
    return (folder) => isHarvested(folder, search);
  }

  private resetting(signal?: AbortSignal): ResetOptions {
    return { tree: this.layout.tree, manifest: this.manifest, spared: this.spared, signal };
  }
}
