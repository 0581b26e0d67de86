import {
  hasHunks,
  isSameStored,
  type StoredChange,
  type StoredDecision,
  type StoredVersion,
} from '../../protocol/events/changes.js';
import { beginsTask, type RecordedEvent } from '../../protocol/events/events.js';
import type { Evidence } from '../../protocol/events/verdicts.js';
import { DamagedContentError } from '../../store/content-store.js';
import type { ChangeSerializer } from '../changes/change-serializer.js';
import type { ChangeSet } from '../changes/change-set.js';
import { diffAhead, pauseIfLarge } from '../changes/diff/diff-ahead.js';
import { changeBetween, type FileChange } from '../changes/file-change.js';
import { rebase } from '../changes/rebase.js';
import type { Snapshot } from '../changes/snapshot.js';
import { isSameVersion, type FileVersion } from '../changes/version.js';
import { createYielder } from '../files/walk.js';
import { isInconclusive, VerdictHistory } from './verdict-history.js';

/** One or more writes to a file of the draft, with nothing of the user's between them. */
interface Write {
  from: StoredVersion | undefined;
  to: StoredVersion | undefined;
}

export interface Scope {
  /** If the current task wrote nothing, use the latest task that wrote something. */
  orEarlier?: boolean | undefined;
  /** In these files of the work, what earlier tasks have left pending counts too. */
  wholeFiles?: ReadonlySet<string>;
}

/** What the user wants of a task. */
export interface Instructions {
  /** All that the user has said about the task. */
  words: string;
  /** Why the model declared itself blocked, and what the user has said since. */
  impasse?: { reason: string; answer: string };
  /** The latest earlier task with a verdict, if that had failing tests. `areOld`: they failed before that task too. */
  previous?: { words: string; failing: string[]; areOld?: boolean } | undefined;
}

interface Task {
  writes: Map<string, Write[]>;
  instructions: Instructions;
  /** All its work was rejected while it awaited a verdict. */
  isDropped?: true;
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
  /** 'due': the work awaits a verdict. 'unchecked': its verdict has a gap, or ran nothing. */
  private state: 'due' | 'unchecked' | 'checked' = 'checked';
  private current: Task = { writes: new Map(), instructions: { words: '' } };
  /** The latest earlier task that wrote anything. */
  private earlier = this.current;
  private verdicts = new VerdictHistory<Task>();
  /** The tasks whose work is pending in each file, or would be after an undo. */
  private readonly authors = new Map<string, Set<Task>>();
  private readonly pending = new Map<string, StoredChange>();

  constructor(private readonly forms: ChangeSerializer) {}

  get paths(): string[] {
    return [...this.current.writes.keys()];
  }

  /** The files in which the current task continues the pending work of an earlier task. */
  get sharedPaths(): string[] {
    return this.paths.filter((path) => this.authorsOf(path).some((task) => task !== this.current));
  }

  get checksSoFar(): string[] {
    return this.verdicts.checks;
  }

  get isDue(): boolean {
    return this.state === 'due';
  }

  get hasVerdict(): boolean {
    return this.verdicts.latestOn(this.current) !== undefined;
  }

  /**
   * The pending files of earlier tasks on which a check has not passed, by that check. They are in the baseline, where
   * they would pass for the user's own. `evidence` is a verdict that is being given.
   */
  unverifiedEarlierFiles(evidence?: Evidence): Map<string, Set<string>> {
    const next = evidence && { task: this.judgedBy(evidence), evidence };
    const files = new Map<string, Set<string>>();
    for (const task of new Set([...this.pending.keys()].flatMap((path) => this.authorsOf(path)))) {
      if (task === this.current || task === next?.task) continue;
      for (const check of this.verdicts.checksOwedBy(task, next))
        files.set(check, new Set([...(files.get(check) ?? []), ...this.pendingPathsOf(task)]));
    }
    return files;
  }

