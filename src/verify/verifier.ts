import * as l10n from '@vscode/l10n';
import type { ChangeSet } from '../draft/changes/change-set.js';
import type { Snapshot } from '../draft/changes/snapshot.js';
import { SecretPaths } from '../draft/files/secret-paths.js';
import type { Workspace } from '../draft/files/workspace.js';
import { StaleHunkError } from '../draft/review/change-manager.js';
import type { Instructions, TaskWork } from '../draft/work/task-work.js';
import type { Reviewer } from '../model/provider.js';
import type { RecordedEvent } from '../protocol/events/events.js';
import type { Evidence, Finding, NeededHunks } from '../protocol/events/verdicts.js';
import { abridged } from '../text/abridge.js';
import { analyse, type CheckAnalysis } from './analyse.js';
import { Check, type CheckDependencies, type CheckRequest, type RunOnContent } from './check/check.js';
import { lineForTests } from './check/failing-first.js';
import { isNetworkBlocked, withNeededNetwork } from './check/needed-network.js';
import { runsAllOf } from './check/same-tests.js';
import { earlierWorkFindings } from './earlier-work.js';
import type { Flags } from './flags.js';
import { findNeededHunks } from './needed-hunks.js';
import { opinionOn } from './opinion.js';
import { hunksOfWork, onPendingHunks } from './pending-hunks.js';
import { among, failuresOf, type TestResult } from './reports/report.js';
import { structureFindings } from './structure.js';
import { summaryOf } from './summary.js';
import { grade, wantsOpinion, type Thresholds, type Verdict } from './verdict.js';

export interface VerifyRequest extends CheckRequest {
  /** The pending hunks that are laid over the workspace. Default: all. */
  hunks?: string[] | undefined;
  /** If the current task has changed nothing, the latest one that did is judged. */
  orEarlierWork?: boolean | undefined;
  /** Reuses a stored result for the same files, unless it is a failure of a check that is quick to repeat. */
  reusesResult?: boolean | undefined;
  /** Why there is no command. */
  absence?: 'quick' | 'declined' | undefined;
  /** The project's own tests, which the command does not run. */
  leavesOut?: string | undefined;
  allowsOldFailures: boolean;
  slowMs: number;
  /** Without a reviewer, no model is asked for an opinion. */
  review?: Reviewer | undefined;
  /** Wraps the runs that follow a pass on the draft, and gives a signal that ends them. */
  interruptibly?: (<T>(work: (signal: AbortSignal) => Promise<T>) => Promise<T>) | undefined;
  /** The rank of these changes among the attempts of other models. */
  standing?: Evidence['standing'];
}

/** `draft` is absent if there was no check. */
export type Verified = Pick<CheckAnalysis, 'failures' | 'failsAsAsked' | 'suspects'> & {
  verdict: Verdict;
  snapshot: Snapshot;
  content: string;
  draft?: RunOnContent;
  baseline?: CheckAnalysis['baseline'];
};

export interface VerifierDependencies extends CheckDependencies {
  changes: ChangeSet;
  taskWork: TaskWork;
  flags: Flags;
  /** The user's real files, and not the draft. */
  workspace: Workspace;
  findingSources: ((signal: AbortSignal) => Promise<Finding[]>)[];
  ratingOf: (content: string) => number | undefined;
}

const MAX_FILES_NAMED = 3;

/** Gives verdicts on a task's work, and remembers the latest as a fold over the event log. */
export class Verifier {
  evidence: Evidence | undefined;
  private background: { abort: AbortController; done: Promise<unknown> } | undefined;

  constructor(
    private readonly deps: VerifierDependencies,
    public thresholds: Thresholds,
  ) {}

  apply(event: RecordedEvent): void {
    if (event.type === 'verdict') this.evidence = event.evidence;
  }

  reset(): void {
    this.evidence = undefined;
  }

