import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import sentBackPrompt from '../../../prompts/modes/sent-back.md';
import description from '../../../prompts/tools/plan.md';
import { Refusal } from '../../base/errors.js';
import type { ChangeSet } from '../../draft/changes/change-set.js';
import type { DraftCommands } from '../../draft/commands/draft-commands.js';
import type { Guard } from '../../guard/guard.js';
import type { Policy } from '../../guard/policy.js';
import { assessed } from '../../guard/risk.js';
import type { Events, Plan } from '../../protocol/events/events.js';
import { fill } from '../../text/template.js';
import type { Approval, Approvals, Approve } from '../../tools/approvals.js';
import { defineTool, type Tool, type ToolContext } from '../../tools/tool.js';
import { runsTestsOf } from '../../verify/check/same-tests.js';
import { mayDefineCheck, ownCheck } from '../project-checks.js';
import { describePlan, type Workflow } from '../workflow.js';

export type AutoApprovePlans = 'always' | 'one-step' | 'never';

export interface PlanParts {
  cwd: string;
  changeSet: ChangeSet;
  commands: DraftCommands;
  workflow: Workflow;
  guard: Guard;
  policy: () => Policy;
  approvals: Approvals;
  events: Events;
  settings: { approve?: Approve; autoApprovePlans?: AutoApprovePlans };
}

const schema = z.object({ steps: z.array(z.string().trim().min(1)).min(1), check: z.string().trim().optional() });

export function planTool(parts: PlanParts): Tool<Plan> {
  const { workflow, events } = parts;
  return defineTool<Plan>({
    name: 'plan',
    description,
    schema,
    subject: ({ steps }) => steps.join('\n'),
    action: () => ({ kind: 'read' }),
    asksUser: true,

    async execute({ steps, check: named }, context) {
      if (!workflow.takesPlan) return { content: 'No plan is needed now. Go on with the work.' };
      if (workflow.hasOpenQuestion)
        throw new Refusal("Read the user's answer first, and then call plan again.", { fault: 'gated' });
      const check = checkFor(parts, named);
      const proposed = { steps, check };
      if (workflow.phase !== 'plan') events.record({ type: 'phase', phase: 'plan' });

      const isAutomatic = isApprovedUnseen(steps.length, parts);
      if (!isAutomatic) events.record({ type: 'plan-proposed', ...proposed });
      const answer = isAutomatic || (await answerTo(proposed, parts, context));
      if (!answer || (typeof answer === 'object' && 'feedback' in answer)) {
        const feedback = answer ? answer.feedback : undefined;
        events.record({ type: 'plan', ...proposed, answer: 'sent-back', feedback });
        return {
          content: fill(sentBackPrompt, {
            feedback: feedback ? `They say: ${feedback}` : 'Ask what they want instead.',
          }),
        };
      }

      const edited = typeof answer === 'object' ? { steps: answer.steps, check: answer.check || undefined } : proposed;
      const plan = { ...edited, check: await allowedCheck(edited.check, isAutomatic, parts, context) };
      const isEdited = isDeepStrictEqual(edited, proposed) ? undefined : true;
      const declinedCheck = plan.check === undefined ? edited.check : undefined;
      const remarks = { isEdited, declinedCheck, isUsersCheck: edited.check !== proposed.check || undefined } as const;
      const leavesOut = isAutomatic && plan.check ? await testsLeftOutBy(plan.check, parts, context.signal) : undefined;
      events.record({ type: 'plan', ...plan, answer: isAutomatic ? 'automatic' : 'approved', ...remarks, leavesOut });
      events.record({ type: 'phase', phase: 'execute' });
      return { content: describePlan(plan) };
    },
  });
}

/** Whether a plan of so many steps needs no click. */
export function isApprovedUnseen(
  steps: number,
  { workflow, policy, settings }: Pick<PlanParts, 'workflow' | 'policy' | 'settings'>,
): boolean {
  const { autoApprovePlans: which } = settings;
  if (!policy().requireApproval || which === 'always') return true;
  return which === 'one-step' && steps === 1 && !workflow.isPlanWanted;
}

/** Lets the work so far stand for a plan of one step, with the project's own check or with one that the work brings. */
export async function adoptPlan(parts: PlanParts, signal: AbortSignal, brought?: string): Promise<void> {
  const { workflow, events } = parts;
  const named = checkFor(parts, brought);
  const check = await allowedCheck(named, !workflow.task?.check, parts, { callId: randomUUID(), signal });
  const declinedCheck = check === undefined ? named : undefined;
  events.record({
    type: 'plan',
    steps: workflow.plan?.steps ?? [],
    check,
    answer: 'automatic',
    isImplicit: true,
    declinedCheck,
  });
  if (workflow.phase !== 'execute') events.record({ type: 'phase', phase: 'execute' });
}

function checkFor({ cwd, workflow }: PlanParts, named?: string): string | undefined {
  return workflow.task?.check ?? (named || workflow.substitute || ownCheck(cwd)?.command);
}

/** The project's own test command, if the model's check does not run those tests. */
async function testsLeftOutBy(check: string, parts: PlanParts, signal: AbortSignal): Promise<string | undefined> {
  const { workflow } = parts;
  if (check === workflow.task?.check || workflow.usersChecks.has(check)) return undefined;
  const { substitute } = workflow;
  if (substitute) return runsTestsOf(check, substitute, parts.cwd) ? undefined : substitute;
  return readProject(parts, signal, (folder) => {
    const own = ownCheck(folder);
    return own?.kind === 'test' && !runsTestsOf(check, own.command, folder) ? own.command : undefined;
  });
}

/** Reads the folder that defines the project's check: the workspace, or the draft if the check may be there alone. */
export async function readProject<T>(
  { cwd, changeSet, commands }: PlanParts,
  signal: AbortSignal,
  read: (folder: string) => T,
): Promise<T> {
  const isInDraft = changeSet.all().some(({ path }) => mayDefineCheck(path)) && !ownCheck(cwd);
  return isInDraft ? commands.readDraft(signal, read) : read(cwd);
}

async function answerTo(
  plan: Plan,
  { approvals, settings }: PlanParts,
  { callId, signal }: ToolContext,
): Promise<Approval> {
  const request = {
    kind: 'plan',
    callId,
    tool: 'plan',
    subject: plan.steps.join('\n'),
    plan,
    ...assessed('draft'),
  } as const;
  const answer = (await approvals.put(() => settings.approve?.(request), signal)) ?? false;
  return typeof answer === 'object' && !('feedback' in answer) ? schema.parse(answer) : answer;
}

/** A check that nobody has seen asks like any command, but once in a session. So does any check that has no sandbox. */
async function allowedCheck(
  command: string | undefined,
  isUnseen: boolean,
  parts: PlanParts,
  { callId, signal }: Pick<ToolContext, 'callId' | 'signal'>,
): Promise<string | undefined> {
  const { guard, approvals, workflow } = parts;
  if (command === undefined) return undefined;
  const { kind } = await guard.permit({ kind: 'check', command });
  if (kind === 'denied') return undefined;
  if (!isUnseen && kind !== 'ask') return command;
  const wish = { callId, tool: 'check', subject: command, action: { kind: 'check', command, isUnseen } } as const;
  const earlier = isUnseen ? workflow.checks.get(command) : undefined;
  return (earlier ?? (await approvals.isAllowed(wish, signal))) ? command : undefined;
}
