// The kinds of run that a host can start, and what each returns.
import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import type { StoredForms } from '../draft/changes/stored-forms.js';
import { newGoal, resumedGoal, type ChoiceParts } from '../goal/choose-goal.js';
import { limitsOf, parsedOptions, slowMsOf, type GoalOptions } from '../goal/goal-options.js';
import { judge } from '../goal/judge.js';
import { inferMode } from '../goal/mode/infer-mode.js';
import { runRepairLoop, type GoalOutcome } from '../goal/repair-loop.js';
import { beginTask, finishTask, tellMode, type TaskParts } from '../goal/task.js';
import type { RunOutcome, Run } from '../loop/run.js';
import { recordStart } from '../memory/recorded-goals.js';
import { recordAttached, type Attached } from '../protocol/events/attachments.js';
import type { GoalStatus, Mode } from '../protocol/events/events.js';
import type { CheckRequest } from '../verify/check/check.js';
import type { Verdict } from '../verify/verdict.js';
import type { Finished, Runner } from './runner.js';
import type { CheckOptions, GoalResult, RunResult, TaskOptions, VerifyOptions } from './types.js';

export interface RunParts extends TaskParts, Omit<ChoiceParts, 'settings'> {
  runner: Runner;
  forms: StoredForms;
  scan: { seal(command: string): string };
}

type Unfinished = Exclude<RunOutcome, { status: 'done' }>;

export async function runTask(task: string, options: TaskOptions, parts: RunParts): Promise<RunResult> {
  requireText(task);
  const { mode = inferMode(task) } = options;
  if (!['quick', 'normal'].includes(mode)) throw new Refusal(`A mode is 'quick' or 'normal', and not '${mode}'.`);
  const { command } = parsedOptions({ command: options.check });
  const body = async (run: Run): Promise<RunOutcome> => {
    const choice = options.mode === undefined ? 'inferred' : 'chosen';
    beginTask({ message: task, mode, choice, check: command, attachments: options.attachments }, parts);
    return finishTask(parts, run);
  };
  return resultOf(await start(body, parts, mode));
}

export async function goOn(options: GoalOptions, parts: RunParts): Promise<RunResult> {
  const { history, state, events } = parts;
  if (history.messages.length === 0 && state.standing === 'closed')
    throw new Refusal(l10n.t('This session has nothing to go on with.'));
  const body = async (run: Run): Promise<RunOutcome> => {
    if (await isFixedByHand(parts, run)) await beginWithSteer(parts);
    else if (state.standing === 'open')
      events.record({ type: 'goal-start', ...resumedGoal(options, parts), resumed: true });
    return finishTask(parts, run);
  };
  return resultOf(await start(body, parts));
}

/** Whether the user speaks to a blocked goal whose check they have since made pass themselves. */
async function isFixedByHand(parts: RunParts, { signal }: Run): Promise<boolean> {
  const { state, inbox, verifier } = parts;
  const { goal, standing, ending } = state;
  if (!goal || standing !== 'open' || ending !== 'blocked' || !(await inbox.hasSteer())) return false;
  const latest = await verifier.latest();
  const isCurrent = latest?.stale === false && latest.command === parts.buildSteps.lineFor(goal.command);
  const { outcome } = isCurrent ? latest : (await judge(goal, { signal, reusesResult: true }, parts)).verdict;
  return outcome === 'passed' || outcome === 'old-failures';
}

async function beginWithSteer(parts: RunParts): Promise<void> {
  const steer = await parts.inbox.takeSteer();
  if (!steer) return;
  const { message, mode = inferMode(message), attachments } = steer;
  beginTask({ message, mode, choice: steer.mode ? 'chosen' : 'inferred', attachments }, parts);
}

export async function runGoal(
  text: string | undefined,
  options: GoalOptions & Attached,
  parts: RunParts,
): Promise<GoalResult> {
  const { events, state, workflow } = parts;
  const earlier = state.goal;
  const body = async (run: Run): Promise<GoalOutcome> => {
    const resumed = text === undefined && options.command === undefined;
    const goal = resumed ? resumedGoal(options, parts) : await newGoal(text, options, parts, run);
    if (!goal) {
      const reason = l10n.t('No command decides this goal. Name one, as in "`npm test` passes".');
      return { status: 'failed', cause: 'no-check', reason };
    }
    // An earlier task's goal that is taken up now is the user's own, and waits for no later task's plan.
    events.record({ type: 'goal-start', ...goal, ...(workflow.needsPlan && { origin: undefined }), resumed });
    recordAttached(options, events);
    if (!workflow.plan) tellMode('quick', parts);
    return runRepairLoop(
      { ...goal, command: parts.scan.seal(goal.command) },
      resumed ? parts : recordingStart(parts),
      run,
    );
  };

  const { ending, run, unsent } = await start(body, parts);
  const outcome = ending.status === 'done' ? ending.decision : outcomeOf(ending);
  const cause = 'cause' in ending ? { cause: ending.cause } : {};
  const attempts = state.goal === earlier ? 0 : state.attempts;
  return { ...outcome, ...cause, achieved: outcome.status === 'achieved', attempts, spending: run.spending, unsent };
}