  async verify(request: VerifyRequest): Promise<Verified> {
    const { changes, commands, taskWork, flags, events } = this.deps;
    const { command, hunks, review, orEarlierWork: orEarlier } = request;
    if (this.background) events.show({ type: 'awaiting-baseline', since: Date.now() });
    await this.background?.done;
    const whole = await commands.snapshot({ isThorough: true });
    const pending = new Set(whole.hunks);
    const unknown = hunks?.find((id) => !pending.has(id));
    if (unknown !== undefined) throw new StaleHunkError(unknown);

    const snapshot = hunks ? whole.only(hunks) : whole;
    const work = await taskWork.within(snapshot, changes, { orEarlier, wholeFiles: flags.reopenedFiles });
    const instructions = taskWork.instructions({ orEarlier });
    const analysis = command ? await this.analyse(work, instructions, request) : undefined;
    const found = analysis?.evidence ?? unchecked((await commands.identify(snapshot, request.signal)).content, request);
    const findings = [
      ...found.findings,
      ...structureFindings(work.changes),
      ...(analysis ? this.unsavedIn(snapshot) : []),
      ...this.narrowCheckFindings(request),
    ];
    const evidence: Evidence = {
      ...found,
      hunks,
      judged: hunksOfWork(work, snapshot),
      covers: taskWork.checksSoFar.filter((other) => other !== command && runsAllOf(command, other, this.deps.root)),
      standing: request.standing ?? (this.evidence?.content === found.content ? this.evidence.standing : undefined),
      findings: [...onPendingHunks(findings, work, snapshot), ...flags.removalsByTask(snapshot.hunks)],
    };
    if (!hunks) evidence.findings.push(...earlierWorkFindings(taskWork, evidence));
    if (snapshot.hunks.length === pending.size)
      for (const find of this.deps.findingSources) evidence.findings.push(...(await find(request.signal)));
    const secretPaths = new SecretPaths(this.deps.root);
    const shown = work.changes.filter(({ path }) => !secretPaths.has(path));
    if (review && shown.length > 0 && wantsOpinion(evidence, this.thresholds))
      evidence.opinion = await opinionOn(shown, instructions.words.trim(), review);
    events.record({ type: 'verdict', evidence });
    return {
      verdict: this.gradeOf(evidence),
      snapshot,
      content: evidence.content,
      draft: analysis?.draft,
      baseline: analysis?.baseline,
      failures: analysis?.failures ?? [],
      failsAsAsked: analysis?.failsAsAsked ?? false,
      suspects: analysis?.suspects ?? [],
    };
  }

  /** Whether the draft differs from what it would be without the task's work. */
  async hasWork({ orEarlier = false } = {}): Promise<boolean> {
    const { changes, commands, taskWork } = this.deps;
    return (await taskWork.within(await commands.snapshot(), changes, { orEarlier })).hunks.length > 0;
  }

  /** Runs the check without the task's work while the model goes on, once in a run. A verdict then finds it done. */
  startBaseline(request: CheckRequest): void {
    if (this.background) return;
    const { changes, taskWork } = this.deps;
    const abort = new AbortController();
    const run = async (): Promise<unknown> => {
      const signal = AbortSignal.any([request.signal, abort.signal]);
      const check = await this.openCheck({ ...request, isBackground: true, signal });
      const work = await taskWork.within(await changes.snapshot(), changes);
      return check.runUnlessCached(work.only([]), 'baseline');
    };
    // An error is ignored here, since the verdict will meet it again and report it.
    this.background = { abort, done: run().catch(() => undefined) };
  }

  /** Ends a baseline that no verdict has needed. */
  async stopBaseline(): Promise<void> {
    this.background?.abort.abort();
    await this.background?.done;
    this.background = undefined;
  }

  /** One run on the draft, and no verdict. */
  async run(request: CheckRequest): Promise<RunOnContent> {
    const check = await this.openCheck(request);
    const snapshot = await this.deps.commands.snapshot();
    return check.withStandInRerun(await withNeededNetwork(check, snapshot, await check.run(snapshot)), snapshot);
  }

  /** Runs only these tests on the draft. Undefined if none still fails, since the whole check must then decide. */
  async stillFailing(
    request: CheckRequest,
    tests: TestResult[],
  ): Promise<{ draft: RunOnContent; failures: TestResult[] } | undefined> {
    const check = await this.openCheck(request);
    const line = lineForTests(check.command, check.parsedCheck, tests, this.deps.root);
    const snapshot = await this.deps.commands.snapshot();
    if (line === undefined || (await check.cachedRun(snapshot))) return undefined;
    const draft = await check.run(snapshot, 'failing', line);
    const failures = among(failuresOf(draft.report), tests);
    return failures.length > 0 ? { draft: await check.withStandInRerun(draft, snapshot, line), failures } : undefined;
  }

