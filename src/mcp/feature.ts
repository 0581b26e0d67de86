import serversPrompt from '../../prompts/layers/mcp-servers.md';
import type { AgentContext } from '../runtime/agent-context.js';
import type { Feature } from '../runtime/feature.js';
import { warner } from '../runtime/warnings.js';
import { fill } from '../text/template.js';
import { mcpCallTool } from './call.js';
import { mcpFindTool } from './find.js';
import { McpServers, type McpSettings } from './servers.js';

export interface McpFeature extends Feature {
  /** The same servers, for a sub-agent that asks in its own name. */
  forAgent(context: AgentContext): Feature;
  trustableOf: McpServers['trustableOf'];
}

/** The user's MCP servers, behind one tool that finds their tools and one that calls them. */
export function mcpFeature(main: AgentContext, host: McpSettings): McpFeature {
  const { cwd, services, log } = main;
  const servers = new McpServers({ root: cwd, host, events: log, secrets: services.secrets, grants: services.grants });
  const warnOnce = warner('mcp-file', log);
  const forAgent = ({ approvals }: AgentContext): Feature => ({
    tools: [mcpFindTool(servers, approvals), mcpCallTool(servers, approvals)],
    context() {
      const names = servers.names().join(', ');
      return names ? [{ topic: 'mcp', layer: 'configuration', text: fill(serversPrompt, { names }) }] : [];
    },
    // Trust comes before the approval of a call, so that the user never allows a call that cannot run.
    gate: {
      async admit({ action }, _, signal) {
        if (action.kind === 'mcp' && action.server && action.tool !== undefined)
          await servers.requireTrust(action.server, { approvals, signal });
        return {};
      },
      afterCall: () => Promise.resolve(),
    },
  });
  return {
    ...forAgent(main),
    forAgent,
    trustableOf: (server) => servers.trustableOf(server),
    onRunStart() {
      servers.beginAfresh();
      warnOnce(servers.registerSecrets());
    },
    onMessage: () => servers.beginAfresh(),
    dispose: () => servers.dispose(),
  };
}
