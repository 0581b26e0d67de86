import type { Overlay } from '../draft/changes/snapshot.js';
import { runRepairLoop } from '../goal/repair-loop.js';
import type { Ordinal } from '../protocol/events/agents.js';
import type { Cause, Goal } from '../protocol/events/events.js';
import type { Replay } from '../protocol/events/learning.js';
import type { Run } from '../protocol/run.js';
import { knownCost } from '../protocol/spending.js';
import { runSubagent, type SubagentOptions, type Subagents, type SubagentWork } from './subagent.js';

/** A replay that ends for one of these has failed by its own doing. Any other cause says nothing of it. */
const OWN_FAILURES: Cause[] = ['turns', 'stalled'];

/** Pursues a past goal again from its starting state, in a draft that is thrown away. Undefined if it does not count. */
export async function replay(
  {
    goal,
    ownDraft,
    variant,
    ordinal,
  }: { goal: Goal; ownDraft: Overlay; variant: SubagentOptions['variant']; ordinal: Ordinal },
  subagents: Subagents,
  within: Run,
): Promise<Replay | undefined> {
  let result: Omit<Replay, 'costUsd'> | undefined;
  const work: SubagentWork = async (agent, run) => {
    const { log } = agent.context;
    log.record({ type: 'goal-start', ...goal, resumed: false });
    const outcome = await runRepairLoop(goal, agent, run);
    const { attempts } = log.state.goal;
    const isSteered = log.history.entries.some(({ layer }) => layer === 'input');
    const isDecided =
      outcome.status === 'done' || (outcome.status === 'paused' && OWN_FAILURES.includes(outcome.cause));
    if (isDecided && attempts > 0 && !isSteered)
      result = { passed: outcome.status === 'done' && outcome.decision.status === 'achieved', attempts };
    if (outcome.status !== 'done') return outcome;
    const { status, verdict } = outcome.decision;
    run.answer = verdict.summary;
    return status === 'achieved' ? outcome : { status: 'failed', cause: status, reason: verdict.summary };
  };
  const role = { ...subagents.roles.get('execute'), instructions: '' };
  const options = { role, router: subagents.parent.config.router, ownDraft, variant, isUnattended: true };
  const { spending } = await runSubagent(
    { ...options, task: goal.text, ordinal, within, sharesSteers: false },
    work,
    subagents,
  );
  return result && { ...result, costUsd: knownCost(spending) };
}
