// One agent explores, another drafts the plan, and the main agent carries it out once the user has approved it.

import { randomUUID } from 'node:crypto';
import answeredPrompt from '../../prompts/agents/plan-answered.md';
import plannedPrompt from '../../prompts/agents/planned.md';
import planPrompt from '../../prompts/agents/plan.md';
import unplannedPrompt from '../../prompts/agents/unplanned.md';
import type { Agent } from '../goal/agent.js';
import { describePlan } from '../goal/plan-rules.js';
import { beginTask, finishTask } from '../goal/task.js';
import { planTool, submitPlan } from '../goal/tools/plan.js';
import type { Attached } from '../protocol/events/attachments.js';
import type { LoggedEvent } from '../protocol/events/events.js';
import type { Plan } from '../protocol/events/plan.js';
import { newRun, type Run, type RunOutcome } from '../protocol/run.js';
import { fill } from '../text/template.js';
import type { Tool } from '../tools/tool.js';
import { answerWith, carryOnAfter } from './parent-agent.js';
import {
  optionsForRole,
  quickTask,
  runSubagent,
  type SubagentReport,
  type Subagents,
  type SubagentWork,
} from './subagent.js';

/** What the planner works from. */
interface Brief extends Attached {
  task: string;
  findings: string;
  /** What the user said to an earlier plan. */
  feedback?: string;
}

export async function planWithAgents(
  task: string,
  attached: Attached,
  parent: Agent,
  subagents: Subagents,
  run: Run,
): Promise<RunOutcome> {
  const { log } = parent.context;
  const earlier = latestFindings(log.timeline.inForce());
  beginTask({ message: task, mode: 'normal', via: 'plan', attachments: attached.attachments }, parent.context);
  const findings = (earlier ?? (await findingsOn(task, attached, subagents, run))) || 'There are none.';
  if (run.signal.aborted) return { status: 'aborted' };
  log.record({ type: 'findings', text: findings });
  return planFrom({ task, findings, attachments: attached.attachments }, parent, subagents, run);
}

/** Puts a plan to the user that was waiting when its session ended. If they send it back, it goes to the agent that wrote it. */
export async function askAgain(waiting: Plan, parent: Agent, subagents: Subagents, run: Run): Promise<RunOutcome> {
  const steps = waiting.steps.map((step, index) => `${index + 1}. ${step}`).join('\n');
  const { log } = parent.context;
  const answer = await submitPlan(waiting, parent.context, {
    callId: randomUUID(),
    signal: run.signal,
    isRequested: true,
  });
  const feedback = fill(answeredPrompt, { steps, answer });
  const brief = plannersBrief(log.timeline.inForce());
  if (!brief) {
    log.record({ type: 'note', text: feedback });
    return finishTask(parent, run);
  }
  const approved = log.state.task.plan;
  return approved
    ? carryOut(approved, brief.findings, parent, run)
    : planFrom({ ...brief, feedback }, parent, subagents, run);
}

async function planFrom(
  { task, findings, feedback, attachments }: Brief,
  parent: Agent,
  subagents: Subagents,
  run: Run,
): Promise<RunOutcome> {
  const message = [fill(planPrompt, { task, findings }), feedback].filter(Boolean).join('\n\n');
  const report = await draftPlan(task, quickTask(message, { attachments }), subagents, run);
  const { log } = parent.context;
  if (log.state.task.plan) return carryOut(log.state.task.plan, findings, parent, run);
  if (report.outcome === 'stopped') log.record({ type: 'note', text: fill(unplannedPrompt, { findings }) });
  answerWith(report, log, run);
  return carryOnAfter(report, parent, run);
}

function carryOut(approved: Plan, findings: string, parent: Agent, run: Run): Promise<RunOutcome> {
  parent.context.log.record({ type: 'note', text: fill(plannedPrompt, { findings, plan: describePlan(approved) }) });
  return finishTask(parent, run);
}

/** Undefined if the latest plan is the main agent's own, which it is once that agent has been asked anything. */
function plannersBrief(events: LoggedEvent[]): Brief | undefined {
  const findings = events.findLast(({ type }) => type === 'findings' || type === 'request');
  const start = events.findLastIndex(({ type }) => type === 'task');
  const [task, next] = events.slice(start);
  if (findings?.type !== 'findings' || task?.type !== 'task') return undefined;
  return {
    task: task.message,
    findings: findings.text,
    attachments: next?.type === 'attached' ? next.attachments : [],
  };
}

/** The findings of an exploration, if that was the last task. */
function latestFindings(events: LoggedEvent[]): string | undefined {
  const last = events.findLast(({ type }) => type === 'task' || type === 'goal-start');
  if (last?.type !== 'task' || last.via !== 'explore') return undefined;
  return events.filter((event) => event.type === 'reply').find(({ seq }) => seq > last.seq)?.text;
}

async function findingsOn(task: string, attached: Attached, subagents: Subagents, within: Run): Promise<string> {
  const assignment = { ...optionsForRole(subagents.roles.get('explore'), subagents), task, within, seesEditor: true };
  const { outcome, detail } = await runSubagent(assignment, quickTask(task, attached), subagents);
  return outcome === 'done' ? detail : '';
}

/** The planner submits with the main agent's own tool, and is done as soon as that opens the gate. */
function draftPlan(task: string, planning: SubagentWork, subagents: Subagents, within: Run): Promise<SubagentReport> {
  const approved = new AbortController();
  const own = planTool(subagents.parent, { isRequested: true });
  const { log } = subagents.parent;
  const submit: Tool<Plan> = {
    ...own,
    execute: (input, context) => own.execute(input, context).finally(() => log.state.task.plan && approved.abort()),
  };
  const work: SubagentWork = async (agent, run, handle) => {
    const untilApproved = newRun(AbortSignal.any([run.signal, approved.signal]), run);
    const outcome = await planning(agent, untilApproved, handle);
    run.answer = untilApproved.answer;
    return approved.signal.aborted ? { status: 'done' } : outcome;
  };
  const options = optionsForRole(subagents.roles.get('plan'), subagents);
  return runSubagent({ ...options, task, within, extraTools: [submit], seesEditor: true }, work, subagents);
}
