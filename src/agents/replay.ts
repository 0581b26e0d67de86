import type { Overlay } from '../draft/changes/snapshot.js';
import { runRepairLoop } from '../goal/repair-loop.js';
import type { Run } from '../loop/run.js';
import type { Ordinal } from '../protocol/events/agents.js';
import type { Cause, Goal } from '../protocol/events/events.js';
import type { Replay } from '../protocol/events/learning.js';
import { knownCost } from '../protocol/spending.js';
import { runSubagent, type SubagentWork, type Staff, type SubagentOptions } from './subagent.js';

/** A replay that ends for one of these has failed by its own doing. Any other cause says nothing of it. */
const OWN_FAULTS: Cause[] = ['turns', 'stalled'];

/** Pursues a past goal again from its starting state, in a draft that is thrown away. Undefined if it does not count. */
export async function replay(
  {
    goal,
    ground,
    variant,
    ordinal,
  }: { goal: Goal; ground: Overlay; variant: SubagentOptions['variant']; ordinal: Ordinal },
  staff: Staff,
  within: Run,
): Promise<Replay | undefined> {
  let result: Omit<Replay, 'costUsd'> | undefined;
  const job: SubagentWork = async (worker, run) => {
    worker.events.record({ type: 'goal-start', ...goal, resumed: false });
    const ending = await runRepairLoop(goal, worker, run);
    const { attempts } = worker.state;
    const isSteered = worker.history.entries.some(({ layer }) => layer === 'input');
    const isDecided = ending.status === 'done' || (ending.status === 'paused' && OWN_FAULTS.includes(ending.cause));
    if (isDecided && attempts > 0 && !isSteered)
      result = { passed: ending.status === 'done' && ending.decision.status === 'achieved', attempts };
    if (ending.status !== 'done') return ending;
    const { status, verdict } = ending.decision;
    run.answer = verdict.summary;
    return status === 'achieved' ? ending : { status: 'failed', cause: status, reason: verdict.summary };
  };
  const role = { ...staff.roles.get('execute'), instructions: '' };
  const terms = { role, router: staff.router, ground, variant, isUnattended: true };
  const { spending } = await runSubagent(
    { ...terms, task: goal.text, ordinal, within, sharesSteers: false },
    job,
    staff,
  );
  return result && { ...result, costUsd: knownCost(spending) };
}