  async neededHunks(request: CheckRequest): Promise<NeededHunks> {
    const { commands, events } = this.deps;
    const neededHunks = await findNeededHunks(await this.openCheck(request), await commands.snapshot(), events);
    events.record({ type: 'need', ...neededHunks });
    return neededHunks;
  }

  /** The latest verdict, by the current thresholds. It is stale unless it ran on the workspace plus these hunks. */
  async latest(hunks = this.evidence?.hunks): Promise<(Verdict & { stale: boolean }) | undefined> {
    const { evidence, deps } = this;
    if (!evidence) return undefined;
    const snapshot = await deps.changes.snapshot();
    const { content } = await deps.commands.identify(snapshot.only(hunks ?? snapshot.hunks));
    return { ...this.gradeOf(evidence), stale: content !== evidence.content };
  }

  private async analyse(work: Snapshot, instructions: Instructions, request: VerifyRequest): Promise<CheckAnalysis> {
    const { commands, events } = this.deps;
    const { allowsOldFailures, slowMs, reusesResult, interruptibly } = request;
    const check = await this.openCheck(request);
    const known = reusesResult ? await check.cachedRun(work) : undefined;
    if (!reusesResult) check.network.forgetRefusals();
    const firstTry = known && (known.passed || known.ms >= slowMs) ? known : await check.run(work);
    const first = await withNeededNetwork(check, work, firstTry);
    const { passed } = first;
    const summary = summaryOf(check.command, passed ? 'passed' : 'failed', first);
    if (!isNetworkBlocked(first)) events.show({ type: 'first-result', passed, summary });

    const options = {
      allowsOldFailures,
      slowMs,
      instructions,
      rebuilt: () => commands.built(),
      python: () => commands.python,
    };
    const analysis = await (passed && interruptibly && work.hunks.length > 0
      ? interruptibly((signal) => analyse(check.until(signal), work, first, options))
      : analyse(check, work, first, options));
    return { ...analysis, draft: await check.withStandInRerun(analysis.draft, work) };
  }

  private openCheck(request: CheckRequest): Promise<Check> {
    const { root, commands, history, limits, approvals, network, scan, events, host } = this.deps;
    return Check.open(request, { root, commands, history, limits, approvals, network, scan, events, host });
  }

  /** Says that the check leaves out the project's tests. A repeated check on the same work keeps this finding. */
  private narrowCheckFindings({ command, leavesOut, orEarlierWork }: VerifyRequest): Finding[] {
    if (leavesOut === undefined) {
      const last = orEarlierWork && this.evidence?.command === command ? this.evidence.findings : [];
      return last.filter(({ kind }) => kind === 'narrow-check');
    }
    const message = l10n.t("The model chose this check. The project's own, {0}, did not run.", leavesOut);
    return [{ kind: 'narrow-check', message, command: leavesOut }];
  }

  private unsavedIn({ overlay }: Snapshot): Finding[] {
    const paths = this.deps.workspace.unsavedPaths().filter((path) => overlay.has(path));
    const names = abridged(paths, MAX_FILES_NAMED).join(', ');
    const message = l10n.t('The check ran on text that you have not saved, in {0}.', names);
    return paths.length > 0 ? [{ kind: 'unsaved', message }] : [];
  }

  private gradeOf(evidence: Evidence): Verdict {
    return grade(evidence, this.thresholds, this.deps.ratingOf(evidence.content));
  }
}

function unchecked(content: string, { absence }: VerifyRequest): Evidence {
  const reasons = {
    quick: l10n.t('quick mode'),
    declined: l10n.t('the check was not allowed'),
    none: l10n.t('no check was found'),
  };
  const summary = `${l10n.t('Nothing was checked')} · ${reasons[absence ?? 'none']}`;
  const findings: Finding[] =
    absence === 'declined'
      ? [{ kind: 'not-run', message: l10n.t('The project has a check, and it did not run.') }]
      : [];
  return { content, outcome: 'unchecked', isProof: false, summary, findings };
}
