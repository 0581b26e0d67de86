// The runs that sub-agents do for the main agent.
import * as z from 'zod';
import { Refusal } from '../base/errors.js';
import type { Agent } from '../goal/agent.js';
import { agreedCheck, requireText } from '../goal/runs.js';
import { beginTask, finishTask } from '../goal/task.js';
import type { CompareOptions, ExploreOptions } from '../protocol/commands.js';
import type { Attempt, Comparison } from '../protocol/events/agents.js';
import type { Attached } from '../protocol/events/attachments.js';
import type { Mode } from '../protocol/events/events.js';
import type { Plan } from '../protocol/events/plan.js';
import type { Run, RunOutcome } from '../protocol/run.js';
import { resultOf, type RunResult } from '../runtime/runner.js';
import { gradeAnswer, withoutMinimums, type AnswerVerdict } from '../verify/answer-verdict.js';
import { improveAnswer } from './answers.js';
import { compareAttempts } from './compare.js';
import { contendersFor, MAX_ATTEMPTS } from './contenders.js';
import { explore } from './explore.js';
import { carryOn } from './parent-agent.js';
import { askAgain, planWithAgents } from './plan.js';
import type { Subagents } from './subagent.js';
import { takeAttempt } from './take.js';

export interface CompareResult extends RunResult {
  /** The model whose changes are staged. Absent if every attempt was rejected, failed or changed nothing. */
  winner?: string | undefined;
  /** The best first. */
  attempts: Attempt[];
}

export interface ImproveResult extends RunResult {
  verdict?: AnswerVerdict | undefined;
}

const compareSchema = z.object({
  models: z.array(z.string()).min(1).max(MAX_ATTEMPTS).optional(),
  attempts: z.int().min(1).max(MAX_ATTEMPTS).optional(),
  attemptTimeoutMs: z
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .default(600_000),
});

export async function runComparison(
  task: string,
  options: CompareOptions,
  parent: Agent,
  subagents: Subagents,
): Promise<CompareResult> {
  requireText(task);
  const parsed = compareSchema.safeParse(options);
  if (!parsed.success) throw new Refusal(`Wrong options for the comparison:\n${z.prettifyError(parsed.error)}`);
  const { command, attachments } = options;
  const request = {
    task,
    check: command === undefined ? undefined : agreedCheck({ ...options, command }, parent.context),
    attachments,
    contenders: contendersFor(parent.context.config, parsed.data),
    attemptTimeoutMs: parsed.data.attemptTimeoutMs,
  };

  // The caller gets the ranking even if the winner's last check is stopped.
  let comparison: Comparison | undefined;
  const result = await runWithRoles(parent, subagents, 'quick', async (run) => {
    comparison = await compareAttempts(request, subagents, run);
    if (comparison.winner !== undefined) await takeAttempt(comparison.winner, parent, run);
    return carryOn(parent, run);
  });
  const { attempts = [], winner } = comparison ?? {};
  return { ...result, attempts, winner: attempts.find(({ id }) => id === winner)?.model };
}

export function runExploration(
  text: string,
  options: ExploreOptions,
  parent: Agent,
  subagents: Subagents,
): Promise<RunResult> {
  return runWithRoles(parent, subagents, 'quick', (run) => explore(text, options, parent, subagents, run));
}

export async function runPlanning(
  task: string,
  attached: Attached,
  parent: Agent,
  subagents: Subagents,
): Promise<RunResult> {
  requireText(task);
  return runWithRoles(parent, subagents, 'normal', (run) => {
    if (!parent.context.config.agent) return planWithAgents(task, attached, parent, subagents, run);
    // An external agent plans in a mode of its own.
    beginTask({ message: task, mode: 'normal', via: 'plan', attachments: attached.attachments }, parent.context);
    return finishTask(parent, run);
  });
}

export function resumePlan(waiting: Plan, parent: Agent, subagents: Subagents): Promise<RunResult> {
  return runWithRoles(parent, subagents, 'normal', (run) => askAgain(waiting, parent, subagents, run));
}

export async function runImprovement(
  request: string | undefined,
  parent: Agent,
  subagents: Subagents,
): Promise<ImproveResult> {
  const { config, log } = parent.context;
  const thresholds = withoutMinimums(config.answerThresholds);
  const { lastSeq } = log.state;
  const result = await runWithRoles(parent, subagents, undefined, (run) =>
    improveAnswer(request, thresholds.rivalTimeoutMs, parent, subagents, run),
  );
  const weighed = log.timeline.since(lastSeq + 1).find((event) => event.type === 'answer-verdict');
  return { ...result, verdict: weighed && gradeAnswer(weighed.evidence, thresholds) };
}

/** A run that begins by reading the roles' files again. */
async function runWithRoles(
  { context, runner }: Agent,
  { roles }: Subagents,
  mode: Mode | undefined,
  body: (run: Run) => Promise<RunOutcome>,
): Promise<RunResult> {
  const withRoles = async (run: Run): Promise<RunOutcome> => {
    await roles.load(await context.project());
    return body(run);
  };
  return resultOf(await runner.start(withRoles, { mode }));
}
