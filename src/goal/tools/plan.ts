import { isDeepStrictEqual } from 'node:util';
import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import sentBackPrompt from '../../../prompts/modes/sent-back.md';
import description from '../../../prompts/tools/plan.md';
import { Refusal } from '../../base/errors.js';
import { assessed } from '../../guard/risk.js';
import type { Plan } from '../../protocol/events/plan.js';
import { needsPlan, type TaskState } from '../../protocol/state/task.js';
import type { ToolLabel } from '../../protocol/tool-label.js';
import type { AgentContext } from '../../runtime/agent-context.js';
import { fill } from '../../text/template.js';
import type { Approval } from '../../tools/approvals.js';
import { defineTool, type Tool, type ToolContext } from '../../tools/tool.js';
import { allowedCheck, checkFor, describePlan, isApprovedUnseen, testsLeftOutBy } from '../plan-rules.js';
import { ASK_TOOL } from './ask.js';

export const planLabel = (): ToolLabel => ({ icon: 'checklist', verb: l10n.t('Plan') });

const schema = z.object({ steps: z.array(z.string().trim().min(1)).min(1), check: z.string().trim().optional() });

/** With `isRequested` the user has asked for a plan, so no setting approves it for them. */
export function planTool(context: AgentContext, { isRequested = false } = {}): Tool<Plan> {
  return defineTool<Plan>({
    name: 'plan',
    label: planLabel,
    description,
    schema,
    subject: ({ steps }) => steps.join('\n'),
    action: () => ({ kind: 'read' }),
    asksUser: true,
    forSubagents: 'never',

    async execute(plan, { callId, signal, toolsInReply }) {
      if (takesPlan(context.log.state.task) && toolsInReply.includes(ASK_TOOL))
        throw new Refusal("Read the user's answer first, and then call plan again.", { fault: 'gated' });
      return { content: await submitPlan(plan, context, { callId, signal, isRequested }) };
    },
  });
}

/** Gets a plan approved or sent back, and returns what the model is told of that. */
export async function submitPlan(
  { steps, check: named }: Plan,
  context: AgentContext,
  call: { callId: string; signal: AbortSignal; isRequested: boolean },
): Promise<string> {
  const { log, services } = context;
  if (!takesPlan(log.state.task)) return 'No plan is needed now. Go on with the work.';
  const proposed = { steps, check: checkFor(context, named) };
  if (log.state.task.phase !== 'plan') log.record({ type: 'phase', phase: 'plan' });

  const isAutomatic = call.isRequested ? !services.policy().requireApproval : isApprovedUnseen(steps.length, context);
  if (!isAutomatic) log.record({ type: 'plan-proposed', ...proposed });
  const answer = isAutomatic || (await answerTo(proposed, context, call));
  if (!answer || (typeof answer === 'object' && 'feedback' in answer)) {
    const feedback = answer ? answer.feedback : undefined;
    log.record({ type: 'plan', ...proposed, answer: 'sent-back', feedback });
    return fill(sentBackPrompt, { feedback: feedback ? `They say: ${feedback}` : 'Ask what they want instead.' });
  }

  const edited = typeof answer === 'object' ? { steps: answer.steps, check: answer.check || undefined } : proposed;
  const plan = { ...edited, check: await allowedCheck(edited.check, isAutomatic, context, call) };
  log.record({
    type: 'plan',
    ...plan,
    answer: isAutomatic ? 'automatic' : 'approved',
    isEdited: isDeepStrictEqual(edited, proposed) ? undefined : true,
    declinedCheck: plan.check === undefined ? edited.check : undefined,
    isUsersCheck: edited.check !== proposed.check || undefined,
    leavesOut: isAutomatic && plan.check ? await testsLeftOutBy(plan.check, context, call.signal) : undefined,
  });
  log.record({ type: 'phase', phase: 'execute' });
  return describePlan(plan);
}

/** A task that turns out larger than its first change can still be given a plan. */
function takesPlan(task: TaskState): boolean {
  return (
    needsPlan(task) || (task.plan?.steps.length === 0 && !task.quick && task.phase === 'execute' && !task.isCheckFixed)
  );
}

async function answerTo(
  plan: Plan,
  { approvals }: AgentContext,
  { callId, signal }: Pick<ToolContext, 'callId' | 'signal'>,
): Promise<Approval> {
  const subject = plan.steps.join('\n');
  const request = { kind: 'plan', callId, tool: 'plan', subject, plan, ...assessed('draft') } as const;
  const answer = (await approvals.put((user, over) => user.approve?.(request, over), signal)) ?? false;
  return typeof answer === 'object' && !('feedback' in answer) ? schema.parse(answer) : answer;
}
