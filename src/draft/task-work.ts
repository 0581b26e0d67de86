import { isSameStored, type StoredChange, type StoredVersion } from '../store/changes.js';
import { beginsTask, type RecordedEvent } from '../store/events.js';
import type { ChangeSet } from './change-set.js';
import { changeBetween, type FileChange } from './file-change.js';
import { rebase } from './rebase.js';
import type { Snapshot } from './snapshot.js';
import type { StoredForms } from './stored-forms.js';
import { isSameVersion, type FileVersion } from './version.js';
import { pace } from './walk.js';

/** One or more writes to a file of the draft, with nothing of the user's between them. */
interface Write {
  from: StoredVersion | undefined;
  to: StoredVersion | undefined;
}

type Writes = Map<string, Write[]>;

/**
 * What the current task has written to the draft, as a fold over the event log. It is the subject of a verdict.
 * Accepting, committing or stopping changes nothing here, since none of them changes what the draft holds.
 */
export class TaskWork {
  /** Whether the draft has been written to since the task began. */
  hasWritten = false;
  /** 'due': written since the last verdict. 'unchecked': that verdict ran no test. */
  private state: 'due' | 'unchecked' | 'checked' = 'checked';
  private writes: Writes = new Map();
  /** Those of the latest earlier task that wrote anything. */
  private earlier: Writes = new Map();
  private readonly pending = new Map<string, StoredChange>();

  constructor(private readonly forms: StoredForms) {}

  get paths(): string[] {
    return [...this.writes.keys()];
  }

  /** Whether some of the work has had no verdict. */
  get isDue(): boolean {
    return this.state === 'due';
  }

  apply(event: RecordedEvent): void {
    if (beginsTask(event)) this.beginTask();
    if (event.type === 'goal-start' && event.continuesTask && this.writes.size === 0)
      this.writes = new Map(this.earlier);
    if (event.type === 'decision')
      for (const { layer, after } of event.steps) if (layer === 'draft') this.remember(after);
    if (event.type === 'change' && event.layer === 'draft') {
      if (!event.followsWorkspace) this.noteWrite(event);
      this.remember(event);
    }
    if (event.type === 'verdict' && !event.evidence.hunks) {
      const { outcome } = event.evidence;
      this.state = outcome === 'unchecked' || outcome === 'not-run' ? 'unchecked' : 'checked';
    }
  }

  reset(): void {
    this.hasWritten = false;
    this.state = 'checked';
    this.writes = new Map();
    this.earlier = new Map();
    this.pending.clear();
  }

  /**
   * The files of `draft`, with the task's work as its changes. Without those hunks they are the baseline.
   * With `orEarlier`, a task that wrote nothing gives way to the latest that did.
   */
  async within(draft: Snapshot, files: Pick<ChangeSet, 'read'>, { orEarlier = false } = {}): Promise<Snapshot> {
    const { overlay } = draft;
    const pending = new Map(draft.changes.map((change) => [change.path, change]));
    const writes = orEarlier && this.writes.size === 0 ? this.earlier : this.writes;
    const changes: FileChange[] = [];
    const breathe = pace();
    for (const path of [...writes.keys()].sort()) {
      // A file that cannot be read is in no replica either.
      const now = overlay.has(path) ? overlay.get(path) : await files.read(path).catch(() => null);
      if (now === null) continue;
      const baseline = this.without(path, writes.get(path) ?? [], now);
      const change = pending.get(path);
      changes.push(change && isSameVersion(change.base, baseline) ? change : changeBetween(path, baseline, now));
      await breathe();
    }
    return draft.withChanges(changes.filter(({ hunks }) => hunks.length > 0));
  }

  /** Work that has had its verdict joins the baseline. The rest is carried over, so that none is left unjudged. */
  private beginTask(): void {
    this.hasWritten = false;
    if (this.state === 'due') return;
    if (this.writes.size > 0) this.earlier = this.writes;
    const isCarried = (path: string): boolean => this.state === 'unchecked' && this.pending.has(path);
    this.writes = new Map([...this.writes].filter(([path]) => isCarried(path)));
  }

  private noteWrite({ path, base, draft }: StoredChange): void {
    const known = this.pending.get(path);
    // A change over another base is the same work, carried over to what the user's file holds now.
    if (known && !isSameStored(known.base, base)) return;
    const from = known ? known.draft : base;
    if (isSameStored(from, draft)) return;
    const writes = this.writes.get(path) ?? [];
    const last = writes.at(-1);
    const continues = last !== undefined && isSameStored(last.to, from);
    this.writes.set(path, [
      ...(continues ? writes.slice(0, -1) : writes),
      { from: continues ? last.from : from, to: draft },
    ]);
    this.hasWritten = true;
    this.state = 'due';
  }

  private remember(change: StoredChange): void {
    if (change.hunks.length > 0) this.pending.set(change.path, change);
    else this.pending.delete(change.path);
  }

  /** A file as it would be without these writes. The user's edits stay, except those within the written lines. */
  private without(path: string, writes: Write[], now: FileVersion | undefined): FileVersion | undefined {
    let baseline = this.forms.load(writes[0]?.from);
    for (const [index, { to }] of writes.entries()) {
      const next = writes[index + 1];
      const later = next ? this.forms.load(next.from) : now;
      const written = this.forms.load(to);
      if (!isSameVersion(written, later)) baseline = rebase(changeBetween(path, written, baseline), later).draft;
    }
    return baseline;
  }
}
