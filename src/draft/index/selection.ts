import { parentOf, withAncestors } from '../files/paths.js';
import type { Repository } from '../files/repository.js';
import type { RuleSources } from '../files/rule-sources.js';
import { forEachPaced } from '../files/walk.js';
import type { Entry } from './entries.js';
import type { TreeIndex } from './tree-index.js';

export interface Selected {
  file: string;
}

/** What some rules rest on. They fill `sources` as they read. */
interface RuleBasis {
  repository: Repository;
  sources: RuleSources;
}

export interface SelectionRules<Item extends Selected> {
  basis: RuleBasis;
  enters: (folder: string) => boolean;
  select: (file: string, entry: Entry) => Item | undefined;
}

/** A new file of one of these names can change what the rules say of any other. */
const RULE_FILE = /(^|\/)\.(git|gitignore|tillerignore)$/i;

/** The entries of an index that some rules pick. While the rules stay the same, only changed entries are put to them. */
export class Selection<Item extends Selected> {
  private items: readonly Item[] = [];
  private basis: RuleBasis | undefined;
  private readonly changes = new Set<string>();

  constructor(private readonly index: TreeIndex) {}

  read(rules: SelectionRules<Item>, signal?: AbortSignal): Promise<readonly Item[]> {
    return this.index.read({ enters: rules.enters, signal }, () => this.update(rules, signal));
  }

  /** Call this during a read of the index that enters all that the rules do. The items are sorted, and never change. */
  async update(rules: SelectionRules<Item>, signal?: AbortSignal): Promise<readonly Item[]> {
    const { index, changes } = this;
    const isSameRules =
      this.basis && stillHolds(this.basis, rules.basis) && ![...changes].some((file) => RULE_FILE.test(file));
    if (isSameRules && changes.size === 0) return this.items;

    const items = isSameRules ? this.items.filter(({ file }) => !changes.has(file)) : [];
    const add = (file: string, entry: Entry | undefined): void => {
      const item = entry && rules.select(file, entry);
      if (item) items.push(item);
    };
    if (isSameRules) {
      const isEntered = withAncestors(rules.enters);
      await forEachPaced(changes, (file) => isEntered(parentOf(file)) && add(file, index.get(file)), signal);
    } else {
      await index.visit((file, entry) => (add(file, entry), entry.kind === 'folder' && rules.enters(file)), signal);
      this.basis = rules.basis;
    }
    this.items = items.sort((a, b) => (a.file < b.file ? -1 : 1));
    changes.clear();
    index.followers.add(changes);
    return items;
  }
}

function stillHolds({ repository, sources }: RuleBasis, now: RuleBasis): boolean {
  return repository === now.repository && sources.areUnchanged();
}
