import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import { WORKSPACE_POLICY } from '../guard/policy-file.js';
import type { McpFeature } from '../mcp/feature.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { CommandResults } from './types.js';

/** Asks again about an MCP server or the workspace's policy, as it is now. This needs no run. */
export async function reviewTrust(
  name: string,
  { approvals, services }: AgentContext,
  mcp: McpFeature,
  sessionEnd: AbortSignal,
): CommandResults['review-trust'] {
  const request = name === WORKSPACE_POLICY ? services.policies.needsTrust : mcp.trustableOf(name);
  if (!request) throw new Refusal(l10n.t('This workspace has nothing to trust under the name {0}.', name));
  if (approvals.trustAnswerTo(request)) return 'trusted-already';
  const isTrusted = await approvals.isTrusted(request, sessionEnd, { isAskedAgain: true }).catch((error: unknown) => {
    if (!sessionEnd.aborted) throw error;
    return false;
  });
  return isTrusted ? 'trusted' : 'declined';
}
