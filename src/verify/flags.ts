import type { StoredForms } from '../draft/stored-forms.js';
import type { StoredChange } from '../store/changes.js';
import type { RecordedEvent } from '../store/events.js';
import type { Evidence, Finding } from '../store/verdicts.js';
import { hunkTextsOf, type HunkText } from './hunk-text.js';

interface Flag {
  finding: Finding;
  /** The check that gave it. */
  command: string | undefined;
  hunks: Set<string>;
}

/**
 * The warnings and notes on hunks, as a fold over the event log. One stays until the user decides its hunks, or until
 * the same check has run to its end on them and found nothing.
 */
export class Flags {
  private flags: Flag[] = [];
  /** Hunks of work on which the check failed, and has not passed since. */
  private readonly failing = new Set<string>();
  private readonly pending = new Map<string, StoredChange>();

  constructor(private readonly forms: StoredForms) {}

  /** Those on pending hunks. */
  get open(): Finding[] {
    return this.on(this.pendingIds);
  }

  get hasFailingWork(): boolean {
    return [...this.pendingIds].some((id) => this.failing.has(id));
  }

  on(ids: ReadonlySet<string>): Finding[] {
    return this.flags
      .map(({ finding, hunks }) => ({ ...finding, hunks: [...hunks].filter((id) => ids.has(id)) }))
      .filter(({ hunks }) => hunks.length > 0);
  }

  apply(event: RecordedEvent): void {
    if (event.type === 'verdict') this.judge(event.evidence);
    if (event.type !== 'change' || event.layer !== 'draft') return;
    const earlier = this.pending.get(event.path);
    if (earlier) this.carryOver(earlier, event);
    if (event.hunks.length > 0) this.pending.set(event.path, event);
    else this.pending.delete(event.path);
  }

  reset(): void {
    this.flags = [];
    this.failing.clear();
    this.pending.clear();
  }

  private get pendingIds(): Set<string> {
    return new Set([...this.pending.values()].flatMap(({ hunks }) => hunks.map(({ id }) => id)));
  }

  private judge({
    command,
    outcome,
    findings,
    hunks: selection,
    judged = selection ?? [...this.pendingIds],
  }: Evidence): void {
    const raised = findings.flatMap((finding) =>
      finding.hunks ? { finding, command, hunks: new Set(finding.hunks) } : [],
    );
    const hasRun = outcome === 'passed' || outcome === 'old-failures';
    for (const flag of this.flags) {
      const replacements = raised.filter(({ finding }) => !finding.isNote || flag.finding.isNote);
      const settled = hasRun && flag.command === command ? judged : replacements.flatMap(({ hunks }) => [...hunks]);
      for (const id of settled) flag.hunks.delete(id);
    }
    this.flags = [...this.flags.filter(({ hunks }) => hunks.size > 0), ...raised];

    if (selection) return;
    if (outcome === 'passed') this.failing.clear();
    for (const id of judged) {
      if (outcome === 'failed') this.failing.add(id);
      else if (hasRun) this.failing.delete(id);
    }
  }

  /** A hunk gets a new id when an edit beside it joins it. Its flags follow its lines. */
  private carryOver(earlier: StoredChange, change: StoredChange): void {
    const ids = new Set(change.hunks.map(({ id }) => id));
    const sets = [this.failing, ...this.flags.map(({ hunks }) => hunks)];
    const isGone = ({ id }: { id: string }): boolean => !ids.has(id) && sets.some((set) => set.has(id));
    if (ids.size === 0 || !earlier.hunks.some(isGone)) return;
    const known = new Set(earlier.hunks.map(({ id }) => id));
    const fresh = hunkTextsOf(this.forms.loadChange(change)).filter(({ id }) => !known.has(id));
    for (const gone of hunkTextsOf(this.forms.loadChange(earlier)).filter(isGone))
      for (const heir of fresh.filter((hunk) => stillDoes(hunk, gone)))
        for (const set of sets) if (set.has(gone.id)) set.add(heir.id);
  }
}

/** Whether a hunk still has the lines that another brought, or still takes away what that one did. */
function stillDoes({ added, removed }: HunkText, earlier: HunkText): boolean {
  const linesOf = (text: string): string[] => text.split('\n').flatMap((line) => (/\w/.test(line) ? line.trim() : []));
  const lines = new Set(linesOf(added));
  const brought = linesOf(earlier.added);
  return brought.length > 0 ? brought.every((line) => lines.has(line)) : removed.includes(earlier.removed);
}
