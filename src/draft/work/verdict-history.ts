import { isGap, type Evidence } from '../../protocol/events/verdicts.js';

interface VerdictRecord<Task> {
  task: Task;
  evidence: Evidence;
  /** For each task, the number of rejects since this verdict, minus their undos. */
  rejects: Map<Task, number>;
}

/** The verdicts of a session in order, and the checks that each task's work has yet to pass. */
export class VerdictHistory<Task> {
  private readonly all: VerdictRecord<Task>[] = [];

  add(task: Task, evidence: Evidence): void {
    this.all.push({ task, evidence, rejects: new Map() });
  }

  latestOn(task: Task): Evidence | undefined {
    return this.all.findLast((verdict) => verdict.task === task)?.evidence;
  }

  /** Every check that a verdict has run, or has said to be left out. */
  get checks(): string[] {
    return [...new Set(this.all.flatMap(({ evidence }) => [evidence.command ?? [], leftOutBy(evidence) ?? []].flat()))];
  }

  /** Counts a reject against every verdict since the task's first, since all of them ran on the task's work. */
  noteReject(task: Task, { isUndone }: { isUndone: boolean }): void {
    const first = this.all.findIndex((verdict) => verdict.task === task);
    for (const { rejects } of first < 0 ? [] : this.all.slice(first))
      rejects.set(task, (rejects.get(task) ?? 0) + (isUndone ? -1 : 1));
  }

  /** The checks that have yet to show that a task's work is sound. `next` is a verdict that is being given. */
  checksOwedBy(task: Task, next?: { task: Task; evidence: Evidence }): string[] {
    const all = next ? [...this.all, { ...next, rejects: new Map<Task, number>() }] : this.all;
    const latest = all.findLast((verdict) => verdict.task === task);
    return all.flatMap((verdict, at) => {
      if (verdict.task !== task) return [];
      const { evidence } = verdict;
      const isInDoubt = evidence.outcome === 'failed' || (verdict === latest && isOutdated(verdict));
      return [isInDoubt ? evidence.command : undefined, leftOutBy(evidence)]
        .filter((check) => check !== undefined)
        .filter((check) => !all.slice(at + 1).some((later) => endsDoubt(later, verdict, check)));
    });
  }
}

/** Whether the work needs another verdict. Work with flagged hunks does not, so that it is flagged only once. */
export function isInconclusive({ outcome, findings }: Evidence): boolean {
  return outcome === 'unchecked' || (findings.some(isGap) && !findings.some(({ hunks }) => hunks));
}

/** Whether `later` ran the check, and none of its failures can be due to the work that `earlier` left in doubt. */
function endsDoubt<Task>(later: VerdictRecord<Task>, earlier: VerdictRecord<Task>, check: string): boolean {
  const { command = '', outcome, failing = [], covers = [] } = later.evidence;
  const hasRun = covers.includes(check) || check.split(' && ').every((stage) => command.split(' && ').includes(stage));
  if (!hasRun || outcome === 'not-run' || isInconclusive(later.evidence)) return false;
  // A new verdict on the same work replaces the old verdict. If it fails or is outdated, the check is owed again for it.
  if (later.task === earlier.task) return true;
  if (isOutdated(later)) return false;
  if (outcome !== 'old-failures') return outcome === 'passed';

  // The work is in the later task's baseline, so what it broke is among these old failures.
  const before = new Set(earlier.evidence.command === check ? earlier.evidence.failing : []);
  if (before.size === 0 || failing.length === 0) return false;
  return failing.every((name) => before.has(name) === (earlier.evidence.outcome === 'old-failures'));
}

function isOutdated({ rejects }: VerdictRecord<unknown>): boolean {
  return [...rejects.values()].some((count) => count !== 0);
}

function leftOutBy({ findings }: Evidence): string | undefined {
  return findings.find(({ kind }) => kind === 'narrow-check')?.command;
}
