// What the main agent does once sub-agents have done its run.
import runStoppedPrompt from '../../prompts/agents/run-stopped.md';
import type { Agent } from '../goal/agent.js';
import { finishTask } from '../goal/task.js';
import type { AgentEnd } from '../protocol/events/agents.js';
import type { Events } from '../protocol/events/events.js';
import type { Run, RunOutcome } from '../protocol/run.js';
import type { SubagentReport } from './subagent.js';

/** What the user has said meanwhile goes to the main agent. */
export async function carryOn(parent: Agent, run: Run): Promise<RunOutcome> {
  const { log } = parent.context;
  if (run.signal.aborted) return { status: 'aborted' };
  if (await parent.inbox.offerMore(run.signal)) return finishTask(parent, run);
  if (log.state.task.phase === 'execute') log.record({ type: 'phase', phase: 'done' });
  return { status: 'done' };
}

/** How the main agent's run goes on after the one sub-agent that it waited for. To stop that agent is to stop the run. */
export async function carryOnAfter(report: SubagentReport, parent: Agent, run: Run): Promise<RunOutcome> {
  if (report.outcome !== 'stopped') return report.setback ?? carryOn(parent, run);
  parent.context.log.record({ type: 'note', text: runStoppedPrompt.trim() });
  return { status: 'aborted' };
}

/** A sub-agent's answer takes the place of the main agent's in the conversation. */
export function answerWith({ outcome, detail }: AgentEnd, events: Events, run: Run): void {
  if (outcome !== 'done' || detail.trim() === '') return;
  run.answer = detail;
  events.record({ type: 'reply', text: detail, calls: [] });
}
