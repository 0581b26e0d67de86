// A rewind restores an earlier draft, but does not undo what later decisions wrote to the user's files. So the earlier
// draft is carried over those decisions. Their writes must not be mistaken for the user's own edits.
import { getOrCreate } from '../../base/maps.js';
import { isSameStored, type StoredChange } from '../../protocol/events/changes.js';
import type { LoggedEvent } from '../../protocol/events/events.js';
import type { Timeline } from '../../protocol/timeline.js';
import type { ChangeSerializer, DecisionStep } from './change-serializer.js';
import { changeBetween, noChange, redraft, type FileChange } from './file-change.js';
import { acceptedPartOf, acceptOf, afterAccept, withoutRejected } from './merge-decision.js';
import { keepLaterIdsAndConflicts, rebase } from './rebase.js';
import { storedLayer } from './stored-layer.js';
import { isSameVersion, type FileVersion } from './version.js';

type DecisionEvent = Extract<LoggedEvent, { type: 'decision' }>;

/** A change, and the cached result of carrying it over each later decision. */
interface CarriedChange {
  change: FileChange;
  next: Map<DecisionEvent, CarriedChange>;
}

interface Origin {
  /** The old path of a moved file. */
  path?: string | undefined;
  version: FileVersion;
}

/** The draft as it was after the event numbered `upTo`, over the files as the latest decisions have left them. */
export class EarlierDraft {
  private readonly decisions = new Map<string, DecisionEvent[]>();
  /** The decisions that deleted a file, by batch. */
  private readonly deletions = new Map<string, DecisionEvent[]>();
  private readonly drafts = new Map<number, Map<string, StoredChange>>();
  private readonly carriedChanges = new Map<string, CarriedChange>();

  constructor(
    private readonly upTo: number,
    private readonly timeline: Timeline,
    private readonly forms: ChangeSerializer,
  ) {
    for (const event of timeline.since(1)) {
      if (event.type !== 'decision') continue;
      getOrCreate(this.decisions, event.path, () => []).push(event);
      if (event.write && !event.write.to && !event.undone)
        getOrCreate(this.deletions, event.batch, () => []).push(event);
    }
  }

  /** The paths that may have hunks. */
  get paths(): string[] {
    const written = [...this.decisions.keys()].filter((path) => this.isWrittenSince(path));
    return [...new Set([...this.draftAfter(this.upTo).keys(), ...written])];
  }

  isWrittenSince(path: string): boolean {
    return this.standingDecisions(path, this.upTo).some(({ write }) => write);
  }

  changeOf(path: string): FileChange {
    // A hunk that was accepted at a moved file's old path reaches the new path by a merge, like an edit of the user's.
    const isInMovedFile = ({ write, steps: [step] }: DecisionEvent): boolean =>
      Boolean(write?.from && write.to && step?.layer === 'draft' && !step.before.draft && !step.after.draft);
    const writes = this.standingDecisions(path, this.upTo).filter((event) => event.write && !isInMovedFile(event));
    return this.carryOver(path, this.upTo, writes);
  }

  /** The file's change after the event `upTo`, carried over these later decisions. */
  private carryOver(path: string, upTo: number, decisions: DecisionEvent[]): FileChange {
    const stored = this.draftAfter(upTo).get(path);
    let carried = getOrCreate(this.carriedChanges, `${upTo} ${path}`, () => ({
      change: stored ? this.forms.loadChange(stored) : noChange(path, undefined),
      next: new Map(),
    }));
    for (const decision of decisions) {
      const { change, next } = carried;
      carried = getOrCreate(next, decision, () => ({
        change: this.applyDecision(decision, change, upTo),
        next: new Map(),
      }));
    }
    return carried.change;
  }

  /** What the draft after `upTo` and the draft that an accept came from have in common, as of that accept. */
  private sharedWith({ path, seq }: DecisionEvent, upTo: number): FileChange {
    const fork = this.timeline.lastSharedBy(upTo, seq);
    // A draft that saw both an accept and its undo has the accepted lines as pending again.
    const isSeenByBoth = (decided: DecisionEvent, undo: DecisionEvent): boolean =>
      decided.write !== undefined && [upTo, seq].every((end) => this.timeline.hadInForce(end, decided.seq, undo.seq));
    const writes = this.standingDecisions(path, fork, isSeenByBoth).filter(({ write }) => write);
    const decisions = new Set([...writes, ...[upTo, seq].flatMap((end) => this.rejectsInForce(path, end))]);
    const due = [...decisions].filter((other) => other.seq > fork && other.seq < seq);
    due.sort((a, b) => a.seq - b.seq);
    return this.carryOver(path, fork, due);
  }

