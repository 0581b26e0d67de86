// When a plan needs the user's click, and which check a plan gets.
import { randomUUID } from 'node:crypto';
import approvedPrompt from '../../prompts/modes/approved.md';
import checkPrompt from '../../prompts/modes/check.md';
import type { Project } from '../exec/python/environment.js';
import type { Plan } from '../protocol/events/plan.js';
import { needsPlan } from '../protocol/state/task.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { fill } from '../text/template.js';
import type { ToolContext } from '../tools/tool.js';
import { runsTestsOf } from '../verify/check/same-tests.js';
import { mayDefineCheck, defaultCheck } from '../verify/project/project-checks.js';

type Settings = Pick<AgentContext, 'log' | 'config' | 'services'>;

/** Whether a plan of so many steps needs no click. */
export function isApprovedUnseen(steps: number, { log, config, services }: Settings): boolean {
  if (!services.policy().requireApproval || config.autoApprovePlans === 'always') return true;
  return config.autoApprovePlans === 'one-step' && steps === 1 && !log.state.task.isPlanWanted;
}

/** Whether the draft may be changed now: the task has a plan, needs none, or takes its first change for one. */
export function mayChange(settings: Settings): boolean {
  const { task } = settings.log.state;
  // An external agent cannot propose one of Tiller's plans. It has a mode of its own for planning.
  if (settings.config.agent) return true;
  return !needsPlan(task) || (task.phase === 'discuss' && isApprovedUnseen(1, settings));
}

export function describePlan({ steps, check }: Plan): string {
  const list = steps.map((step, index) => `${index + 1}. ${step}`).join('\n');
  return fill(approvedPrompt, { steps: list, check: check ? fill(checkPrompt, { command: check }) : '' }).trim();
}

/** Lets the work so far stand for a plan of one step, with the project's own check or with one that the work brings. */
export async function adoptPlan(context: AgentContext, signal: AbortSignal, brought?: string): Promise<void> {
  const { log } = context;
  const named = checkFor(context, brought);
  const check = await allowedCheck(named, !log.state.task.request?.check, context, { callId: randomUUID(), signal });
  const declinedCheck = check === undefined ? named : undefined;
  const steps = log.state.task.plan?.steps ?? [];
  log.record({ type: 'plan', steps, check, answer: 'automatic', isImplicit: true, declinedCheck });
  if (log.state.task.phase !== 'execute') log.record({ type: 'phase', phase: 'execute' });
}

export function checkFor({ cwd, python, log }: AgentContext, named?: string): string | undefined {
  const { request, checks } = log.state.task;
  return request?.check ?? (named || checks.substitute || defaultCheck({ cwd, python })?.command);
}

/** The project's own test command, if the model's check does not run those tests. */
export async function testsLeftOutBy(
  check: string,
  context: AgentContext,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { request, checks } = context.log.state.task;
  if (check === request?.check || checks.users.includes(check)) return undefined;
  if (checks.substitute) return runsTestsOf(check, checks.substitute, context.cwd) ? undefined : checks.substitute;
  return readProject(context, signal, (project) => {
    const own = defaultCheck(project);
    return own?.kind === 'test' && !runsTestsOf(check, own.command, project.cwd) ? own.command : undefined;
  });
}

/** Reads the folder that defines the project's check: the workspace, or the draft if the check may be there alone. */
export async function readProject<T>(
  { cwd, python, draft }: AgentContext,
  signal: AbortSignal,
  read: (project: Project) => T,
): Promise<T> {
  const isInDraft = draft.changeSet.all().some(({ path }) => mayDefineCheck(path)) && !defaultCheck({ cwd });
  return isInDraft
    ? draft.commands.readDraft(signal, (folder) => read({ cwd: folder, python }))
    : read({ cwd, python });
}

/** A check that the user has not seen asks like any command, but once in a session. So does any check without a sandbox. */
export async function allowedCheck(
  command: string | undefined,
  isUnseen: boolean,
  { services, approvals, log }: AgentContext,
  { callId, signal }: Pick<ToolContext, 'callId' | 'signal'>,
): Promise<string | undefined> {
  if (command === undefined) return undefined;
  const { kind } = await services.guard.permit({ kind: 'check', command });
  if (kind === 'denied') return undefined;
  if (!isUnseen && kind !== 'ask') return command;

  const request = { callId, tool: 'check', subject: command, action: { kind: 'check', command, isUnseen } } as const;
  const earlier = isUnseen ? log.state.task.checks.answers.get(command) : undefined;
  return (earlier ?? (await approvals.isAllowed(request, signal))) ? command : undefined;
}
