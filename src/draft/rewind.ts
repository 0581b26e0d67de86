// A rewind takes the draft back, and leaves the user's files as their decisions have made them since. So the earlier
// draft is carried over those decisions, which are no edits of the user's and must not pass for such.
import { isSameStored, type StoredChange } from '../store/changes.js';
import type { LoggedEvent } from '../store/events.js';
import type { Timeline } from '../store/timeline.js';
import {
  changeBetween,
  hunksMeet,
  inheritConflicts,
  inheritFromSameDraft,
  redraft,
  rejectHunks,
  type FileChange,
  type Hunk,
} from './file-change.js';
import { rebase } from './rebase.js';
import type { Entry, StoredForms } from './stored-forms.js';
import { storedLayer } from './stored-layer.js';
import { withLaterMarks } from './undo.js';
import { isSameVersion } from './version.js';

type DecisionEvent = Extract<LoggedEvent, { type: 'decision' }>;
type Step = Entry['steps'][number];

/** One file's change as it is carried over decisions. `states[n]` is what the first n of them leave. */
interface Course {
  decisions: DecisionEvent[];
  states: FileChange[];
}

/** The draft as it was after the event numbered `upTo`, over the files as the latest decisions have left them. */
export class EarlierDraft {
  private readonly decisions = new Map<string, DecisionEvent[]>();
  private readonly drafts = new Map<number, Map<string, StoredChange>>();
  private readonly courses = new Map<string, Course>();

  constructor(
    private readonly upTo: number,
    private readonly timeline: Timeline,
    private readonly forms: StoredForms,
  ) {
    for (const event of timeline.since(1)) {
      if (event.type !== 'decision') continue;
      const known = this.decisions.get(event.path) ?? [];
      this.decisions.set(event.path, known);
      known.push(event);
    }
  }

  /** Those that may have hunks. */
  get paths(): string[] {
    const written = [...this.decisions.keys()].filter((path) => this.isWrittenSince(path));
    return [...new Set([...this.draftAfter(this.upTo).keys(), ...written])];
  }

  isWrittenSince(path: string): boolean {
    return this.standingDecisions(path, this.upTo).some(({ write }) => write);
  }

  changeOf(path: string): FileChange {
    return this.carried(path, this.upTo, Infinity, { keepsRejected: true });
  }

  /** The file's change after the event `upTo`, carried over the decisions before the event `until`. */
  private carried(
    path: string,
    upTo: number,
    until: number,
    { keepsRejected }: { keepsRejected: boolean },
  ): FileChange {
    const key = `${upTo} ${String(keepsRejected)} ${path}`;
    const course = this.courses.get(key) ?? this.courseFrom(path, upTo, keepsRejected);
    this.courses.set(key, course);
    const due = course.decisions.filter(({ seq }) => seq < until);
    for (const decision of due.slice(course.states.length - 1))
      course.states.push(this.carriedOver(decision, course.states.at(-1) ?? noChange(path), upTo));
    return course.states[due.length] ?? noChange(path);
  }

  private courseFrom(path: string, upTo: number, keepsRejected: boolean): Course {
    const stored = this.draftAfter(upTo).get(path);
    const counts = ({ write, decision }: DecisionEvent): boolean =>
      write !== undefined || (decision === 'reject' && !keepsRejected);
    return {
      decisions: this.standingDecisions(path, upTo).filter(counts),
      states: [stored ? this.forms.loadChange(stored) : noChange(path)],
    };
  }

  private carriedOver(event: DecisionEvent, change: FileChange, upTo: number): FileChange {
    const isUnwritten = event.undone === 'accept' || event.undone === 'try';
    if (change.hunks.length === 0 && !isUnwritten) return change;
    const { decision, path, steps, write } = this.forms.loadEntry(event);
    const step = steps.find(({ layer }) => layer === 'draft');
    const current = rebase(change, write ? write.from : step?.before.base);
    if (step && decision === 'reject') return withoutRejected(current, step);
    // What was in the file then, and has been taken out of it since, belongs in the draft.
    if (step && isUnwritten) return withLaterMarks(redraft(rebase(step.after, write?.to), current.draft), current);
    if (!step || (decision !== 'accept' && decision !== 'try')) return rebase(current, write?.to);

    const shared = this.carried(path, this.timeline.lastSharedBy(upTo, event.seq), event.seq, { keepsRejected: false });
    return afterAccept(current, rebase(shared, current.base), step);
  }

  /** Those after an event, less each that has been taken back since, and less what took it back. */
  private standingDecisions(path: string, after: number): DecisionEvent[] {
    const standing: DecisionEvent[] = [];
    for (const event of this.decisions.get(path) ?? []) {
      if (event.seq <= after) continue;
      const undone = standing.findIndex(({ batch, decision }) => batch === event.batch && decision !== 'undo');
      if (undone >= 0) standing.splice(undone, 1);
      else standing.push(event);
    }
    return withoutTrialsTakenBack(standing);
  }

  private draftAfter(seq: number): Map<string, StoredChange> {
    const draft = this.drafts.get(seq) ?? storedLayer('draft', this.timeline.inForce(seq)).changes;
    this.drafts.set(seq, draft);
    return draft;
  }
}

function noChange(path: string): FileChange {
  return { path, base: undefined, draft: undefined, hunks: [] };
}

/** Leaves out each series of tries and take-backs that ends with the file as it began. */
function withoutTrialsTakenBack(decisions: DecisionEvent[]): DecisionEvent[] {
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

function decidedIn({ before, after }: Step): Hunk[] {
  const left = new Set(after.hunks.map(({ id }) => id));
  return before.hunks.filter(({ id }) => !left.has(id));
}

function idsOf(hunks: Hunk[]): Set<string> {
  return new Set(hunks.map(({ id }) => id));
}

function withoutRejected(change: FileChange, step: Step): FileChange {
  const rejected = decidedIn(step);
  return rejectHunks(
    change,
    idsOf(change.hunks.filter((hunk) => rejected.some((one) => hunksMeet(hunk, one, 'base')))),
  );
}

/**
 * A three-way merge of a change with hunks that were accepted from another state of the draft. `shared` is the state
 * that both came from, so only lines that each has since changed in its own way are a conflict.
 */
function afterAccept(change: FileChange, shared: FileChange, step: Step): FileChange {
  const { path } = change;
  const written = step.after.base;
  const merged = rebase(changeBetween(path, shared.draft, change.draft), withAccepted(shared, step));
  const recut = inheritFromSameDraft(changeBetween(path, written, merged.draft), redraft(change, merged.draft));
  const result = inheritConflicts(recut, merged, 'draft');

  // Where a plain rebase comes to the same, it keeps the hunks as they are cut.
  const plain = rebase(change, written);
  const conflicts = result.hunks.filter(({ conflict }) => conflict);
  const isBorneOut = (hunk: Hunk): boolean =>
    Boolean(hunk.conflict) === conflicts.some((other) => hunksMeet(hunk, other, 'draft'));
  return isSameVersion(plain.draft, result.draft) && plain.hunks.every(isBorneOut) ? plain : result;
}

/** An earlier draft, with the accepted hunks in place of the lines that they grew from. */
function withAccepted(earlier: FileChange, step: Step): FileChange['draft'] {
  const back = changeBetween(earlier.path, step.before.draft, earlier.draft);
  const unaccepted = rejectHunks(step.before, idsOf(decidedIn(step))).draft;
  const elsewhere = idsOf(rebase(back, unaccepted).hunks.filter(({ conflict }) => !conflict));
  return rejectHunks(back, idsOf(back.hunks.filter(({ id }) => !elsewhere.has(id)))).draft;
}
