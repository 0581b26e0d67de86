// Answers an external agent's requests for permission by the rules that hold for Tiller's own calls.
import path from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import type { AgentProcess } from '../draft/commands/agent-process.js';
import { isPlainAgreement } from '../protocol/agreement.js';
import type { Action } from '../protocol/action.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { ToolHook } from '../tools/pipeline.js';
import type { ToolRegistry } from '../tools/tool.js';
import type { StartedCall } from './rows.js';

export class AgentPermissions {
  constructor(
    private readonly context: AgentContext,
    private readonly tools: ToolRegistry,
    private readonly hooks: ToolHook[],
  ) {}

  /** Throws a `Refusal` unless the call may run. */
  async require(started: StartedCall, process: AgentProcess, signal: AbortSignal): Promise<void> {
    const { call, subject, paths } = started;
    const { approvals, draft } = this.context;
    // Where the replica is at another path, an edit can name the user's real file.
    const real = call.name === 'edit' ? call.paths.find((file) => process.forAgent(file) !== file) : undefined;
    if (real !== undefined)
      throw new Refusal(`${real} is the user's real file. Use the same path below your working folder.`, {
        fault: 'denied',
      });

    const hasSandbox = await draft.commands.hasSandbox();
    const action = actionOf(started, hasSandbox);
    const decision = await approvals.permit(action, signal);
    // The sandbox decides which hosts a fetch reaches, and no container engine can leave it.
    const staysInside = hasSandbox && (action.kind === 'fetch' || decision.leavesSandbox === true);
    const request = { callId: call.id, tool: call.name, subject, action };
    const { risk } = await approvals.clear(request, staysInside ? { kind: 'allowed' } : decision, signal);

    const tool = this.tools.get(call.name);
    const inputs =
      paths.length > 0 ? paths.map((file) => ({ path: file })) : [{ ...call.input, command: call.command }];
    for (const hook of this.hooks)
      for (const input of inputs)
        if (tool) await hook.before?.({ id: call.id, tool, input, ignored: [] }, risk, signal);
  }

  /** The reason, if a rule denies a call that the agent has begun without asking. */
  async denialOf(started: StartedCall): Promise<string | undefined> {
    const permission = await this.context.services.guard.permit(actionOf(started, true));
    return permission.kind === 'denied' ? permission.reason : undefined;
  }

  /** Leaving its planning mode is the user's to decide. With nobody there, the plan goes ahead, as Tiller's own does. */
  async askAboutPlan(
    { call }: StartedCall,
    lastReply: string,
    signal: AbortSignal,
  ): Promise<{ isApproved: boolean; feedback?: string }> {
    const { approvals, log, config } = this.context;
    const plan = call.input.plan ?? call.output;
    if (!lastReply.includes(plan.trim())) log.record({ type: 'reply', text: plan, calls: [], isExternal: true });
    if (config.autoApprovePlans === 'always') return { isApproved: true };
    const goAhead = l10n.t('Go ahead');
    const question = { text: call.label, options: [goAhead, l10n.t('Keep planning')] };
    const answer = (await approvals.put((user, over) => user.ask?.(question, over), signal)) || goAhead;
    log.record({ type: 'answer', question: question.text, answer });
    if (answer === goAhead || isPlainAgreement(answer)) return { isApproved: true };
    return question.options.includes(answer) ? { isApproved: false } : { isApproved: false, feedback: answer };
  }
}

/** A lasting yes would go into the agent's settings, where Tiller's rules no longer see the call. */
export function answerWith(options: acp.PermissionOption[], isAllowed: boolean): acp.RequestPermissionResponse {
  const kinds: acp.PermissionOptionKind[] = isAllowed
    ? ['allow_once', 'allow_always']
    : ['reject_once', 'reject_always'];
  const option = kinds.map((kind) => options.find((one) => one.kind === kind)).find(Boolean);
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}

/** Without a sandbox, whatever is not plainly about the draft is asked about as a command. */
function actionOf({ call, subject, paths }: StartedCall, hasSandbox: boolean): Action {
  const { url } = call.input;
  if (call.mcpTool) return { kind: 'mcp', ...call.mcpTool };
  if (call.name === 'shell') return { kind: 'command', command: subject };
  if (url !== undefined && URL.canParse(url)) return { kind: 'fetch', url };
  const isInDraft = paths.length > 0 && !paths.some((file) => path.isAbsolute(file));
  if (hasSandbox || isInDraft || call.kind === 'think') return { kind: call.name === 'edit' ? 'write' : 'read' };
  return { kind: 'command', command: call.command ?? `${call.kind} ${subject}` };
}
