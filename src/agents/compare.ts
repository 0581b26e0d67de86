// One task, several attempts in drafts of their own, and the best of them staged.

import { randomUUID } from 'node:crypto';
import { Mutex } from 'async-mutex';
import comparedPrompt from '../../prompts/agents/compared.md';
import type { Overlay } from '../draft/changes/snapshot.js';
import { SecretPaths } from '../draft/files/secret-paths.js';
import { summarise } from '../draft/review/change-manager.js';
import { slowMsOf } from '../goal/goal-options.js';
import { beginTask, finishTask } from '../goal/task.js';
import type { Run } from '../loop/run.js';
import type { ModelProvider } from '../model/provider.js';
import type { AgreedCheck, Attempt, Comparison } from '../protocol/events/agents.js';
import type { Attached } from '../protocol/events/attachments.js';
import { canWin } from '../protocol/events/attempts.js';
import { knownCost } from '../protocol/spending.js';
import { diffsOf } from '../verify/opinion.js';
import { countFailing, countRun, type TestReport } from '../verify/reports/report.js';
import type { Verified } from '../verify/verifier.js';
import { adviser } from './adviser.js';
import { reviewBlind } from './blind-review.js';
import type { ParentAgent } from './parent-agent.js';
import { ranked } from './ranking.js';
import { Stopwatch } from './stopwatch.js';
import { runSubagent, type SubagentWork, type SubagentOptions } from './subagent.js';
import { takeAttempt } from './take.js';

export interface Contest extends Attached {
  task: string;
  check: AgreedCheck | undefined;
  /** One for each attempt. */
  providers: ModelProvider[];
  /** For an attempt's work. Its check has a limit of its own. */
  attemptTimeoutMs: number;
}

/** Checks take turns, so that they share one baseline, and no two want the same port. */
type Field = Contest & { ground: Overlay; turn: Mutex };

const NO_CHECK: AgreedCheck = { command: '', timeoutMs: 0, allowsOldFailures: false };

export async function compare(contest: Contest, lead: ParentAgent, run: Run): Promise<Comparison> {
  const { task, check, providers, attachments } = contest;
  beginTask({ message: task, mode: 'quick', check: check?.command, via: 'compare', attachments }, lead);
  lead.events.record({ type: 'note', text: comparedPrompt.trim() });
  const field = { ...contest, ground: (await lead.commands.snapshot()).overlay, turn: new Mutex() };
  const attempts = await Promise.all(providers.map((provider) => attempt(provider, field, lead, run)));

  // What was finished before a stop can still be taken.
  const contenders = run.signal.aborted ? [] : attempts.filter(canWin);
  const closed = new SecretPaths(lead.cwd);
  const diffs = contenders.map(({ changes }) =>
    diffsOf(changes.filter(({ path }) => !closed.has(path)).map((change) => lead.forms.loadChange(change))),
  );
  const review = await reviewBlind(task, diffs, adviser('compare', run, lead)).catch(() => undefined);
  const ranking = ranked(attempts, new Map(contenders.map(({ id }, index) => [id, review?.places[index] ?? 0])));
  const winner = run.signal.aborted ? undefined : ranking.find(canWin)?.id;
  const comparison = {
    ...{ id: randomUUID(), task, check, attempts: ranking, winner },
    review: review && { remark: review.remark, suggestion: review.suggestion },
  };
  lead.events.record({ type: 'comparison', ...comparison });
  return comparison;
}

/** Apart from `compare`, so that a caller has the ranking even if the winner's last check is stopped. */
export async function stageWinner({ winner }: Comparison, lead: ParentAgent, run: Run): Promise<void> {
  if (winner !== undefined) await takeAttempt(winner, lead, run);
}

async function attempt(provider: ModelProvider, field: Field, lead: ParentAgent, within: Run): Promise<Attempt> {
  const { task, attachments, ground, turn, check = NO_CHECK } = field;
  let verified: Verified | undefined;
  let stopwatch: Stopwatch | undefined;

  const job: SubagentWork = async (worker, run, agent) => {
    stopwatch = new Stopwatch(field.attemptTimeoutMs, () => agent.stop('timed-out'));
    beginTask({ message: task, mode: 'quick', attachments }, worker);
    for (;;) {
      verified = undefined;
      const ending = await stopwatch.timing(finishTask(worker, run));
      if (ending.status !== 'done' && ending.status !== 'paused') return ending;
      const request = {
        ...check,
        slowMs: slowMsOf(lead.settings.goal),
        signal: run.signal,
        review: worker.reviewerFor(run),
      };
      verified = await turn.runExclusive(() => worker.verifier.verify(request));
      if (ending.status === 'paused' || !(await worker.inbox.hasSteer())) return ending;
    }
  };
  // It does the whole task as the main agent would, and not one part for it.
  const role = { ...lead.roles.get('execute'), instructions: '' };
  const router = lead.router.with({ providers: [provider] });
  const waiting: SubagentOptions['waiting'] = (answer) => stopwatch?.excusing(answer) ?? answer;
  const report = await runSubagent({ role, router, ground, task, within, waiting, seesEditor: true }, job, lead);
  return attemptFrom(report, verified, { model: provider.model, ms: stopwatch?.ms ?? 0 }, lead);
}

function attemptFrom(
  { id, outcome, detail, changes, evidence, spending }: Awaited<ReturnType<typeof runSubagent>>,
  verified: Verified | undefined,
  { model, ms }: Pick<Attempt, 'model' | 'ms'>,
  { forms }: ParentAgent,
): Attempt {
  const files = changes.map(summarise);
  const report = verified?.draft?.report;
  const oldReport = verified?.baseline?.report;
  return {
    ...{ id, model, outcome, detail, ms, costUsd: knownCost(spending) },
    changes: changes.map((change) => forms.storeChange(change)),
    evidence: verified && evidence,
    level: verified?.verdict.level,
    tests: report && { run: countRun(report), failing: countFailing(report) },
    testsGained: report && oldReport && countPassing(report) - countPassing(oldReport),
    addedLines: files.reduce((sum, file) => sum + file.addedLines, 0),
    removedLines: files.reduce((sum, file) => sum + file.removedLines, 0),
  };
}

function countPassing(report: TestReport): number {
  return countRun(report) - countFailing(report);
}
