import { isGap, type Evidence } from '../../protocol/events/verdicts.js';

interface Judgement<Task> {
  task: Task;
  evidence: Evidence;
  /** By how many rejects, less their undos, the work of each task differs from what was checked. */
  rejects: Map<Task, number>;
}

/** The verdicts of a session in their order, and the checks that they leave to be passed on each task's work. */
export class Judgements<Task> {
  private readonly all: Judgement<Task>[] = [];

  add(task: Task, evidence: Evidence): void {
    this.all.push({ task, evidence, rejects: new Map() });
  }

  latestOn(task: Task): Evidence | undefined {
    return this.all.findLast((judgement) => judgement.task === task)?.evidence;
  }

  /** Every check that a verdict has run, or has said to be left out. */
  get checks(): string[] {
    return [...new Set(this.all.flatMap(({ evidence }) => [evidence.command ?? [], leftOutBy(evidence) ?? []].flat()))];
  }

  /** Every verdict since the first on this task ran on its work. */
  noteReject(task: Task, { isUndone }: { isUndone: boolean }): void {
    const first = this.all.findIndex((judgement) => judgement.task === task);
    for (const { rejects } of first < 0 ? [] : this.all.slice(first))
      rejects.set(task, (rejects.get(task) ?? 0) + (isUndone ? -1 : 1));
  }

  /** The checks that have yet to show that a task's work is sound. `next` is a verdict that is being given. */
  checksOwedBy(task: Task, next?: { task: Task; evidence: Evidence }): string[] {
    const all = next ? [...this.all, { ...next, rejects: new Map<Task, number>() }] : this.all;
    const latest = all.findLast((judgement) => judgement.task === task);
    return all.flatMap((judgement, at) => {
      if (judgement.task !== task) return [];
      const { evidence } = judgement;
      const isInDoubt = evidence.outcome === 'failed' || (judgement === latest && isOutdated(judgement));
      return [isInDoubt ? evidence.command : undefined, leftOutBy(evidence)]
        .filter((check) => check !== undefined)
        .filter((check) => !all.slice(at + 1).some((later) => endsDoubt(later, judgement, check)));
    });
  }
}

/** Whether a verdict leaves the work to be judged again. Work with a flag is held back by that, and is flagged only once. */
export function isInconclusive({ outcome, findings }: Evidence): boolean {
  return outcome === 'unchecked' || (findings.some(isGap) && !findings.some(({ hunks }) => hunks));
}

/** Whether `later` ran the check, and none of its failures can be due to the work that `earlier` left in doubt. */
function endsDoubt<Task>(later: Judgement<Task>, earlier: Judgement<Task>, check: string): boolean {
  const { command = '', outcome, failing = [], covers = [] } = later.evidence;
  const hasRun = covers.includes(check) || check.split(' && ').every((stage) => command.split(' && ').includes(stage));
  if (!hasRun || outcome === 'not-run' || isInconclusive(later.evidence)) return false;
  // A new verdict on the same work takes the place of the old one. If it fails or is outdated, it owes the check itself.
  if (later.task === earlier.task) return true;
  if (isOutdated(later)) return false;
  if (outcome !== 'old-failures') return outcome === 'passed';

  // The work is in the later task's baseline, so what it broke is among these old failures.
  const before = new Set(earlier.evidence.command === check ? earlier.evidence.failing : []);
  if (before.size === 0 || failing.length === 0) return false;
  return failing.every((name) => before.has(name) === (earlier.evidence.outcome === 'old-failures'));
}

function isOutdated({ rejects }: Judgement<unknown>): boolean {
  return [...rejects.values()].some((count) => count !== 0);
}

function leftOutBy({ findings }: Evidence): string | undefined {
  return findings.find(({ kind }) => kind === 'narrow-check')?.command;
}
