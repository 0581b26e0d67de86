import { Refusal } from '../../base/errors.js';
import type { Workspace } from '../files/workspace.js';
import { diffAhead } from './diff/diff-ahead.js';
import type { FileChange } from './file-change.js';
import type { Ledger } from './ledger.js';
import { mergeInto } from './rebase.js';
import { Snapshot } from './snapshot.js';
import { isSameVersion, type FileVersion } from './version.js';

const MAX_CHANGED_FILES = 10_000;

/** The draft as its writers see it: tools, commands, and the user typing into a diff. */
export class ChangeSet {
  constructor(
    private readonly ledger: Ledger,
    private readonly workspace: Workspace,
  ) {}

  /** The change of a path as last seen, without a look at the workspace. */
  peek(path: string): FileChange | undefined {
    return this.ledger.peek('draft').get(path);
  }

  all(): FileChange[] {
    return [...this.ledger.peek('draft').values()];
  }

  /** Call this before a command gets the current draft, since its writes then need not yield to earlier hand edits. */
  beginAfresh(): void {
    this.ledger.editedByHand.clear();
  }

  hasRoomFor(paths: string[]): boolean {
    return this.ledger.peek('draft').size + paths.filter((path) => !this.peek(path)).length <= MAX_CHANGED_FILES;
  }

  read(path: string): Promise<FileVersion | undefined> {
    return this.ledger.lock.runExclusive(async () => (await this.ledger.refresh('draft', path)).draft);
  }

  /** The draft now: its changes, on top of the user's unsaved text. */
  snapshot(): Promise<Snapshot> {
    return this.ledger.lock.runExclusive(async () => {
      const unsaved = new Map<string, FileVersion | undefined>();
      for (const path of this.workspace.unsavedPaths()) unsaved.set(path, await this.workspace.read(path));
      return new Snapshot(await this.ledger.refreshAll('draft'), unsaved);
    });
  }

  /** An accept in the meantime moves a change to the workspace and leaves the draft as it was. */
  async hasChangedSince({ overlay }: Snapshot): Promise<boolean> {
    for (const [path, version] of overlay) if (!isSameVersion(version, await this.read(path))) return true;
    return this.all().some(({ path }) => !overlay.has(path));
  }

  /**
   * Stages the work of a writer who read `seen` and made `written` of it. Whatever the user typed or decided in
   * between is merged rather than reverted.
   */
  stage(path: string, seen: FileVersion | undefined, written: FileVersion | undefined): Promise<void> {
    return this.ledger.lock.runExclusive(async () => {
      if (!this.hasRoomFor([path]))
        throw new Refusal(`The draft holds ${MAX_CHANGED_FILES} changed files, which is its limit.`);
      const current = await this.ledger.refresh('draft', path);
      const yields = this.ledger.editedByHand.has(path);
      if (isSameVersion(seen, current.draft)) await diffAhead(current.base, written);
      else for (const version of [written, current.draft]) await diffAhead(seen, version);
      await this.ledger.savePaced('draft', mergeInto(current, seen, written, { yields }), current);
    });
  }
}
