// Each change names all the hunks of its file. So that the log grows with the edits and not with their square, a long
// list of hunks is stored as its difference from the previous long list of the same file.
import { getOrCreate, keepNewest } from '../base/maps.js';
import type { StoredChange, StoredHunk } from '../protocol/events/changes.js';
import type { RecordedEvent } from '../protocol/events/events.js';

/** A hunk, placed by its distance from the one before. An edit elsewhere in the file does not alter it. */
type Row = [
  id: string,
  scope: StoredHunk['scope'],
  baseGap: number,
  baseLength: number,
  draftGap: number,
  draftLength: number,
  conflict?: string,
];
type Splice = [at: number, removed: number, ...added: Row[]];

interface ListVersion {
  earlier: ListVersion | undefined;
  splices: Splice[];
}

const MAX_PLAIN_HUNKS = 8;
/** Rows become the arguments of a call, and the number of arguments is limited. */
const MAX_ROWS_IN_SPLICE = 1000;
const KEPT_VERSIONS = 3;

/** The long lists of one log. Every event of the log must pass through `unpack`, in order. */
export class HunkLists {
  private readonly histories = new Map<string, ListHistory>();

  /** A copy of an event in its stored form. */
  pack<T extends RecordedEvent>(event: T): T {
    const latest = new Map<string, Row[]>();
    const copy = withOwnChanges(event) as T;
    for (const [key, change] of changesIn(copy)) {
      if (change.hunks.length <= MAX_PLAIN_HUNKS) continue;
      const rows = rowsOf(change.hunks);
      const splices = splicesBetween(latest.get(key) ?? this.histories.get(key)?.latestRows() ?? [], rows);
      Object.assign(change, { hunks: { $splices: splices } });
      latest.set(key, rows);
    }
    return copy;
  }

  /** Gives a stored event its lists back. They are worked out when read, since all of them would not fit in memory. */
  unpack<T extends RecordedEvent>(event: T): T {
    for (const [key, change] of changesIn(event)) {
      const stored = change.hunks as StoredHunk[] | { $splices: Splice[] };
      if (Array.isArray(stored)) continue;
      const history = getOrCreate(this.histories, key, () => new ListHistory());
      const version = history.add(stored.$splices);
      Object.defineProperty(change, 'hunks', { get: () => hunksOf(history.rowsAt(version)) });
    }
    return event;
  }
}

/** The long lists of one file in one layer. */
class ListHistory {
  private latest: ListVersion | undefined;
  private readonly recent = new Map<ListVersion, Row[]>();

  add(splices: Splice[]): ListVersion {
    this.latest = { earlier: this.latest, splices };
    return this.latest;
  }

  latestRows(): Row[] {
    return this.latest ? this.rowsAt(this.latest) : [];
  }

  rowsAt(version: ListVersion): Row[] {
    const steps: ListVersion[] = [];
    let start: ListVersion | undefined = version;
    for (; start && !this.recent.has(start); start = start.earlier) steps.push(start);
    const rows = [...((start && this.recent.get(start)) ?? [])];
    for (const { splices } of steps.reverse()) for (const splice of splices) rows.splice(...splice);

    this.recent.set(version, rows);
    keepNewest(this.recent, KEPT_VERSIONS);
    return rows;
  }
}

/** The changes in an event, each with the key of its list. */
function changesIn(event: RecordedEvent, agent = ''): [key: string, change: StoredChange][] {
  if (event.type === 'agent-step') return changesIn(event.event, event.id);
  if (event.type === 'change') return [[`${agent} ${event.layer} ${event.path}`, event]];
  if (event.type !== 'writing' && event.type !== 'decision') return [];
  return event.steps.flatMap(({ layer, before, after }) =>
    [before, after].map((change): [string, StoredChange] => [`${agent} ${layer} ${event.path}`, change]),
  );
}

/** A copy that shares none of its changes with the event. */
function withOwnChanges(event: RecordedEvent): RecordedEvent {
  if (event.type === 'agent-step') return { ...event, event: withOwnChanges(event.event) };
  if (event.type !== 'writing' && event.type !== 'decision') return { ...event };
  const steps = event.steps.map(({ layer, before, after }) => ({ layer, before: { ...before }, after: { ...after } }));
  return { ...event, steps };
}

function rowsOf(hunks: StoredHunk[]): Row[] {
  return hunks.map(({ id, scope, base, draft, conflict }, index) => {
    const previous = hunks[index - 1];
    const baseGap = base.start - (previous?.base.end ?? 0);
    const draftGap = draft.start - (previous?.draft.end ?? 0);
    const row: Row = [id, scope, baseGap, base.end - base.start, draftGap, draft.end - draft.start];
    if (conflict) row.push(conflict);
    return row;
  });
}

function hunksOf(rows: Row[]): StoredHunk[] {
  let baseEnd = 0;
  let draftEnd = 0;
  return rows.map(([id, scope, baseGap, baseLength, draftGap, draftLength, conflict]) => {
    baseEnd += baseGap + baseLength;
    draftEnd += draftGap + draftLength;
    const base = { start: baseEnd - baseLength, end: baseEnd };
    const draft = { start: draftEnd - draftLength, end: draftEnd };
    return conflict ? { id, conflict, scope, base, draft } : { id, scope, base, draft };
  });
}

/** The position of each splice refers to the list after the earlier splices have been applied. */
function splicesBetween(from: Row[], to: Row[]): Splice[] {
  const places = new Map(from.map(([id], index) => [id, index]));
  const splices: Splice[] = [];
  let added: Row[] = [];
  let fromAt = 0;
  const splice = (toAt: number, fromEnd: number): void => {
    if (added.length > 0 || fromEnd > fromAt) splices.push([toAt - added.length, fromEnd - fromAt, ...added]);
    added = [];
    fromAt = fromEnd;
  };
  for (const [toAt, row] of to.entries()) {
    const place = places.get(row[0]) ?? -1;
    if (place >= fromAt && isSameRow(row, from[place])) {
      splice(toAt, place);
      fromAt++;
    } else if (added.push(row) === MAX_ROWS_IN_SPLICE) splice(toAt + 1, fromAt);
  }
  splice(to.length, from.length);
  return splices;
}

function isSameRow(a: Row, b: Row | undefined): boolean {
  return a.length === b?.length && a.every((field, index) => field === b[index]);
}
