import goalPrompt from '../../prompts/compaction/goal.md';
import { activeGoal } from '../protocol/state/goal.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { Feature } from '../runtime/feature.js';
import { fill } from '../text/template.js';
import type { TaskGate } from './gate.js';
import { describePlan } from './plan-rules.js';
import { describeToolchain } from './toolchain-facts.js';
import { unfinished } from './runs.js';
import { followMode } from './task.js';
import { askTool } from './tools/ask.js';
import { checklistTool } from './tools/checklist.js';
import { goalTool } from './tools/goal.js';
import { planTool } from './tools/plan.js';

/** Modes, plans, checks and goals. `gate` is absent for a sub-agent with a draft of its own, which needs no plan. */
export function goalsFeature(context: AgentContext, gate: TaskGate | undefined): Feature {
  const { log, verifier } = context;
  return {
    tools: [planTool(context), checklistTool(log), askTool(context), goalTool(context)],
    gate,
    facts: () => describeToolchain(context),
    onMessage: (message) => followMode(message, context),
    reminders() {
      const { plan, phase } = log.state.task;
      const goal = activeGoal(log.state.goal);
      return [
        ...(plan?.steps.length && phase !== 'done' ? [describePlan(plan)] : []),
        ...(goal && goal.origin !== 'plan' ? [fill(goalPrompt, { text: goal.text, command: goal.command })] : []),
      ];
    },
    async onRunEnd(outcome) {
      // A goal that is cut short still gets its end.
      const { status, attempts } = log.state.goal;
      if (status === 'active' && outcome.status !== 'done')
        log.record({ type: 'goal-end', attempts, ...unfinished(outcome) });
      await verifier.stopBaseline();
    },
  };
}
