import path from 'node:path';
import { Refusal } from '../../../base/errors.js';
import type { Mount } from '../../../exec/bind.js';
import { makeRoomFor, statBelow } from '../../files/disk.js';
import { ancestorsOf } from '../../files/paths.js';
import { isAlwaysSecret } from '../../files/secret-paths.js';
import type { Layout } from '../layout.js';
import type { Manifest } from '../manifest.js';
import { copyEntry, type CopyContext } from '../sync/copy-entry.js';
import type { PlannedEntry, TreePlan } from '../sync/tree-plan.js';
import { removeCopy } from '../tree-files.js';
import { Masks } from './masks.js';
import { SecretFilter, type GitPathStatus, type SecretAccess } from './secret-filter.js';

/** The user's files that commands read in place, and the secret paths to keep from them. */
export interface UncopiedPaths {
  /** What was too large to copy, and the masks over secret paths. */
  data: Mount[];
  /** The user's secret files, where a sandbox would otherwise show them. */
  hidden: string[];
}

interface Found {
  ruleFiles: Set<string>;
  git: GitPathStatus;
  outwardLinks: ReadonlyMap<string, string>;
}

/** Keeps the user's secret files from the commands of one replica. Paths start at the layout's `root`. */
export class ReplicaSecrets {
  private readonly filter: SecretFilter;
  private readonly masks: Masks;
  /** The secret files, each with what the user has there. */
  private originals: ReadonlyMap<string, PlannedEntry> = new Map();
  private found: Found | undefined;
  private access: SecretAccess | undefined;
  private hasHeldRealValues = false;

  constructor(
    private readonly layout: Layout,
    private readonly manifest: Manifest,
  ) {
    this.filter = new SecretFilter(layout.root);
    this.masks = new Masks(layout.root, path.join(layout.scratch, 'masks'), this.filter);
  }

  /** The paths that each plan must include. */
  get revisited(): string[] {
    return this.filter.revisited;
  }

  /** Changes when the user changes a .tillerignore. */
  get rulesStamp(): string {
    return this.filter.stamp;
  }

  /** Whether a file has become secret after its bytes went into the replica's pack. */
  get areInPack(): boolean {
    return [...this.originals.keys()].some((file) => this.manifest.get(file)?.packed);
  }

  get withheld(): ReadonlySet<string> {
    return new Set(this.originals.keys());
  }

  /** Pieces of the values in secret files, by which a copy of such a value is recognized. */
  get secretFragments(): string[] {
    return [...new Set([...this.originals.keys()].flatMap((file) => this.manifest.get(file)?.marks ?? []))];
  }

  /** Takes the secret files out of a sync's plan, or replaces them with stand-ins. */
  async withhold(
    plan: Pick<TreePlan, 'entries' | 'include' | 'ruleFiles' | 'bytes'>,
    found: Omit<Found, 'ruleFiles'>,
    access: SecretAccess,
    signal: AbortSignal,
  ): Promise<void> {
    this.found = { ...found, ruleFiles: plan.ruleFiles };
    this.access = access;
    this.hasHeldRealValues ||= access.realSecrets || access.registryLogins;
    this.originals = await this.filter.apply(plan, found, access, signal);
    const workspace = this.layout.prefix.slice(0, -1);
    if (!access.realSecrets && this.filter.isListed(workspace, true))
      throw new Refusal(`A .tillerignore of the repository lists ${workspace}, so no command can run in it.`);
  }

  /** Copies the secret files of the last sync again for another access, and touches no other file. */
  async swap(access: SecretAccess, context: CopyContext, signal: AbortSignal): Promise<void> {
    const { manifest, found, originals } = this;
    if (!found) return;
    const entries = new Map(originals);
    const { revisited } = this.filter;
    await this.withhold({ ...found, entries, include: () => undefined, bytes: 0 }, found, access, signal);
    this.filter.revisited = revisited;
    for (const file of originals.keys()) {
      const entry = entries.get(file);
      this.remove(file);
      if (!entry || entry.from === 'folder') continue;
      await makeRoomFor(this.layout.tree, file);
      const synced = await copyEntry(context, file, entry, { isIgnored: true, mayExist: false });
      if (synced) manifest.set(file, synced);
    }
  }

  /** Whether a new file must not be staged. While real values are present, any secret file may be their copy. */
  isSecretPath(file: string): boolean {
    if (this.filter.isListed(file, false) || (this.access?.realSecrets && isAlwaysSecret(file))) return true;
    return [file, ...ancestorsOf(file)].some((step) => this.originals.has(step));
  }

  /** `leftOut` is the data that was too large to copy. */
  async uncopied(leftOut: string[], signal: AbortSignal): Promise<UncopiedPaths> {
    const { access, found, originals } = this;
    const atRoot = (file: string): string => path.join(this.layout.root, file);
    if (!access || !found || access.realSecrets)
      return { data: leftOut.map(atRoot).map((source) => ({ source, target: source, writable: false })), hidden: [] };
    const linkedTo = [...found.outwardLinks].flatMap(([file, end]) => (originals.has(file) ? [end] : []));
    const isBound = this.layout.paths.length === 0;
    if (!isBound) return { data: [], hidden: [...this.filter.outermost(originals.keys()).map(atRoot), ...linkedTo] };
    const data = [
      ...(await this.masks.forLeftOut(leftOut, access.standIns, signal)),
      ...(await this.masks.forLinked([...found.outwardLinks.values()], access.standIns, signal)),
    ];
    return { data, hidden: linkedTo };
  }

  /** Removes the secret files if a command has been given the real ones, and says whether that was so. */
  removeRealValues({ sparesListed }: { sparesListed: boolean }): boolean {
    const isSpared = (file: string): boolean =>
      sparesListed && this.filter.isListed(file, false) && !this.filter.isSecret(file);
    for (const file of this.hasHeldRealValues ? this.originals.keys() : []) if (!isSpared(file)) this.remove(file);
    return this.hasHeldRealValues;
  }

  private remove(file: string): void {
    if (statBelow(this.layout.tree, file)) removeCopy(path.join(this.layout.tree, file));
    this.manifest.delete(file);
  }
}
