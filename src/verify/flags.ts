import type { StoredChange, StoredHunk } from '../store/changes.js';
import { beginsTask, type RecordedEvent } from '../store/events.js';
import type { Evidence, Finding } from '../store/verdicts.js';

interface Flag {
  finding: Finding;
  /** The check that gave it. */
  command: string | undefined;
  hunks: Set<string>;
  isOfEarlierTask?: true;
}

/**
 * The warnings and notes on hunks, as a fold over the event log. One stays until the user decides its hunks, or until
 * the same check has run to its end on them and found nothing.
 */
export class Flags {
  /** The files in which this task has edited a hunk with an earlier task's warning. Only a new look can clear that. */
  readonly reopenedFiles = new Set<string>();
  private flags: Flag[] = [];
  private readonly pending = new Map<string, StoredChange>();

  /** Those on pending hunks. */
  get open(): Finding[] {
    return this.on(this.pendingIds);
  }

  on(ids: ReadonlySet<string>): Finding[] {
    return this.flags
      .map(({ finding, hunks }) => ({ ...finding, hunks: [...hunks].filter((id) => ids.has(id)) }))
      .filter(({ hunks }) => hunks.length > 0);
  }

  apply(event: RecordedEvent): void {
    if (beginsTask(event)) {
      this.reopenedFiles.clear();
      for (const flag of this.flags) flag.isOfEarlierTask = true;
    }
    if (event.type === 'verdict') this.judge(event.evidence);
    if (event.type !== 'change' || event.layer !== 'draft') return;
    const earlier = this.pending.get(event.path);
    if (earlier) this.carryOver(earlier, event);
    if (event.hunks.length > 0) this.pending.set(event.path, event);
    else this.pending.delete(event.path);
  }

  reset(): void {
    this.flags = [];
    this.reopenedFiles.clear();
    this.pending.clear();
  }

  private get pendingIds(): Set<string> {
    return idsIn([...this.pending.values()].flatMap(({ hunks }) => hunks));
  }

  private judge({
    command,
    outcome,
    findings,
    hunks: selection,
    judged = selection ?? [...this.pendingIds],
  }: Evidence): void {
    const raised = findings.flatMap((finding): Flag[] =>
      finding.hunks ? [{ finding, command, hunks: new Set(finding.hunks) }] : [],
    );
    const hasRun = outcome === 'passed' || outcome === 'old-failures';
    for (const flag of this.flags) {
      const replacements = raised.filter(({ finding }) => !finding.isNote || flag.finding.isNote);
      const settled = hasRun && flag.command === command ? judged : replacements.flatMap(({ hunks }) => [...hunks]);
      for (const id of settled) flag.hunks.delete(id);
    }
    this.flags = [...this.flags.filter(({ hunks }) => hunks.size > 0), ...raised];
  }

  /** A hunk gets a new id when it is edited. Its flags pass to those that now replace the same lines. */
  private carryOver(earlier: StoredChange, { hunks }: StoredChange): void {
    const before = idsIn(earlier.hunks);
    const after = idsIn(hunks);
    const fresh = hunks.filter(({ id }) => !before.has(id));
    for (const flag of this.flags) {
      const gone = earlier.hunks.filter(({ id }) => flag.hunks.has(id) && !after.has(id));
      const heirs = fresh.filter((hunk) => gone.some((other) => meet(hunk, other)));
      for (const { id } of heirs) flag.hunks.add(id);
      if (heirs.length > 0 && flag.isOfEarlierTask && !flag.finding.isNote) this.reopenedFiles.add(earlier.path);
    }
  }
}

function idsIn(hunks: StoredHunk[]): Set<string> {
  return new Set(hunks.map(({ id }) => id));
}

function meet(a: StoredHunk, b: StoredHunk): boolean {
  return a.scope === 'file' || b.scope === 'file' || (a.base.start <= b.base.end && b.base.start <= a.base.end);
}
