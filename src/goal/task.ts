// An ordinary task, from its first phase to its last.
import normalPrompt from '../../prompts/modes/normal.md';
import planFirstPrompt from '../../prompts/modes/plan-first.md';
import quickPrompt from '../../prompts/modes/quick.md';
import type { History } from '../loop/history.js';
import type { RunOutcome, Run } from '../loop/run.js';
import { recordAttached, type Attached } from '../protocol/events/attachments.js';
import type { Mode, QueuedMessage, RecordedEvent } from '../protocol/events/events.js';
import { mayChange, type TaskGate } from './gate.js';
import { limitsOf } from './goal-options.js';
import { runRepairLoop, type GoalOutcome, type RepairParts } from './repair-loop.js';
import type { PlanParts } from './tools/plan.js';
import type { Workflow } from './workflow.js';

export interface TaskParts extends RepairParts, Pick<PlanParts, 'policy'> {
  workflow: Workflow;
  history: History;
  taskGate: TaskGate;
  settings: RepairParts['settings'] & PlanParts['settings'];
}

type ModeParts = Pick<TaskParts, 'workflow' | 'state' | 'history' | 'events' | 'policy' | 'settings'>;

/** How a task of the user's came to its mode. Another agent's task has no such origin. */
type Choice = 'inferred' | 'chosen' | undefined;

const TOPIC = 'mode';

export function beginTask(
  task: Omit<Extract<RecordedEvent, { type: 'task' }>, 'type'> & { mode: Mode; choice?: Choice } & Attached,
  parts: TaskParts,
): void {
  const { message, mode, choice, check, via } = task;
  parts.events.record({ type: 'task', message, check, via });
  recordAttached(task, parts.events);
  enter(mode, choice, parts);
}

/** A follow-up begins in its mode, and a steer changes to its own. Within a goal there are no modes. */
export function followMode({ kind, mode, isModeInferred }: QueuedMessage, parts: ModeParts): void {
  const { workflow, state } = parts;
  if (!mode || !workflow.task || state.active) return;
  const isChange = mode === 'quick' ? workflow.needsPlan : !workflow.needsPlan && !workflow.plan;
  if (kind === 'follow-up' || isChange) enter(mode, isModeInferred ? 'inferred' : 'chosen', parts);
}

function enter(mode: Mode, choice: Choice, parts: ModeParts): void {
  parts.events.record(
    mode === 'normal' ? { type: 'phase', phase: 'discuss' } : { type: 'phase', phase: 'execute', quick: choice },
  );
  tellMode(mode, parts);
}

/** The model hears of normal mode with each task. Of quick mode the model hears only when it follows the other. */
export function tellMode(mode: Mode, parts: ModeParts): void {
  const { history, events } = parts;
  const text = (mode === 'quick' ? quickPrompt : mayChange(parts) ? normalPrompt : planFirstPrompt).trim();
  if (mode === 'normal' || (history.latestOn(TOPIC) ?? text) !== text)
    events.record({ type: 'note', topic: TOPIC, layer: 'context', text });
}

/** Lets the model work, verifies what it has done, and goes on while the user has more to say. */
export async function finishTask(parts: TaskParts, run: Run): Promise<RunOutcome> {
  const { work, inbox, state, workflow, events } = parts;
  do {
    // A goal that has just been resumed begins with its check.
    const ending = state.active ? undefined : await work(run);
    if (ending && ending.status !== 'done') return ending;
    if (run.signal.aborted) return { status: 'aborted' };
    const verified = await verifyTask(parts, run);
    if (verified.status !== 'done') return verified;
  } while (await inbox.offerMore());
  if (workflow.phase === 'execute' || workflow.phase === 'verify') events.record({ type: 'phase', phase: 'done' });
  return { status: 'done' };
}

/** A goal of the model's own comes first, and never takes the place of the check that the user approved. */
async function verifyTask(parts: TaskParts, run: Run): Promise<RunOutcome> {
  const { state, workflow, taskGate, events, settings } = parts;
  const { active } = state;
  await taskGate.settleCheck(run.signal);
  const absence = workflow.isCheckDeclined ? 'declined' : undefined;
  if (active) {
    const ending = asEnding(await runRepairLoop(active, parts, run, { absence }));
    if (ending.status !== 'done' || active.origin !== 'model' || active.command === workflow.check) return ending;
  }
  const check = (await taskGate.isToBeChecked(run.signal)) ? workflow.goal : undefined;
  if (!workflow.goal) await taskGate.noteUnchecked(run.signal);
  if (!check) return { status: 'done' };

  const goal = { ...check, ...limitsOf(settings.goal) };
  if (workflow.phase !== 'verify') events.record({ type: 'phase', phase: 'verify' });
  events.record({ type: 'goal-start', ...goal, resumed: false });
  return asEnding(await runRepairLoop(goal, parts, run, { absence, reusesResult: true }));
}

/** Work that is not through its check is not done, but it can go on. */
function asEnding(ending: GoalOutcome): RunOutcome {
  if (ending.status === 'failed' && ['set-up', 'not-run'].includes(ending.cause))
    return { ...ending, status: 'paused' };
  if (ending.status !== 'done') return ending;
  const { status, message } = ending.decision;
  return status === 'achieved' ? { status: 'done' } : { status: 'paused', cause: status, reason: message };
}
