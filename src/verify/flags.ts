import type { ChangeSerializer } from '../draft/changes/change-serializer.js';
import { flagPieces } from '../draft/changes/pieces.js';
import { RemovalFlags, touchInBase } from '../draft/uncommitted/removal-flags.js';
import { isSameStored, type StoredChange, type StoredHunk } from '../protocol/events/changes.js';
import { beginsTask, type RecordedEvent } from '../protocol/events/events.js';
import type { RemovedWork } from '../protocol/events/removed-work.js';
import type { Evidence, Finding } from '../protocol/events/verdicts.js';

interface Flag {
  finding: Finding;
  /** The check whose verdict raised the flag. */
  command: string | undefined;
  hunks: Set<string>;
  isOfEarlierTask?: true;
}

/**
 * The warnings and notes on hunks, as a fold over the event log. A verdict's flag stays until the user decides its
 * hunks, or until the same check has run to its end on them and found nothing.
 */
export class Flags {
  /** The files in which this task edited a hunk that has an earlier task's warning. Only a new verdict can clear it. */
  readonly reopenedFiles = new Set<string>();
  private flags: Flag[] = [];
  private readonly pending = new Map<string, StoredChange>();
  private readonly removals: RemovalFlags;

  constructor(forms: ChangeSerializer) {
    this.removals = new RemovalFlags(forms);
  }

  /** The flags on pending hunks. */
  get open(): Finding[] {
    return this.on(this.pendingIds);
  }

  on(ids: ReadonlySet<string>): Finding[] {
    const fromVerdicts = this.flags
      .map(({ finding, hunks }) => ({ ...finding, hunks: [...hunks].filter((id) => ids.has(id)) }))
      .filter(({ hunks }) => hunks.length > 0);
    return [...this.removals.on(ids, this.pending), ...fromVerdicts];
  }

  /** The uncommitted work that the pending hunks take away. */
  get removedWork(): RemovedWork[] {
    return this.removals.workIn(this.pendingIds);
  }

  /** The warnings on those of these hunks with which the current task removes uncommitted work. */
  removalsByTask(ids: string[]): Finding[] {
    return this.removals.on(new Set(ids), this.pending, { ofThisTask: true });
  }

  apply(event: RecordedEvent): void {
    this.removals.apply(event);
    if (beginsTask(event)) {
      this.reopenedFiles.clear();
      for (const flag of this.flags) flag.isOfEarlierTask = true;
    }
    if (event.type === 'verdict') this.judge(event.evidence);
    if (event.type !== 'change' || event.layer !== 'draft') return;
    const earlier = this.pending.get(event.path);
    if (earlier && this.flags.length > 0) this.carryOver(earlier, event);
    for (const { hunks } of this.flags) flagPieces(hunks, earlier, event);
    this.removals.follow(event, this.pending);
    if (isSameStored(event.base, event.draft)) this.pending.delete(event.path);
    else this.pending.set(event.path, event);
  }

  reset(): void {
    this.flags = [];
    this.removals.reset();
    this.reopenedFiles.clear();
    this.pending.clear();
  }

  private get pendingIds(): Set<string> {
    return idsIn([...this.pending.values()].flatMap(({ hunks }) => hunks));
  }

  private judge({ command, outcome, findings, ...evidence }: Evidence): void {
    // Logs of the first release lack `judged`.
    const judged = evidence.judged ?? evidence.hunks ?? [...this.pendingIds];
    const raised = findings.flatMap((finding): Flag[] =>
      finding.hunks && finding.kind !== 'removed-work' ? [{ finding, command, hunks: new Set(finding.hunks) }] : [],
    );
    const hasRun = outcome === 'passed' || outcome === 'old-failures';
    for (const flag of this.flags) {
      const replacements = raised.filter(({ finding }) => !finding.isNote || flag.finding.isNote);
      const settled = hasRun && flag.command === command ? judged : replacements.flatMap(({ hunks }) => [...hunks]);
      for (const id of settled) flag.hunks.delete(id);
    }
    this.flags = [...this.flags.filter(({ hunks }) => hunks.size > 0), ...raised];
  }

  /** A hunk gets a new id when it is edited. Its flags pass to the hunks that now replace the same lines. */
  private carryOver(earlier: StoredChange, { hunks }: StoredChange): void {
    const before = idsIn(earlier.hunks);
    const after = idsIn(hunks);
    const fresh = hunks.filter(({ id }) => !before.has(id));
    for (const flag of this.flags) {
      const gone = earlier.hunks.filter(({ id }) => flag.hunks.has(id) && !after.has(id));
      const heirs = fresh.filter((hunk) => gone.some((other) => touchInBase(hunk, other)));
      for (const { id } of heirs) flag.hunks.add(id);
      if (heirs.length > 0 && flag.isOfEarlierTask && !flag.finding.isNote) this.reopenedFiles.add(earlier.path);
    }
  }
}

function idsIn(hunks: StoredHunk[]): Set<string> {
  return new Set(hunks.map(({ id }) => id));
}
