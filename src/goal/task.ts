// An ordinary task, from its first phase to its last.
import normalPrompt from '../../prompts/modes/normal.md';
import planFirstPrompt from '../../prompts/modes/plan-first.md';
import quickPrompt from '../../prompts/modes/quick.md';
import type { Attached } from '../protocol/events/attachments.js';
import { recordAttached, type Mode, type QueuedMessage, type RecordedEvent } from '../protocol/events/events.js';
import type { Run, RunOutcome } from '../protocol/run.js';
import { activeGoal } from '../protocol/state/goal.js';
import { checkOf, goalOf, needsPlan } from '../protocol/state/task.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { Agent } from './agent.js';
import { limitsOf } from './goal-options.js';
import { mayChange } from './plan-rules.js';
import { runRepairLoop, type GoalOutcome } from './repair-loop.js';

/** How a task of the user's came to its mode. A sub-agent's task has no such origin. */
type Choice = 'inferred' | 'chosen' | undefined;

const TOPIC = 'mode';

export function beginTask(
  task: Omit<Extract<RecordedEvent, { type: 'task' }>, 'type'> & { mode: Mode; choice?: Choice } & Attached,
  context: AgentContext,
): void {
  const { message, mode, choice, check, via } = task;
  context.log.record({ type: 'task', message, check, via });
  recordAttached(task, context.log);
  enter(mode, choice, context);
}

/** A follow-up begins in its mode, and a steer changes the task to its mode. Within a goal there are no modes. */
export function followMode({ kind, mode, isModeInferred }: QueuedMessage, context: AgentContext): void {
  const { task, goal } = context.log.state;
  if (!mode || !task.request || activeGoal(goal)) return;
  const isChange = mode === 'quick' ? needsPlan(task) : !needsPlan(task) && !task.plan;
  if (kind === 'follow-up' || isChange) enter(mode, isModeInferred ? 'inferred' : 'chosen', context);
}

function enter(mode: Mode, choice: Choice, context: AgentContext): void {
  context.log.record(
    mode === 'normal' ? { type: 'phase', phase: 'discuss' } : { type: 'phase', phase: 'execute', quick: choice },
  );
  tellMode(mode, context);
}

/** The model is told of normal mode with each task, and of quick mode only when that follows normal mode. */
export function tellMode(mode: Mode, context: AgentContext): void {
  const { log, config } = context;
  if (config.agent) return;
  const text = (mode === 'quick' ? quickPrompt : mayChange(context) ? normalPrompt : planFirstPrompt).trim();
  if (mode === 'normal' || (log.history.latestOn(TOPIC) ?? text) !== text)
    log.record({ type: 'note', topic: TOPIC, layer: 'context', text });
}

/** Lets the model work, verifies what it has done, and goes on while the user has more to say. */
export async function finishTask(agent: Agent, run: Run): Promise<RunOutcome> {
  const { log } = agent.context;
  do {
    // A goal that has just been resumed begins with its check.
    const outcome = activeGoal(log.state.goal) ? undefined : await agent.loop.work(run);
    if (outcome && outcome.status !== 'done') return outcome;
    if (run.signal.aborted) return { status: 'aborted' };
    const verified = await verifyTask(agent, run);
    if (verified.status !== 'done') return verified;
  } while (await agent.inbox.offerMore(run.signal));

  const { phase } = log.state.task;
  if (phase === 'execute' || phase === 'verify') log.record({ type: 'phase', phase: 'done' });
  return { status: 'done' };
}

/** A goal of the model's own comes first, and never takes the place of the check that the user approved. */
async function verifyTask(agent: Agent, run: Run): Promise<RunOutcome> {
  const { gate } = agent;
  const { log, config } = agent.context;
  const active = activeGoal(log.state.goal);
  await gate.settleCheck(run.signal);
  const absence = log.state.task.isCheckDeclined ? 'declined' : undefined;
  if (active) {
    const outcome = asRunOutcome(await runRepairLoop(active, agent, run, { absence }));
    if (outcome.status !== 'done' || active.origin !== 'model' || active.command === checkOf(log.state.task))
      return outcome;
  }

  const isToBeChecked = await gate.isToBeChecked(run.signal);
  const check = goalOf(log.state.task);
  if (!check) await gate.noteUnchecked(run.signal);
  if (!check || !isToBeChecked) return { status: 'done' };
  const goal = { ...check, ...limitsOf(config.goal) };
  if (log.state.task.phase !== 'verify') log.record({ type: 'phase', phase: 'verify' });
  log.record({ type: 'goal-start', ...goal, resumed: false });
  return asRunOutcome(await runRepairLoop(goal, agent, run, { absence, reusesResult: true }));
}

/** Work that has not passed its check is paused, so that it can be continued. */
function asRunOutcome(outcome: GoalOutcome): RunOutcome {
  if (outcome.status === 'failed' && ['set-up', 'not-run'].includes(outcome.cause))
    return { ...outcome, status: 'paused' };
  if (outcome.status !== 'done') return outcome;
  const { status, message } = outcome.decision;
  return status === 'achieved' ? { status: 'done' } : { status: 'paused', cause: status, reason: message };
}
