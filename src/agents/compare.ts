// One task, several attempts in drafts of their own, and the best of them staged.

import { randomUUID } from 'node:crypto';
import { Mutex } from 'async-mutex';
import comparedPrompt from '../../prompts/agents/compared.md';
import { messageOf, Refusal } from '../base/errors.js';
import type { ChangeSerializer } from '../draft/changes/change-serializer.js';
import type { Overlay } from '../draft/changes/snapshot.js';
import { SecretPaths } from '../draft/files/secret-paths.js';
import { summarise } from '../draft/review/change-manager.js';
import { admit } from '../external/admission.js';
import { warnAbout } from '../external/warnings.js';
import { slowMsOf } from '../goal/goal-options.js';
import { beginTask, finishTask } from '../goal/task.js';
import type { AgreedCheck, Attempt, Comparison } from '../protocol/events/agents.js';
import type { Attached } from '../protocol/events/attachments.js';
import { canWin } from '../protocol/events/attempts.js';
import type { Run } from '../protocol/run.js';
import { knownCost } from '../protocol/spending.js';
import type { ExternalAgent } from '../runtime/config.js';
import type { WhileWaiting } from '../tools/approvals.js';
import { diffsOf } from '../verify/opinion.js';
import { countFailing, countRun, type TestReport } from '../verify/reports/report.js';
import type { Verified } from '../verify/verifier.js';
import { adviser } from './adviser.js';
import { reviewBlind } from './blind-review.js';
import type { Contender } from './contenders.js';
import { ranked } from './ranking.js';
import { Stopwatch } from './stopwatch.js';
import { runSubagent, type SubagentReport, type Subagents, type SubagentWork } from './subagent.js';

interface ComparisonRequest extends Attached {
  task: string;
  check: AgreedCheck | undefined;
  /** One for each attempt. */
  contenders: Contender[];
  /** For an attempt's work. Its check has a limit of its own. */
  attemptTimeoutMs: number;
}

/** Checks take turns, so that they share one baseline, and no two want the same port. */
type SharedByAttempts = ComparisonRequest & { ownDraft: Overlay; turn: Mutex };

const NO_CHECK: AgreedCheck = { command: '', timeoutMs: 0, allowsOldFailures: false };

export async function compareAttempts(request: ComparisonRequest, subagents: Subagents, run: Run): Promise<Comparison> {
  const { task, check, attachments } = request;
  const { cwd, log, draft, services } = subagents.parent;
  beginTask({ message: task, mode: 'quick', check: check?.command, via: 'compare', attachments }, subagents.parent);
  log.record({ type: 'note', text: comparedPrompt.trim() });
  const admitted = await admittedAmong(request.contenders, subagents, run);
  const shared = { ...request, ownDraft: (await draft.commands.snapshot()).overlay, turn: new Mutex() };
  const attempts = await draft.commands.replicas.lending(() =>
    Promise.all(admitted.map((contender) => attempt(contender, shared, subagents, run))),
  );

  // What was finished before a stop can still be taken.
  const contenders = run.signal.aborted ? [] : attempts.filter(canWin);
  const secretPaths = new SecretPaths(cwd);
  const diffs = contenders.map(({ changes }) =>
    diffsOf(changes.filter(({ path }) => !secretPaths.has(path)).map((change) => services.forms.loadChange(change))),
  );
  const review = await reviewBlind(task, diffs, adviser('compare', run, subagents)).catch(() => undefined);
  const ranking = ranked(attempts, new Map(contenders.map(({ id }, index) => [id, review?.places[index] ?? 0])));
  const winner = run.signal.aborted ? undefined : ranking.find(canWin)?.id;
  const comparison = {
    id: randomUUID(),
    task,
    check,
    attempts: ranking,
    winner,
    review: review && { remark: review.remark, suggestion: review.suggestion },
  };
  log.record({ type: 'comparison', ...comparison });
  return comparison;
}

/** Each agent is asked about once, before any attempt's time runs. Throws if nobody is left. */
async function admittedAmong(contenders: Contender[], { parent }: Subagents, { signal }: Run): Promise<Contender[]> {
  const failures = new Map<ExternalAgent | undefined, unknown>();
  for (const agent of new Set(contenders.flatMap((contender) => contender.agent ?? [])))
    await admit(agent, parent, signal).catch((error: unknown) => failures.set(agent, error));
  signal.throwIfAborted();
  const admitted = contenders.filter(({ agent }) => !failures.has(agent));
  if (admitted.length === 0) throw new Refusal([...failures.values()].map(messageOf).join('\n'));
  for (const { name, agent } of new Set(contenders.filter((one) => !admitted.includes(one))))
    warnAbout(name, messageOf(failures.get(agent)), parent.log);
  return admitted;
}

async function attempt(
  { name, router, agent: external }: Contender,
  shared: SharedByAttempts,
  subagents: Subagents,
  within: Run,
): Promise<Attempt> {
  const { task, attachments, ownDraft, turn, check = NO_CHECK } = shared;
  const { config, services } = subagents.parent;
  let verified: Verified | undefined;
  let stopwatch: Stopwatch | undefined;

  const work: SubagentWork = async (agent, run, handle) => {
    stopwatch = new Stopwatch(shared.attemptTimeoutMs, () => handle.stop('timed-out'));
    beginTask({ message: task, mode: 'quick', attachments }, agent.context);
    for (;;) {
      verified = undefined;
      const outcome = await stopwatch.timing(finishTask(agent, run));
      if (outcome.status !== 'done' && outcome.status !== 'paused') return outcome;
      const request = {
        ...check,
        slowMs: slowMsOf(config.goal),
        signal: run.signal,
        review: agent.reviewerFor(run),
      };
      const { verifier, draft } = agent.context;
      // The attempt whose turn comes next takes over the check's replica.
      verified = await turn.runExclusive(() =>
        verifier.verify(request).finally(() => draft.commands.replicas.endRun()),
      );
      if (outcome.status === 'paused' || !(await agent.inbox.hasSteer())) return outcome;
    }
  };
  // An attempt does the whole task as the main agent would, so it gets no role's instructions.
  const role = { ...subagents.roles.get('execute'), instructions: '' };
  const waiting: WhileWaiting = (answer) => stopwatch?.excusing(answer) ?? answer;
  const report = await runSubagent(
    { role, router, agent: external, ownDraft, task, within, waiting, seesEditor: true },
    work,
    subagents,
  );
  return attemptFrom(report, verified, { model: name, ms: stopwatch?.ms ?? 0 }, services.forms);
}

function attemptFrom(
  { id, outcome, detail, changes, evidence, spending }: SubagentReport & { id: string },
  verified: Verified | undefined,
  { model, ms }: Pick<Attempt, 'model' | 'ms'>,
  forms: ChangeSerializer,
): Attempt {
  const files = changes.map(summarise);
  const report = verified?.draft?.report;
  const oldReport = verified?.baseline?.report;
  return {
    id,
    model,
    outcome,
    detail,
    ms,
    costUsd: knownCost(spending),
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
