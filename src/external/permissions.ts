// Answers an external agent's requests for permission by the rules that hold for Tiller's own calls.
import path from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import type { Action } from '../protocol/action.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { ToolHook } from '../tools/pipeline.js';
import type { ToolRegistry } from '../tools/tool.js';
import type { StartedCall } from './rows.js';

export interface PermissionDependencies {
  context: AgentContext;
  hooks: ToolHook[];
  tools: ToolRegistry;
}

/** Throws a `Refusal` unless the call may run. */
export async function requirePermission(
  started: StartedCall,
  deps: PermissionDependencies,
  signal: AbortSignal,
): Promise<void> {
  const { call, subject, paths } = started;
  const { approvals, draft } = deps.context;
  const hasSandbox = await draft.commands.hasSandbox();
  const action = actionOf(started, hasSandbox);
  const decision = await approvals.permit(action, signal);
  // The sandbox decides which hosts a fetch reaches, and no container engine can leave it.
  const staysInside = hasSandbox && (action.kind === 'fetch' || decision.leavesSandbox === true);
  const request = { callId: call.id, tool: call.name, subject, action };
  const { risk } = await approvals.clear(request, staysInside ? { kind: 'allowed' } : decision, signal);

  const tool = deps.tools.get(call.name);
  const inputs = paths.length > 0 ? paths.map((file) => ({ path: file })) : [{ ...call.input, command: call.command }];
  for (const hook of deps.hooks)
    for (const input of inputs) if (tool) await hook.before?.({ id: call.id, tool, input, ignored: [] }, risk, signal);
}

/** The reason, if a rule denies a call that the agent has begun without asking. */
export async function denialOf(started: StartedCall, { services }: AgentContext): Promise<string | undefined> {
  const permission = await services.guard.permit(actionOf(started, true));
  return permission.kind === 'denied' ? permission.reason : undefined;
}

/** A lasting yes would go into the agent's settings, where Tiller's rules no longer see the call. */
export function answerWith(options: acp.PermissionOption[], isAllowed: boolean): acp.RequestPermissionResponse {
  const kinds: acp.PermissionOptionKind[] = isAllowed
    ? ['allow_once', 'allow_always']
    : ['reject_once', 'reject_always'];
  return selected(kinds.map((kind) => options.find((option) => option.kind === kind)).find(Boolean));
}

/** Leaving its planning mode is the user's to decide. With nobody there, the plan goes ahead, as Tiller's own does. */
export async function askAboutPlan(
  { call }: StartedCall,
  options: acp.PermissionOption[],
  { approvals, log, config }: AgentContext,
  signal: AbortSignal,
): Promise<{ response: acp.RequestPermissionResponse; feedback?: string }> {
  const plan = call.input.plan ?? call.output;
  if (plan) log.record({ type: 'reply', text: plan, calls: [], isExternal: true });
  const [goAhead, goBack] = [l10n.t('Go ahead'), l10n.t('Keep planning')];
  const question = { text: call.label, options: [goAhead, goBack] };
  const isAsked = config.autoApprovePlans !== 'always';
  const answer = (isAsked && (await approvals.put((user, over) => user.ask?.(question, over), signal))) || goAhead;
  const isOwnWords = !question.options.includes(answer);
  if (isAsked) log.record({ type: 'answer', question: question.text, answer });
  return { response: answerWith(options, answer === goAhead), ...(isOwnWords && { feedback: answer }) };
}

function selected(option: acp.PermissionOption | undefined): acp.RequestPermissionResponse {
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}

/** Without a sandbox, whatever is not plainly about the draft is asked about as a command. */
function actionOf({ call, subject, paths }: StartedCall, hasSandbox: boolean): Action {
  const { url } = call.input;
  const asCommand = {
    kind: 'command',
    command: call.name === 'shell' || call.command ? subject : `${call.kind} ${subject}`,
  } as const;
  if (call.mcpTool) return { kind: 'mcp', ...call.mcpTool };
  if (call.name === 'shell') return asCommand;
  if (url !== undefined && URL.canParse(url)) return { kind: 'fetch', url };
  const isInDraft = paths.length > 0 && !paths.some((file) => path.isAbsolute(file));
  if (!hasSandbox && !isInDraft && call.kind !== 'think') return asCommand;
  return { kind: call.name === 'edit' ? 'write' : 'read' };
}

/** Without a sandbox, an edit that names the user's real file would change it. */
export function requireDraftPaths({ call }: StartedCall, isRealPath: (file: string) => boolean): void {
  const file = call.name === 'edit' ? call.paths.find(isRealPath) : undefined;
  if (file !== undefined)
    throw new Refusal(`${file} is the user's real file. Use the same path below your working folder.`, {
      fault: 'denied',
    });
}