  private rejectsInForce(path: string, upTo: number): DecisionEvent[] {
    const inForce = (this.decisions.get(path) ?? []).filter(
      ({ seq, decision, undone }) => (undone ?? decision) === 'reject' && this.timeline.hadInForce(upTo, seq, seq),
    );
    const undoneBatches = new Set(inForce.flatMap(({ batch, undone }) => (undone ? batch : [])));
    return inForce.filter(({ batch }) => !undoneBatches.has(batch));
  }

  private applyDecision(event: DecisionEvent, change: FileChange, upTo: number): FileChange {
    const isUnwritten = event.undone === 'accept' || event.undone === 'try';
    if (change.hunks.length === 0 && !isUnwritten) return change;
    const { decision, steps, write } = this.forms.loadDecision(event);
    const step = steps.find(({ layer }) => layer === 'draft');
    const current = rebase(change, write ? write.from : step?.before.base);
    if (step && decision === 'reject') return withoutRejected(current, step);
    // What was in the file then, and has been taken out of it since, belongs in the draft.
    if (step && isUnwritten)
      return keepLaterIdsAndConflicts(redraft(rebase(step.after, write?.to), current.draft), current);
    if (!step || (decision !== 'accept' && decision !== 'try')) return rebase(current, write?.to);

    // Mostly the accept was made on this very draft, and merging would take long to find its result.
    if (isSameChange(current, step.before)) return step.after;
    const shared = rebase(this.sharedWith(event, upTo), current.base);
    const origin = !step.before.base && current.hunks.length > 0 ? this.originOf(event, step) : undefined;
    if (!origin) return afterAccept(current, shared, acceptedPartOf(step, shared));

    // Seen as edits of what the new file started from, its drafts merge line by line.
    const asEdit = ({ path, draft }: FileChange, seq: number): FileChange => {
      const then = origin.path === undefined ? undefined : this.forms.load(this.draftAfter(seq).get(origin.path)?.base);
      return draft
        ? rebase(changeBetween(path, then ?? origin.version, draft), origin.version)
        : noChange(path, origin.version);
    };
    const fork = this.timeline.lastSharedBy(upTo, event.seq);
    return afterAccept(asEdit(current, upTo), asEdit(shared, fork), acceptOf(origin.version, step, shared));
  }

  /**
   * What a file that an accept creates started from: the file that it was moved from, or else an empty one.
   * Undefined if its content was accepted whole.
   */
  private originOf({ batch, write }: DecisionEvent, { after }: DecisionStep): Origin | undefined {
    const isPartial = after.hunks.length > 0;
    const deletions = this.deletions.get(batch) ?? [];
    const moved =
      deletions.find((other) => isSameStored(other.write?.from, write?.to)) ??
      (isPartial && deletions.length === 1 ? deletions[0] : undefined);
    const version = this.forms.load(moved?.write?.from);
    if (version) return { path: moved?.path, version };
    return isPartial && after.base ? { version: { ...after.base, bytes: Buffer.alloc(0) } } : undefined;
  }

  /** The decisions after an event. An undone decision is left out along with its undo, unless `counts` says otherwise. */
  private standingDecisions(
    path: string,
    after: number,
    counts?: (decided: DecisionEvent, undo: DecisionEvent) => boolean,
  ): DecisionEvent[] {
    const standing: DecisionEvent[] = [];
    for (const event of this.decisions.get(path) ?? []) {
      if (event.seq <= after) continue;
      const undone = event.undone && standing.findLast(({ batch, undone }) => batch === event.batch && !undone);
      if (undone && !counts?.(undone, event)) standing.splice(standing.indexOf(undone), 1);
      else standing.push(event);
    }
    return withoutRevertedTrials(standing);
  }

  private draftAfter(seq: number): Map<string, StoredChange> {
    return getOrCreate(this.drafts, seq, () => storedLayer('draft', this.timeline.inForce(seq)).changes);
  }
}

function isSameChange(a: FileChange, b: FileChange): boolean {
  const summaryOf = ({ hunks }: FileChange): string =>
    hunks.map(({ id, conflict }) => `${id} ${Boolean(conflict)}`).join();
  return isSameVersion(a.base, b.base) && isSameVersion(a.draft, b.draft) && summaryOf(a) === summaryOf(b);
}

/** Leaves out each series of tries and reverts that ends with the file as it began. */
function withoutRevertedTrials(decisions: DecisionEvent[]): DecisionEvent[] {
  let standing: DecisionEvent[] = [];
  for (const event of decisions) {
    standing.push(event);
    if (event.decision !== 'take-back') continue;
    const lasting = standing.findLastIndex(({ decision }) => decision === 'accept' || decision === 'undo');
    const first = standing.findIndex(
      ({ decision, write }, index) =>
        index > lasting && decision === 'try' && isSameStored(write?.from, event.write?.to),
    );
    if (first >= 0) standing = standing.filter(({ write }, index) => index < first || !write);
  }
  return standing;
}
