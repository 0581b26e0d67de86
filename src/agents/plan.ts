// One agent explores, another drafts the plan, and the main agent carries it out once the user has approved it.

import { randomUUID } from 'node:crypto';
import answeredPrompt from '../../prompts/agents/plan-answered.md';
import plannedPrompt from '../../prompts/agents/planned.md';
import planPrompt from '../../prompts/agents/plan.md';
import { beginTask, finishTask } from '../goal/task.js';
import { planTool } from '../goal/tools/plan.js';
import { describePlan } from '../goal/workflow.js';
import { assessed } from '../guard/risk.js';
import { newRun, type RunOutcome, type Run } from '../loop/run.js';
import type { Attached } from '../protocol/events/attachments.js';
import type { LoggedEvent, Plan } from '../protocol/events/events.js';
import { fill } from '../text/template.js';
import type { Tool } from '../tools/tool.js';
import { answerWith, carryOn, type ParentAgent } from './parent-agent.js';
import { quickTask, runSubagent, optionsForRole, type SubagentWork, type SubagentReport } from './subagent.js';

/** What the planner works from. */
interface Brief extends Attached {
  task: string;
  findings: string;
  /** What the user said to an earlier plan. */
  news?: string;
}

export async function plan(task: string, attached: Attached, lead: ParentAgent, run: Run): Promise<RunOutcome> {
  const earlier = latestFindings(lead.timeline.inForce());
  beginTask({ message: task, mode: 'normal', via: 'plan', attachments: attached.attachments }, lead);
  const findings = (earlier ?? (await findingsOn(task, attached, lead, run))) || 'There are none.';
  if (run.signal.aborted) return { status: 'aborted' };
  lead.events.record({ type: 'findings', text: findings });
  return planFrom({ task, findings, attachments: attached.attachments }, lead, run);
}

/** Puts a plan to the user that was waiting when its session ended. If they send it back, it goes to its author. */
export async function askAgain(waiting: Plan, lead: ParentAgent, run: Run): Promise<RunOutcome> {
  const steps = waiting.steps.map((step, index) => `${index + 1}. ${step}`).join('\n');
  const news = fill(answeredPrompt, { steps, answer: await putToUser(waiting, lead, run) });
  const brief = plannersBrief(lead.timeline.inForce());
  if (!brief) {
    lead.events.record({ type: 'note', text: news });
    return finishTask(lead, run);
  }
  const approved = lead.workflow.plan;
  return approved ? carryOut(approved, brief.findings, lead, run) : planFrom({ ...brief, news }, lead, run);
}

async function planFrom(
  { task, findings, news, attachments }: Brief,
  lead: ParentAgent,
  run: Run,
): Promise<RunOutcome> {
  const message = [fill(planPrompt, { task, findings }), news].filter(Boolean).join('\n\n');
  const report = await draftPlan(task, quickTask(message, { attachments }), lead, run);
  if (lead.workflow.plan) return carryOut(lead.workflow.plan, findings, lead, run);
  answerWith(report, lead, run);
  return report.setback ?? carryOn(lead, run);
}

function carryOut(approved: Plan, findings: string, lead: ParentAgent, run: Run): Promise<RunOutcome> {
  lead.events.record({ type: 'note', text: fill(plannedPrompt, { findings, plan: describePlan(approved) }) });
  return finishTask(lead, run);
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

/** Calls the plan tool as a model would, and gives what the model would be told. */
async function putToUser(waiting: Plan, lead: ParentAgent, { signal }: Run): Promise<string> {
  const { files, commands, approvals } = lead;
  const callId = randomUUID();
  const { content } = await askingPlanTool(lead).execute(waiting, {
    callId,
    files,
    commands,
    signal,
    maxCharacters: Infinity,
    clearance: assessed('draft'),
    require: (action, subject) => approvals.require({ callId, tool: 'plan', subject, action }, signal),
    release: () => Promise.reject(new Error('A plan releases no call.')),
  });
  return content;
}

/** Whoever asks for a plan, or has been shown one, wants to answer it. */
function askingPlanTool(lead: ParentAgent): Tool<Plan> {
  return planTool({ ...lead, settings: { approve: lead.settings.approve, autoApprovePlans: 'never' } });
}

/** Those of an exploration, if that was the last task. */
function latestFindings(events: LoggedEvent[]): string | undefined {
  const last = events.findLast(({ type }) => type === 'task' || type === 'goal-start');
  if (last?.type !== 'task' || last.via !== 'explore') return undefined;
  return events.filter((event) => event.type === 'reply').find(({ seq }) => seq > last.seq)?.text;
}

async function findingsOn(task: string, attached: Attached, lead: ParentAgent, within: Run): Promise<string> {
  const assignment = { ...optionsForRole(lead.roles.get('explore'), lead.router), task, within, seesEditor: true };
  const { outcome, detail } = await runSubagent(assignment, quickTask(task, attached), lead);
  return outcome === 'done' ? detail : '';
}

/** The planner submits with the main agent's own tool, and is done as soon as that opens the gate. */
function draftPlan(task: string, planning: SubagentWork, lead: ParentAgent, within: Run): Promise<SubagentReport> {
  const approved = new AbortController();
  const own = askingPlanTool(lead);
  const submit: Tool<Plan> = {
    ...own,
    execute: (input, context) => own.execute(input, context).finally(() => lead.workflow.plan && approved.abort()),
  };
  const job: SubagentWork = async (worker, run, agent) => {
    const untilApproved = newRun(AbortSignal.any([run.signal, approved.signal]), run);
    const ending = await planning(worker, untilApproved, agent);
    run.answer = untilApproved.answer;
    return approved.signal.aborted ? { status: 'done' } : ending;
  };
  const terms = optionsForRole(lead.roles.get('plan'), lead.router);
  return runSubagent({ ...terms, task, within, extraTools: [submit], seesEditor: true }, job, lead);
}
