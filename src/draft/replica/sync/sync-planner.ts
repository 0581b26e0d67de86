import type { LeftOut } from '../../../protocol/events/events.js';
import type { IgnoreRules } from '../../files/ignore-rules.js';
import { withFolders } from '../../files/paths.js';
import { projectRules, workspaceIndex, type WorkspaceIndex } from '../../index/workspace-index.js';
import { ContentScan } from '../../work/content-id.js';
import type { Layout } from '../layout.js';
import type { Manifest } from '../manifest.js';
import type { ReplicaSecrets } from '../secrets/replica-secrets.js';
import type { GitPathStatus, SecretAccess } from '../secrets/secret-filter.js';
import { OutwardLinks } from './links.js';
import { fitBudget, fitsBudget, mayHaveOutgrown, stillLeftOut, type SizeBudget } from './size-budget.js';
import { isCopied, planPaths, planTree, type OverlayStamps, type PlanOptions, type TreePlan } from './tree-plan.js';

export interface PlanRequest {
  overlay: OverlayStamps;
  rules: IgnoreRules;
  budget: SizeBudget;
  access: SecretAccess;
  /** Paths to decide on though they have not changed. */
  revisited: string[];
  wantsContentId: boolean;
  signal: AbortSignal;
}

export interface SyncPlan {
  plan: TreePlan;
  /** Where each link ends that leads out of the root. */
  outwardLinks: Map<string, string>;
  leftOut: LeftOut[];
  /** The part of `leftOut` that is new. */
  dropped: LeftOut[];
  scan: ContentScan | undefined;
  /** Call this when the replica holds all that is planned. Until then, the next plan is of the whole tree. */
  markDone: () => void;
}

/** What the last sync that ended has made of the replica. */
interface Synced extends Pick<TreePlan, 'repositories' | 'ruleFiles'> {
  overlaid: string[];
  /** The size budget, and what was left out for it. */
  sizeTerms: string;
  secretRules: string;
}

/** Plans the syncs of one replica from the workspace's index. After the first, a plan covers only what has changed. */
export class SyncPlanner {
  readonly links: OutwardLinks;
  /** The size of the replica's files at the last plan of the whole tree. */
  bytes = 0;
  private addedBytes = 0;
  private index: WorkspaceIndex;
  private readonly inWorkspace = new Set<string>();
  private readonly inManifest = new Set<string>();
  private synced: Synced | undefined;

  constructor(
    private readonly layout: Layout,
    private readonly manifest: Manifest,
    private readonly secrets: ReplicaSecrets,
  ) {
    this.index = workspaceIndex(layout);
    this.links = new OutwardLinks(layout.root);
  }

  /** Whether the workspace is watched, as its replicas then are. */
  get isWatched(): boolean {
    return this.index.tree.hasWatched;
  }

  /** Makes the next plan one of the whole tree. */
  startOver(): void {
    this.synced = undefined;
  }

  close(): void {
    this.index.tree.followers.delete(this.inWorkspace);
  }

  plan(request: PlanRequest): Promise<SyncPlan> {
    const { overlay, rules, budget, signal } = request;
    const { layout, manifest } = this;
    const { tree, project } = this.currentIndex();
    const isIgnored = (file: string, isFolder: boolean): boolean => rules.ignoresFromTop(layout.root, file, isFolder);
    const earlier = stillLeftOut(layout.root, budget, isIgnored);
    const options = { overlay, leftOut: new Set(earlier.map(({ path }) => path)), signal };

    return tree.read({ enters: (folder) => isCopied(folder, options.leftOut), signal }, async () => {
      const { synced } = this;
      this.synced = undefined;
      const changed =
        synced?.sizeTerms === sizeTermsOf(budget, earlier) && (await this.planChanges(request, options, synced));
      const { plan, outwardLinks } = changed || (await this.withhold(await planTree(tree, options), request));
      const dropped = changed ? [] : await fitBudget(plan, budget, isIgnored);
      if (!changed) {
        this.bytes = plan.bytes;
        this.addedBytes = 0;
      }
      for (const { path } of dropped) tree.forget(path);
      this.inWorkspace.clear();
      tree.followers.add(this.inWorkspace);

      const entries = request.wantsContentId && (await project.update(projectRules(layout.root, rules), signal));
      const leftOut = [...earlier, ...dropped];
      const markDone = (): void => {
        const { repositories, ruleFiles } = plan;
        this.synced = {
          repositories,
          ruleFiles,
          overlaid: [...overlay.keys()],
          sizeTerms: sizeTermsOf(budget, leftOut),
          secretRules: this.secrets.rulesStamp,
        };
        this.inManifest.clear();
        manifest.followers.add(this.inManifest);
      };
      const scan = entries ? new ContentScan(layout, overlay, entries, tree) : undefined;
      return { plan, outwardLinks, leftOut, dropped, scan, markDone };
    });
  }

  /** A process that works in many workspaces drops an index, and later makes another. */
  private currentIndex(): WorkspaceIndex {
    const index = workspaceIndex(this.layout);
    if (index !== this.index) {
      this.close();
      this.startOver();
    }
    return (this.index = index);
  }

  /** Undefined if a change reaches beyond its own path. */
  private async planChanges(
    request: PlanRequest,
    options: PlanOptions,
    synced: Synced,
  ): Promise<Pick<SyncPlan, 'plan' | 'outwardLinks'> | undefined> {
    const { manifest, secrets, links, inWorkspace, inManifest } = this;
    const { tree } = this.index;
    const { overlay, budget } = request;
    const hidesFolder = (file: string): boolean => tree.get(file)?.kind === 'folder';
    if ([...synced.overlaid, ...overlay.keys()].some(hidesFolder)) return undefined;

    const paths = [
      ...inWorkspace,
      ...inManifest,
      ...withFolders(synced.overlaid),
      ...synced.repositories,
      ...secrets.revisited,
      ...links.revisited,
      ...request.revisited,
    ];
    const planned = await planPaths(tree, options, paths, synced);
    for (const folder of planned.repositories) planned.include(folder);
    const result = await this.withhold(planned, request);
    for (const [file, entry] of planned.entries)
      if (entry.from === 'disk' && manifest.get(file)?.source !== entry.stamp) this.addedBytes += entry.size;

    const mayLeaveOutMore =
      mayHaveOutgrown(budget, this.bytes, this.addedBytes) ||
      (!fitsBudget(budget, this.bytes) && paths.some((file) => file.endsWith('.gitignore')));
    return synced.secretRules !== secrets.rulesStamp || secrets.areInPack || mayLeaveOutMore ? undefined : result;
  }

  private async withhold(
    plan: TreePlan,
    { rules, access, signal }: PlanRequest,
  ): Promise<Pick<SyncPlan, 'plan' | 'outwardLinks'>> {
    const outwardLinks = this.links.among(plan);
    await this.secrets.withhold(plan, { git: gitPathStatus(this.layout, rules), outwardLinks }, access, signal);
    return { plan, outwardLinks };
  }
}

function sizeTermsOf({ bytes }: SizeBudget, leftOut: LeftOut[]): string {
  return JSON.stringify([bytes, ...leftOut.map(({ path }) => path)]);
}

function gitPathStatus({ root, prefix }: Layout, rules: IgnoreRules): GitPathStatus {
  const isIgnored = (file: string, isFolder: boolean): boolean => rules.ignoresFromTop(root, file, isFolder);
  // Git is asked only what it tracks in the workspace.
  const isTracked = (file: string): boolean =>
    file.startsWith(prefix) ? rules.repository.tracked.has(file.slice(prefix.length)) : !isIgnored(file, false);
  return { isIgnored, isTracked };
}
