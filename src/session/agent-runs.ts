// The kinds of run that other agents do for the main one.

import * as z from 'zod';
import { improveAnswer as improve } from '../agents/answers.js';
import { compare as contest, stageWinner } from '../agents/compare.js';
import { explore as look, type ExploreOptions } from '../agents/explore.js';
import { carryOn, type ParentAgent } from '../agents/parent-agent.js';
import { askAgain, plan as draftPlan } from '../agents/plan.js';
import { Refusal } from '../base/errors.js';
import { limitsOf, parsedOptions } from '../goal/goal-options.js';
import type { RunOutcome, Run } from '../loop/run.js';
import type { ModelProvider } from '../model/provider.js';
import type { ModelRouter } from '../model/router.js';
import type { AgreedCheck, Comparison } from '../protocol/events/agents.js';
import type { Attached } from '../protocol/events/attachments.js';
import type { Mode, Plan } from '../protocol/events/events.js';
import { gradeAnswer, withoutFloors } from '../verify/answer-verdict.js';
import type { CompareOptions, CompareResult, ImproveResult } from './agent-types.js';
import { requireText, resultOf, start, type RunParts } from './runs.js';
import type { RunResult, SessionConfig, VerifyOptions } from './types.js';

export type AgentRunParts = RunParts & ParentAgent & { settings: SessionConfig };

export const MAX_ATTEMPTS = 8;
const LONE_MODELS_ATTEMPTS = 3;

const contestSchema = z.object({
  models: z.array(z.string()).min(1).max(MAX_ATTEMPTS).optional(),
  attempts: z.int().min(1).max(MAX_ATTEMPTS).optional(),
  attemptTimeoutMs: z
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .default(600_000),
});

export async function compare(task: string, options: CompareOptions, parts: AgentRunParts): Promise<CompareResult> {
  requireText(task);
  const parsed = contestSchema.safeParse(options);
  if (!parsed.success) throw new Refusal(`Wrong options for the comparison:\n${z.prettifyError(parsed.error)}`);
  const { command, attachments } = options;
  const check = command === undefined ? undefined : agreedCheck({ ...options, command }, parts);
  const terms = {
    task,
    check,
    attachments,
    providers: lineUp(parts.router, parsed.data),
    attemptTimeoutMs: parsed.data.attemptTimeoutMs,
  };

  let comparison: Comparison | undefined;
  const result = await led(parts, 'quick', async (run) => {
    comparison = await contest(terms, parts, run);
    await stageWinner(comparison, parts, run);
    return carryOn(parts, run);
  });
  const { attempts = [], winner } = comparison ?? {};
  return { ...result, attempts, winner: attempts.find(({ id }) => id === winner)?.model };
}

export function explore(wish: string, options: ExploreOptions, parts: AgentRunParts): Promise<RunResult> {
  return led(parts, 'quick', (run) => look(wish, options, parts, run));
}

export async function plan(task: string, attached: Attached, parts: AgentRunParts): Promise<RunResult> {
  requireText(task);
  return led(parts, 'normal', (run) => draftPlan(task, attached, parts, run));
}

export function resumePlan(waiting: Plan, parts: AgentRunParts): Promise<RunResult> {
  return led(parts, 'normal', (run) => askAgain(waiting, parts, run));
}

export async function improveAnswer(wish: string | undefined, parts: AgentRunParts): Promise<ImproveResult> {
  const thresholds = withoutFloors(parts.settings.answerThresholds);
  const before = parts.timeline.since(1).length;
  const result = await led(parts, undefined, (run) => improve(wish, thresholds.rivalTimeoutMs, parts, run));
  const weighed = parts.timeline.since(before + 1).find((event) => event.type === 'answer-verdict');
  return { ...result, verdict: weighed && gradeAnswer(weighed.evidence, thresholds) };
}

export function agreedCheck(
  options: Omit<VerifyOptions, 'hunks'>,
  { settings }: Pick<RunParts, 'settings'>,
): AgreedCheck {
  const parsed = parsedOptions(options);
  const { command, isOffline, allowsOldFailures = false } = parsed;
  if (command === undefined) throw new Refusal('A check needs a command.');
  return { command, isOffline, allowsOldFailures, timeoutMs: limitsOf(settings.goal, parsed).timeoutMs };
}

/** A run that begins with the roles as their files are now. */
async function led(
  parts: AgentRunParts,
  mode: Mode | undefined,
  body: (run: Run) => Promise<RunOutcome>,
): Promise<RunResult> {
  const withRoles = async (run: Run): Promise<RunOutcome> => {
    await parts.roles.load(await parts.project());
    return body(run);
  };
  return resultOf(await start(withRoles, parts, mode));
}

/** The models take turns until there are enough attempts. */
function lineUp(
  router: ModelRouter,
  { models, attempts }: Pick<CompareOptions, 'models' | 'attempts'>,
): ModelProvider[] {
  const named = models?.map((model) => {
    const provider = router.find(model);
    if (provider) return provider;
    throw new Refusal(
      `There is no model ${model}. There are: ${router.contestants.map((one) => one.model).join(', ')}.`,
    );
  });
  const providers = named ?? router.contestants;
  const count = attempts ?? (providers.length === 1 ? LONE_MODELS_ATTEMPTS : Math.min(providers.length, MAX_ATTEMPTS));
  return Array.from({ length: count }, (_, index) => providers[index % providers.length] ?? []).flat();
}