  apply(event: RecordedEvent): void {
    if (beginsTask(event)) this.beginTask();
    switch (event.type) {
      case 'task':
      case 'steer':
      case 'follow-up':
        return this.addInstruction(event.message);
      case 'goal-start':
        if (beginsTask(event)) this.addInstruction(event.text);
        if (event.continuesTask) this.current = this.subject({ orEarlier: true });
        return;
      case 'goal-end':
        if (event.impasse !== undefined) this.current.instructions.impasse = { reason: event.impasse, answer: '' };
        return;
      case 'decision':
        this.noteDecision(event);
        for (const { layer, after } of event.steps) if (layer === 'draft') this.remember(after);
        return;
      case 'change':
        if (event.layer !== 'draft') return;
        if (event.movedFrom !== undefined) this.noteUsersMove(event.movedFrom, event.path);
        else if (event.followsWorkspace) this.noteEditOfDeleted(event);
        else this.noteWrite(event);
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
    this.current = this.earlier = { writes: new Map(), instructions: { words: '' } };
    this.verdicts = new VerdictHistory();
    this.authors.clear();
    this.pending.clear();
  }

  instructions(scope: Scope): Instructions {
    return this.subject(scope).instructions;
  }

  /** The files of `draft`, with the task's work as its changes. Without those hunks they are the baseline. */
  async within(draft: Snapshot, files: Pick<ChangeSet, 'read'>, scope: Scope = {}): Promise<Snapshot> {
    const { overlay } = draft;
    const pending = new Map(draft.changes.map((change) => [change.path, change]));
    const { writes } = this.subject(scope);
    const changes: FileChange[] = [];
    const yieldToEventLoop = createYielder();
    for (const path of [...writes.keys()].sort()) {
      // A file that cannot be read is in no replica either.
      const now = overlay.has(path) ? overlay.get(path) : await files.read(path).catch(() => null);
      if (now === null) continue;
      const change = pending.get(path);
      const baseline = await this.without(path, writes.get(path) ?? [], now, change).catch((error: unknown) => {
        if (!(error instanceof DamagedContentError)) throw error;
        // Where the store has lost a step of the work, what is pending stands for it.
        return change ? change.base : now;
      });
      const isWhole = change && (isSameVersion(change.base, baseline) || scope.wholeFiles?.has(path));
      if (!isWhole) await diffAhead(baseline, now);
      changes.push(isWhole ? change : changeBetween(path, baseline, now));
      await yieldToEventLoop();
    }
    return draft.withChanges(changes.filter(({ hunks }) => hunks.length > 0));
  }

  private subject({ orEarlier }: Scope): Task {
    return orEarlier && this.current.writes.size === 0 ? this.earlier : this.current;
  }

  private judgedBy({ judged = [] }: Evidence): Task {
    return this.subject({ orEarlier: judged.length > 0 });
  }

  private authorsOf(path: string): Task[] {
    return [...(this.authors.get(path) ?? [])];
  }

  private pendingPathsOf(task: Task): string[] {
    return [...task.writes.keys()].filter((path) => this.pending.has(path) && this.authors.get(path)?.has(task));
  }

  /** Work that has had its verdict joins the baseline. The rest is carried over, so that none is left unjudged. */
  private beginTask(): void {
    const { current: last, state } = this;
    const pendingPaths = this.pendingPathsOf(last);
    this.hasWritten = false;
    if (state === 'due' && (pendingPaths.length > 0 || last.isAccepted)) return;
    if (state === 'due') {
      this.state = 'checked';
      last.isDropped = true;
    }
    if (last.writes.size > 0) this.earlier = last;

    const carried = state === 'unchecked' ? pendingPaths : [];
    const words = carried.length > 0 ? last.instructions.words : '';
    this.current = { writes: new Map(), instructions: { words, previous: this.failuresLeftBy(last) } };
    for (const path of carried) this.takeOver(path, last);
  }

  private failuresLeftBy(task: Task): Instructions['previous'] {
    const { words, previous } = task.instructions;
    const evidence = this.verdicts.latestOn(task);
    if (!evidence || evidence.outcome === 'unchecked') return previous;
    const { failing = [], outcome } = evidence;
    return failing.length > 0 ? { words, failing, areOld: outcome === 'old-failures' } : undefined;
  }

  /** Makes another task's work in a file a part of the current one. */
  private takeOver(path: string, task: Task): void {
    const { writes } = this.current;
    writes.set(path, [...(task.writes.get(path) ?? []), ...(writes.get(path) ?? [])]);
    this.authors.get(path)?.add(this.current).delete(task);
  }

  private addInstruction(message: string): void {
    const { instructions } = this.current;
    instructions.words += `${message}\n`;
    if (instructions.impasse) instructions.impasse.answer += `${message}\n`;
  }

  private noteDecision({ decision, undone, path, write }: StoredDecision): void {
    for (const task of this.authorsOf(path)) {
      if (write) task.isAccepted = true;
      if ((undone ?? decision) === 'reject') this.verdicts.noteReject(task, { isUndone: undone !== undefined });
      if (undone && task.isDropped && task !== this.current) {
        this.takeOver(path, task);
        this.state = 'due';
      }
    }
  }

  private noteVerdict(evidence: Evidence): void {
    this.state = isInconclusive(evidence) ? 'unchecked' : 'checked';
    this.verdicts.add(this.judgedBy(evidence), evidence);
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
    const write = { from: continues ? last.from : from, to: draft };
    this.current.writes.set(path, [...(continues ? writes.slice(0, -1) : writes), write]);
    this.authors.set(path, new Set([...(known ? this.authorsOf(path) : []), this.current]));
    this.hasWritten = true;
    this.state = 'due';
  }

  /** The work in a file goes along when the user moves the file. */
  private noteUsersMove(from: string, to: string): void {
    for (const { writes } of new Set([this.current, this.earlier, ...this.authorsOf(from)])) {
      const moved = writes.get(from);
      if (!moved) continue;
      // Where the draft made the same move, its addition becomes an edit of the file.
      const [first, ...rest] = writes.get(to) ?? [];
      writes.set(to, first && !first.from ? [{ from: moved[0]?.from, to: first.to }, ...rest] : moved);
      writes.delete(from);
    }
    this.authors.set(to, new Set([...this.authorsOf(from), ...this.authorsOf(to)]));
  }

  /** What the user edits in a file that the draft deletes or moves is theirs, and so part of the baseline. */
  private noteEditOfDeleted({ path, base, draft }: StoredChange): void {
    const known = this.pending.get(path);
    if (!known?.base || known.draft || !base || draft) return;
    for (const { writes } of this.authorsOf(path)) {
      const earlier = writes.get(path) ?? [];
      const last = earlier.at(-1);
      if (!last || last.to) continue;
      const done = isSameStored(last.from, known.base) ? [] : [{ from: last.from, to: known.base }];
      writes.set(path, [...earlier.slice(0, -1), ...done, { from: base, to: undefined }]);
    }
  }

  private remember(change: StoredChange): void {
    if (hasHunks(change)) this.pending.set(change.path, change);
    else this.pending.delete(change.path);
  }

  /** Takes the writes back out of a file. An edit of the user's stays, unless it is in lines that were written. */
  private async without(
    path: string,
    writes: Write[],
    now: FileVersion | undefined,
    pending: FileChange | undefined,
  ): Promise<FileVersion | undefined> {
    const load = async (stored: Write['from']): Promise<FileVersion | undefined> => {
      const version = this.forms.load(stored, [pending?.base, now]);
      await pauseIfLarge(version);
      return version;
    };
    let baseline = await load(writes[0]?.from);
    for (const [index, { to }] of writes.entries()) {
      const next = writes[index + 1];
      const later = next ? await load(next.from) : now;
      const written = await load(to);
      if (isSameVersion(written, later)) continue;
      for (const version of [baseline, later]) await diffAhead(written, version);
      baseline = rebase(changeBetween(path, written, baseline), later).draft;
    }
    return baseline;
  }
}
