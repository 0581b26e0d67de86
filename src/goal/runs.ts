// The runs of tasks, goals and checks.
import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import type { CheckOptions, GoalOptions, TaskOptions, VerifyOptions } from '../protocol/commands.js';
import type { AgreedCheck } from '../protocol/events/agents.js';
import type { Attached } from '../protocol/events/attachments.js';
import { recordAttached, type Cause, type GoalStatus, type QueuedMessage } from '../protocol/events/events.js';
import { inferMode } from '../protocol/mode/infer-mode.js';
import type { Run, RunOutcome } from '../protocol/run.js';
import type { Spending } from '../protocol/spending.js';
import { needsPlan } from '../protocol/state/task.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { resultOf, type RunResult } from '../runtime/runner.js';
import type { Verdict } from '../verify/verdict.js';
import type { Agent } from './agent.js';
import { newGoal, resumedGoal } from './choose-goal.js';
import { limitsOf, parsedOptions, slowMsOf } from './goal-options.js';
import { judge } from './judge.js';
import { runRepairLoop, type GoalOutcome } from './repair-loop.js';
import { beginTask, finishTask, tellMode } from './task.js';

export interface GoalResult {
  status: GoalStatus;
  achieved: boolean;
  /** Repair rounds; 0 if the check passed already. */
  attempts: number;
  message: string;
  /** Present if a check has decided the goal. */
  verdict?: Verdict;
  /** If the model ended it as blocked, its reason. */
  impasse?: string;
  cause?: Cause;
  spending: Spending;
  unsent: QueuedMessage[];
}

export async function runTask(task: string, options: TaskOptions, agent: Agent): Promise<RunResult> {
  requireText(task);
  const { mode = inferMode(task), attachments } = options;
  if (!['quick', 'normal'].includes(mode)) throw new Refusal(`A mode is 'quick' or 'normal', and not '${mode}'.`);
  const { command: check } = parsedOptions({ command: options.check });
  const body = async (run: Run): Promise<RunOutcome> => {
    const choice = options.mode === undefined ? 'inferred' : 'chosen';
    beginTask({ message: task, mode, choice, check, attachments }, agent.context);
    return finishTask(agent, run);
  };
  return resultOf(await agent.runner.start(body, { mode }));
}

/** Goes on with the latest task or goal. */
export async function continueWork(options: GoalOptions, agent: Agent): Promise<RunResult> {
  const { log } = agent.context;
  if (log.history.entries.length === 0 && log.state.goal.status === 'closed')
    throw new Refusal(l10n.t('This session has nothing to go on with.'));
  const body = async (run: Run): Promise<RunOutcome> => {
    if (await isFixedByHand(agent, run)) await beginWithSteer(agent);
    else if (log.state.goal.status === 'open')
      log.record({ type: 'goal-start', ...resumedGoal(options, agent.context), resumed: true });
    return finishTask(agent, run);
  };
  return resultOf(await agent.runner.start(body));
}

/** Whether the user speaks to a blocked goal whose check they have since made pass themselves. */
async function isFixedByHand({ context, inbox }: Agent, { signal }: Run): Promise<boolean> {
  const { goal, status, ending } = context.log.state.goal;
  if (!goal || status !== 'open' || ending !== 'blocked' || !(await inbox.hasSteer())) return false;
  const latest = await context.verifier.latest();
  const isCurrent = latest?.stale === false && latest.command === context.buildSteps.lineFor(goal.command);
  const { outcome } = isCurrent ? latest : (await judge(goal, { signal, reusesResult: true }, context)).verdict;
  return outcome === 'passed' || outcome === 'old-failures';
}

async function beginWithSteer({ context, inbox }: Agent): Promise<void> {
  const steer = await inbox.takeSteer();
  if (!steer) return;
  const { message, mode = inferMode(message), attachments } = steer;
  beginTask({ message, mode, choice: steer.mode ? 'chosen' : 'inferred', attachments }, context);
}

export async function runGoal(
  text: string | undefined,
  options: GoalOptions & Attached,
  agent: Agent,
): Promise<GoalResult> {
  const { context } = agent;
  const { log, services } = context;
  const earlier = log.state.goal.goal;
  const body = async (run: Run): Promise<GoalOutcome> => {
    const resumed = text === undefined && options.command === undefined;
    const goal = resumed ? resumedGoal(options, context) : await newGoal(text, options, context, run);
    if (!goal) {
      const reason = l10n.t('No command decides this goal. Name one, as in "`npm test` passes".');
      return { status: 'failed', cause: 'no-check', reason };
    }
    // An earlier task's goal that is resumed now is the user's own, and waits for no later task's plan.
    log.record({ type: 'goal-start', ...goal, ...(needsPlan(log.state.task) && { origin: undefined }), resumed });
    recordAttached(options, log);
    if (!log.state.task.plan) tellMode('quick', context);
    return runRepairLoop({ ...goal, command: services.scan.seal(goal.command) }, agent, run);
  };

  const { outcome, run, unsent } = await agent.runner.start(body);
  const ending = outcome.status === 'done' ? outcome.decision : unfinished(outcome);
  const cause = 'cause' in outcome ? { cause: outcome.cause } : {};
  const attempts = log.state.goal.goal === earlier ? 0 : log.state.goal.attempts;
  return { ...ending, ...cause, achieved: ending.status === 'achieved', attempts, spending: run.spending, unsent };
}

/** How a goal ends whose run was cut short. */
export function unfinished(outcome: Exclude<RunOutcome, { status: 'done' }>): { status: GoalStatus; message: string } {
  const message = outcome.status === 'aborted' ? l10n.t('The goal was stopped.') : outcome.reason;
  return { status: outcome.status, message };
}

export async function verify(options: VerifyOptions, { context, runner, reviewerFor }: Agent): Promise<Verdict> {
  const check = sealedCheck(options, context);
  const { hunks } = options;
  return runner.compute(async (run) => {
    const how = { hunks, slowMs: slowMsOf(context.config.goal), review: reviewerFor(run), orEarlierWork: true };
    return (await context.verifier.verify({ ...check, ...how, signal: run.signal })).verdict;
  });
}

export async function neededHunks(options: CheckOptions, { context, runner }: Agent): Promise<string[]> {
  const check = sealedCheck(options, context);
  return runner.compute(async ({ signal }) => (await context.verifier.neededHunks({ ...check, signal })).needed);
}

/** A check from a caller's options, with the defaults filled in. */
export function agreedCheck(options: Omit<VerifyOptions, 'hunks'>, { config }: AgentContext): AgreedCheck {
  const parsed = parsedOptions(options);
  const { command, isOffline, allowsOldFailures = false } = parsed;
  if (command === undefined) throw new Refusal('A check needs a command.');
  return { command, isOffline, allowsOldFailures, timeoutMs: limitsOf(config.goal, parsed).timeoutMs };
}

/** With its secrets sealed, as the log holds it. */
function sealedCheck(options: VerifyOptions, context: AgentContext): AgreedCheck {
  const check = agreedCheck(options, context);
  return { ...check, command: context.services.scan.seal(check.command) };
}

export function requireText(task: string): void {
  if (task.trim() === '') throw new Refusal('A task needs some text.');
}
