import path from 'node:path';
import { Refusal } from '../../../base/errors.js';
import type { Mount } from '../../../exec/bind.js';
import { makeRoomFor, statBelow } from '../../files/disk.js';
import { ancestorsOf } from '../../files/paths.js';
import { isAlwaysSecret } from '../../files/secret-paths.js';
import type { Layout } from '../layout.js';
import type { Manifest } from '../manifest.js';
import { place, type Placement } from '../place.js';
import { removeCopy } from '../tree-files.js';
import type { Wanted, WantedTree } from '../wanted.js';
import { Masks } from './masks.js';
import { Withholding, type GitFacts, type SecretTerms } from './withholding.js';

/** What commands read of the user's files in place, and what of that they must not. */
export interface Uncopied {
  /** What was too large to copy, and the masks over closed paths. */
  data: Mount[];
  /** The user's closed files, where a sandbox would else show them. */
  hidden: string[];
}

/** What one sync found. */
interface Found {
  ruleFiles: string[];
  git: GitFacts;
  outwardLinks: ReadonlyMap<string, string>;
}

/** Keeps the user's closed files from the commands of one replica. Paths start at the layout's `root`. */
export class ReplicaSecrets {
  private readonly withholding: Withholding;
  private readonly masks: Masks;
  /** The closed files, each with what the user has there. */
  private originals: ReadonlyMap<string, Wanted> = new Map();
  private found: Found | undefined;
  private terms: SecretTerms | undefined;
  private hasHeldRealValues = false;

  constructor(
    private readonly layout: Layout,
    private readonly manifest: Manifest,
  ) {
    this.withholding = new Withholding(layout.root);
    this.masks = new Masks(layout.root, path.join(layout.scratch, 'masks'), this.withholding);
  }

  get withheld(): ReadonlySet<string> {
    return new Set(this.originals.keys());
  }

  /** The pieces of text by which a copy of the values in a file of secrets is known. */
  get marks(): string[] {
    return [...new Set([...this.originals.keys()].flatMap((file) => this.manifest.get(file)?.marks ?? []))];
  }

  /** Changes what a sync is about to copy. */
  async withhold(
    wanted: WantedTree,
    found: Omit<Found, 'ruleFiles'>,
    terms: SecretTerms,
    signal: AbortSignal,
  ): Promise<void> {
    this.found = { ...found, ruleFiles: wanted.ruleFiles };
    this.terms = terms;
    this.hasHeldRealValues ||= terms.realSecrets || terms.registryLogins;
    this.originals = await this.withholding.apply(wanted, found, terms, signal);
    const workspace = this.layout.prefix.slice(0, -1);
    if (!terms.realSecrets && this.withholding.isListed(workspace, true))
      throw new Refusal(`A .tillerignore of the repository lists ${workspace}, so no command can run in it.`);
  }

  /** Puts the closed files of the last sync in place on other terms, and touches no other file. */
  async swap(terms: SecretTerms, placement: Placement, signal: AbortSignal): Promise<void> {
    const { manifest, found, originals } = this;
    if (!found) return;
    const entries = new Map(originals);
    await this.withhold({ ...found, entries, repositories: [], links: [], bytes: 0 }, found, terms, signal);
    for (const file of originals.keys()) {
      const want = entries.get(file);
      this.remove(file);
      if (!want || want.from === 'folder') continue;
      await makeRoomFor(this.layout.tree, file);
      const placed = await place(placement, file, want, { isIgnored: true, mayExist: false });
      if (placed) manifest.set(file, placed);
    }
  }

  /** Whether a new file at this path must not be staged. Beside the real values, any file of secrets may be their copy. */
  isClosed(file: string): boolean {
    if (this.withholding.isListed(file, false) || (this.terms?.realSecrets && isAlwaysSecret(file))) return true;
    return [file, ...ancestorsOf(file)].some((step) => this.originals.has(step));
  }

  /** `leftOut` is the data that was too large to copy. */
  async uncopied(leftOut: string[], signal: AbortSignal): Promise<Uncopied> {
    const { terms, found, originals } = this;
    const atRoot = (file: string): string => path.join(this.layout.root, file);
    if (!terms || !found || terms.realSecrets)
      return { data: leftOut.map(atRoot).map((source) => ({ source, target: source, writable: false })), hidden: [] };
    const linkedTo = [...found.outwardLinks].flatMap(([file, end]) => (originals.has(file) ? [end] : []));
    const isBound = this.layout.paths.length === 0;
    if (!isBound)
      return { data: [], hidden: [...this.withholding.outermost(originals.keys()).map(atRoot), ...linkedTo] };
    const data = [
      ...(await this.masks.forLeftOut(leftOut, terms.standIns, signal)),
      ...(await this.masks.forLinked([...found.outwardLinks.values()], terms.standIns, signal)),
    ];
    return { data, hidden: linkedTo };
  }

  /** Removes the closed files if a command has been given the real ones, and says whether that was so. */
  removeRealValues({ sparesListed }: { sparesListed: boolean }): boolean {
    const isSpared = (file: string): boolean =>
      sparesListed && this.withholding.isListed(file, false) && !this.withholding.isSecret(file);
    for (const file of this.hasHeldRealValues ? this.originals.keys() : []) if (!isSpared(file)) this.remove(file);
    return this.hasHeldRealValues;
  }

  private remove(file: string): void {
    if (statBelow(this.layout.tree, file)) removeCopy(path.join(this.layout.tree, file));
    this.manifest.delete(file);
  }
}
