import { orUndefined } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import type { RecordedEvent, ToolCall, ToolErrorKind } from '../protocol/events/events.js';

type Result = Extract<RecordedEvent, { type: 'tool-result' }>;

interface Turn {
  calls: ToolCall[];
  isNew: boolean;
  hasWorked: boolean;
  hasFailed: boolean;
}

/** Timings, which differ between two runs of a command whose output is otherwise the same. */
const TIMES = /\d[\d.]*\s?(?:[mµn]?s|sec(?:ond)?s?)\b|duration_ms:? [\d.]+|\d\d:\d\d:\d\d[\d.]*/g;
const RESET_EVENTS = new Set(['run-start', 'steer', 'follow-up', 'attempt', 'edited', 'decision', 'answer']);

/** Counts failed and repeated turns, as a fold over the event log. New input from the user resets the counts. */
export class StallDetector {
  /** The errors of the latest unbroken series of failed calls. */
  errors: ToolErrorKind[] = [];
  /** How many of these errors the model has been asked to reflect on. */
  errorsAnswered = 0;
  /** The latest replies that were neither a call nor an answer. */
  repliesWithoutCall = 0;
  /** The latest turns in which nothing worked. */
  failedTurns = 0;
  /** The latest turns in which every call had to wait, for a plan or a steer. */
  waitingTurns = 0;
  /** The latest turns that brought no new result and no new draft. */
  staleTurns = 0;
  /** The results that the model has seen since the draft last changed. */
  private readonly results = new Set<string>();
  private readonly rereads = new Set<string>();
  /** Every version of every file. Going back to an earlier version is no progress. */
  private readonly drafts = new Set<string>();
  private turn = newTurn([]);

  apply(event: RecordedEvent): void {
    if (RESET_EVENTS.has(event.type)) this.reset();
    if (event.type === 'pruned' || event.type === 'summarised') this.allowRereads();
    if (event.type === 'reply') this.turn = newTurn(event.calls);
    if (event.type === 'tool-result') this.applyResult(event);
    if (event.type === 'note' && event.correction === 'errors') this.errorsAnswered = this.errors.length;
    if (event.type === 'note' && (event.correction === 'markup' || event.correction === 'cut-off'))
      this.repliesWithoutCall++;
    if (event.type === 'change' && isFirst(this.drafts, `${event.path} ${event.draft?.type} ${event.draft?.content}`)) {
      for (const known of [this.results, this.rereads]) known.clear();
      this.turn.isNew = true;
    }
  }

  reset(): void {
    this.errors = [];
    this.errorsAnswered = this.repliesWithoutCall = this.failedTurns = this.waitingTurns = this.staleTurns = 0;
    for (const known of [this.results, this.rereads, this.drafts]) known.clear();
  }

  /** After a compaction, each result may be read again. Only once, since repeated reads cause compactions too. */
  private allowRereads(): void {
    for (const result of this.results) if (isFirst(this.rereads, result)) this.results.delete(result);
  }

  private applyResult({ callId, name, status, content, fault, isWait, isReleased }: Result): void {
    const { turn } = this;
    const call = turn.calls.find(({ id }) => id === callId);
    if (isFirst(this.results, sha256(name, canonical(call?.arguments ?? ''), content.replace(TIMES, ''))) || isWait)
      turn.isNew = true;
    this.repliesWithoutCall = 0;
    // A call that has to wait has neither failed nor worked.
    if (fault) {
      this.errors = [...this.errors, fault];
      turn.hasFailed = true;
    } else if (status !== 'held' && status !== 'gated') {
      this.errors = [];
      this.errorsAnswered = 0;
      turn.hasWorked = true;
    }
    if (isReleased || call !== turn.calls.at(-1)) return;
    this.staleTurns = turn.isNew ? 0 : this.staleTurns + 1;
    this.failedTurns = turn.hasWorked ? 0 : this.failedTurns + Number(turn.hasFailed);
    this.waitingTurns = turn.hasWorked || turn.hasFailed ? 0 : this.waitingTurns + 1;
  }
}

function newTurn(calls: ToolCall[]): Turn {
  return { calls, isNew: false, hasWorked: false, hasFailed: false };
}

function isFirst(known: Set<string>, key: string): boolean {
  return known.size < known.add(key).size;
}

/** The same for arguments that differ only in their order or spacing. */
function canonical(text: string): string {
  const entries = (): [string, unknown][] => Object.entries(JSON.parse(text) as object);
  return orUndefined(() => JSON.stringify(entries().sort(([a], [b]) => a.localeCompare(b)))) ?? text;
}
