import { forEachPaced } from '../files/walk.js';
import type { OverlayStamps } from '../replica/sync/tree-plan.js';
import type { ChangedVersions } from '../review/installs.js';
import { rejectHunks, type FileChange } from './file-change.js';
import { fingerprint, isSameVersion, type FileVersion } from './version.js';

/** What the draft holds in place of the disk. Undefined stands for a deleted file. */
export type Overlay = ReadonlyMap<string, FileVersion | undefined>;

/** What crosses to the file thread in place of an overlay. */
export async function stampsOf(overlay: Overlay): Promise<OverlayStamps> {
  const stamps = new Map<string, string | undefined>();
  await forEachPaced(overlay, ([file, version]) => stamps.set(file, version && fingerprint(version)));
  return stamps;
}

/** The draft at one moment. Any selection of its hunks can be checked, whatever the user decides meanwhile. */
export class Snapshot {
  constructor(
    readonly changes: FileChange[],
    /** What the changes lie over: unsaved text, and whatever else of the draft is not among them. */
    private readonly beneath: Overlay,
    /** How the draft stands to the user's files: which changes they hold already, and which are pending. */
    private readonly workspace: { saved: Overlay; pending: FileChange[] } = { saved: new Map(), pending: changes },
  ) {}

  get hunks(): string[] {
    return this.changes.flatMap(({ hunks }) => hunks.map(({ id }) => id));
  }

  get overlay(): Overlay {
    const { saved } = this.workspace;
    const versions = new Map([...this.beneath, ...this.changes.map(({ path, draft }) => [path, draft] as const)]);
    for (const [path, version] of saved) if (isSameVersion(version, versions.get(path))) versions.delete(path);
    return versions;
  }

  /** The snapshot's changes, and its other differences from the user's files. Both kinds may call for an install. */
  get differences(): ChangedVersions[] {
    const { overlay } = this;
    const pending = this.workspace.pending
      .filter(({ path, base }) => overlay.has(path) && !isSameVersion(base, overlay.get(path)))
      .map(({ path, base }) => ({ path, base, draft: overlay.get(path) }));
    return [...this.changes, ...pending];
  }

  /** The same files, with `changes` as the hunks to select from. A change that is not in the overlay was accepted. */
  withChanges(changes: FileChange[]): Snapshot {
    const { overlay } = this;
    const saved = new Map(changes.flatMap(({ path, draft }) => (overlay.has(path) ? [] : [[path, draft] as const])));
    return new Snapshot(changes, overlay, { saved, pending: this.changes });
  }

  only(ids: Iterable<string>): Snapshot {
    const kept = new Set(ids);
    const left = new Set(this.hunks.filter((id) => !kept.has(id)));
    const changes = this.changes.map((change) =>
      change.hunks.some(({ id }) => left.has(id)) ? rejectHunks(change, left) : change,
    );
    const emptied = changes.filter(({ hunks }) => hunks.length === 0);
    return new Snapshot(
      changes.filter(({ hunks }) => hunks.length > 0),
      new Map([...this.beneath, ...emptied.map(({ path, base }) => [path, base] as const)]),
      this.workspace,
    );
  }
}