export function verify(options: VerifyOptions, parts: RunParts): Promise<Verdict> {
  const { hunks, allowsOldFailures = false } = options;
  return checking(options, parts, async (request, run) => {
    const more = { hunks, allowsOldFailures, slowMs: slowMsOf(parts.settings.goal), review: parts.reviewerFor(run) };
    return (await parts.verifier.verify({ ...request, ...more, orEarlierWork: true })).verdict;
  });
}

export function neededHunks(options: CheckOptions, parts: RunParts): Promise<string[]> {
  return checking(options, parts, async (request) => (await parts.verifier.need(request)).needed);
}

/** One side request, as a run. The answer is empty if the model fails or the run is stopped. */
export async function consult(instructions: string, text: string, parts: RunParts): Promise<string> {
  const { ending } = await parts.runner.start(async (run) => ({
    status: 'done' as const,
    answer: await parts.consultFor(run)(instructions, text),
  }));
  return ending.status === 'done' ? ending.answer : '';
}

export function resultOf({ ending, run, unsent }: Finished<RunOutcome>): RunResult {
  return {
    ...ending,
    answer: run.answer,
    iterations: run.turns,
    toolCalls: run.toolCalls,
    spending: run.spending,
    unsent,
  };
}

export function requireText(task: string): void {
  if (task.trim() === '') throw new Refusal('A task needs some text.');
}

/** Keeps the files as they are before the first repair. A goal whose check passes already is worth no replay. */
function recordingStart(parts: RunParts): RunParts {
  const { cwd, changeSet, forms, events } = parts;
  let recorded: Promise<void> | undefined;
  const work = async (run: Run): Promise<RunOutcome> => {
    await (recorded ??= changeSet.snapshot().then(({ overlay }) => recordStart(cwd, overlay, forms, events)));
    return parts.work(run);
  };
  return { ...parts, work };
}

/** A run in which a goal that is cut short still gets its end. */
export function start<T extends RunOutcome>(
  body: (run: Run) => Promise<T>,
  { runner, state, events }: RunParts,
  mode?: Mode,
): Promise<Finished<T>> {
  const onEnding = (ending: RunOutcome): void => {
    if (state.active && ending.status !== 'done')
      events.record({ type: 'goal-end', attempts: state.attempts, ...outcomeOf(ending) });
  };
  return runner.start<T>(body, { mode, onEnding });
}

async function checking<T>(
  options: CheckOptions,
  parts: RunParts,
  work: (request: CheckRequest, run: Run) => Promise<T>,
): Promise<T> {
  const parsed = parsedOptions(options);
  const { command, isOffline } = parsed;
  if (command === undefined) throw new Refusal('A check needs a command.');
  const { timeoutMs } = limitsOf(parts.settings.goal, parsed);
  return valueOf(parts.runner, (run) =>
    work({ command: parts.scan.seal(command), timeoutMs, isOffline, signal: run.signal }, run),
  );
}

/** A run for a caller who wants a value or an error. However `after` ends it, the value stands. */
export async function valueOf<T>(
  runner: Runner,
  work: (run: Run) => Promise<T>,
  after: (run: Run) => RunOutcome | Promise<RunOutcome> = () => ({ status: 'done' }),
): Promise<T> {
  let made: { value: T } | undefined;
  let failure: unknown;
  const { ending } = await runner.start(async (run) => {
    try {
      made = { value: await work(run) };
    } catch (error) {
      throw (failure = error);
    }
    return after(run);
  });
  if (made) return made.value;
  throw ending.status === 'aborted' ? new Refusal(l10n.t('The check was stopped.')) : failure;
}

function outcomeOf(ending: Unfinished): { status: GoalStatus; message: string } {
  return {
    status: ending.status,
    message: ending.status === 'aborted' ? l10n.t('The goal was stopped.') : ending.reason,
  };
}
