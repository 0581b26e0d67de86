import { isSameStored, type StoredChange, type StoredEntry, type StoredVersion } from '../store/changes.js';
import { beginsTask, type RecordedEvent } from '../store/events.js';
import { isGap, type Evidence } from '../store/verdicts.js';
import type { ChangeSet } from './change-set.js';
import { changeBetween, type FileChange } from './file-change.js';
import { endsDoubt, isInDoubt, testsIn, type Judgement } from './judged-work.js';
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

export interface Scope {
  /** A task that wrote nothing gives way to the latest that did. */
  orEarlier?: boolean | undefined;
  /** In these files of the work, what earlier tasks have left pending counts too. */
  wholeFiles?: ReadonlySet<string>;
}

/** What the user wants of a task. */
export interface Wishes {
  /** All that they have said of it. */
  words: string;
  /** What they have said since the model declared itself blocked. */
  answerToImpasse?: string;
  /** The task before it, if that ended with failing tests. */
  previous?: { words: string; failing: string[] } | undefined;
}

interface Task {
  writes: Map<string, Write[]>;
  wishes: Wishes;
  judgement?: Judgement;
  /** Some of its work has reached the user's files. */
  isAccepted?: true;
}

/**
 * What the current task has written to the draft, as a fold over the event log. It is the subject of a verdict.
 * Accepting, committing or stopping changes nothing here, since none of them changes what the draft holds.
 */
export class TaskWork {
  /** Whether the draft has been written to since the task began. */
  hasWritten = false;
  /** 'due': it awaits a verdict. 'unchecked': its verdict has a gap, or ran nothing. */
  private state: 'due' | 'unchecked' | 'checked' = 'checked';
  private current: Task = { writes: new Map(), wishes: { words: '' } };
  /** The latest earlier task that wrote anything. */
  private earlier = this.current;
  /** The earlier tasks whose hunks may still be pending. */
  private past: Task[] = [];
  private readonly pending = new Map<string, StoredChange>();

  constructor(private readonly forms: StoredForms) {}

  get paths(): string[] {
    return [...this.current.writes.keys()];
  }

  /** Whether some of the work has had no verdict. */
  get isDue(): boolean {
    return this.state === 'due';
  }

  get hasVerdict(): boolean {
    return this.current.judgement !== undefined;
  }

  /** The pending files of earlier tasks on which a check has not passed, by that check. `later` is a verdict that is being given. */
  leftInDoubt(later?: Evidence): Map<string, string[]> {
    const files = new Map<string, string[]>();
    for (const task of this.past.filter((other) => !later || other !== this.judgedBy(later))) {
      const { judgement } = task;
      if (!judgement || !isInDoubt(judgement) || (later && endsDoubt(later, judgement))) continue;
      const { command = '' } = judgement.evidence;
      const paths = new Set([...(files.get(command) ?? []), ...this.pendingPathsOf(task)]);
      if (paths.size > 0) files.set(command, [...paths]);
    }
    return files;
  }

  apply(event: RecordedEvent): void {
    if (beginsTask(event)) this.beginTask();
    switch (event.type) {
      case 'task':
      case 'steer':
      case 'follow-up':
        return this.hear(event.message);
      case 'goal-start':
        if (beginsTask(event)) this.hear(event.text);
        if (event.continuesTask) this.current = this.subject({ orEarlier: true });
        return;
      case 'goal-end':
        if (event.impasse !== undefined) this.current.wishes.answerToImpasse = '';
        return;
      case 'decision':
        this.noteDecision(event);
        for (const { layer, after } of event.steps) if (layer === 'draft') this.remember(after);
        return;
      case 'change':
        if (event.layer !== 'draft') return;
        if (!event.followsWorkspace) this.noteWrite(event);
        return this.remember(event);
      case 'verdict':
        return event.evidence.hunks ? undefined : this.noteVerdict(event.evidence);
      case 'attempt':
      case 'sent-back':
        // If the repair is cut short, the next task goes on with this work.
        if (this.current.writes.size > 0) this.state = 'due';
        return;
      default:
        return;
    }
  }

  reset(): void {
    this.hasWritten = false;
    this.state = 'checked';
    this.current = this.earlier = { writes: new Map(), wishes: { words: '' } };
    this.past = [];
    this.pending.clear();
  }

  wishes(scope: Scope): Wishes {
    return this.subject(scope).wishes;
  }

  /** The files of `draft`, with the task's work as its changes. Without those hunks they are the baseline. */
  async within(draft: Snapshot, files: Pick<ChangeSet, 'read'>, scope: Scope = {}): Promise<Snapshot> {
    const { overlay } = draft;
    const pending = new Map(draft.changes.map((change) => [change.path, change]));
    const { writes } = this.subject(scope);
    const changes: FileChange[] = [];
    const breathe = pace();
    for (const path of [...writes.keys()].sort()) {
      // A file that cannot be read is in no replica either.
      const now = overlay.has(path) ? overlay.get(path) : await files.read(path).catch(() => null);
      if (now === null) continue;
      const baseline = this.without(path, writes.get(path) ?? [], now);
      const change = pending.get(path);
      const isWhole = change && (isSameVersion(change.base, baseline) || scope.wholeFiles?.has(path));
      changes.push(isWhole ? change : changeBetween(path, baseline, now));
      await breathe();
    }
    return draft.withChanges(changes.filter(({ hunks }) => hunks.length > 0));
  }

  private subject({ orEarlier }: Scope): Task {
    return orEarlier && this.current.writes.size === 0 ? this.earlier : this.current;
  }

  private judgedBy({ judged = [] }: Evidence): Task {
    return this.subject({ orEarlier: judged.length > 0 });
  }

  private pendingPathsOf({ writes }: Task): string[] {
    return [...writes.keys()].filter((path) => this.pending.has(path));
  }

  /** Work that has had its verdict joins the baseline. The rest is carried over, so that none is left unjudged. */
  private beginTask(): void {
    const { current, state } = this;
    const pendingPaths = this.pendingPathsOf(current);
    this.hasWritten = false;
    if (state === 'due' && (pendingPaths.length > 0 || current.isAccepted)) return;
    if (state === 'due') this.state = 'checked';
    if (current.writes.size > 0) this.earlier = current;
    this.past = this.past.filter((task) => task !== current && this.pendingPathsOf(task).length > 0);
    if (state === 'checked') this.past.push(current);

    const writes = new Map([...current.writes].filter(([path]) => state === 'unchecked' && this.pending.has(path)));
    const { words } = current.wishes;
    const failing = current.judgement ? testsIn(current.judgement.evidence, 'failing-test') : [];
    const previous = failing.length > 0 ? { words, failing } : undefined;
    this.current = { writes, wishes: { words: writes.size > 0 ? words : '', previous } };
  }

  private hear(message: string): void {
    const { wishes } = this.current;
    wishes.words += `${message}\n`;
    if (wishes.answerToImpasse !== undefined) wishes.answerToImpasse += `${message}\n`;
  }

  private noteDecision({ decision, undone, path, write }: StoredEntry): void {
    for (const task of [...this.past, this.current].filter(({ writes }) => writes.has(path))) {
      if (write) task.isAccepted = true;
      if (task.judgement && (undone ?? decision) === 'reject') task.judgement.isPartlyRejected = !undone;
    }
  }

  private noteVerdict(evidence: Evidence): void {
    const { outcome, findings } = evidence;
    // Work with a flag is held back by that, and is not to be flagged again in every later task.
    const isUnchecked = outcome === 'unchecked' || (findings.some(isGap) && !findings.some(({ hunks }) => hunks));
    this.state = isUnchecked ? 'unchecked' : 'checked';
    const cleared = this.past.filter(({ judgement }) => !isUnchecked && judgement && endsDoubt(evidence, judgement));
    for (const task of [...cleared, this.judgedBy(evidence)]) task.judgement = { evidence, isPartlyRejected: false };
  }

  private noteWrite({ path, base, draft }: StoredChange): void {
    const known = this.pending.get(path);
    // A change over another base is the same work, carried over to what the user's file holds now.
    if (known && !isSameStored(known.base, base)) return;
    const from = known ? known.draft : base;
    if (isSameStored(from, draft)) return;
    const writes = this.current.writes.get(path) ?? [];
    const last = writes.at(-1);
    const continues = last !== undefined && isSameStored(last.to, from);
    this.current.writes.set(path, [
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

  /** Takes the writes back out of a file. An edit of the user's stays, unless it is in lines that were written. */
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
