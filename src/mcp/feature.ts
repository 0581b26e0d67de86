import serversPrompt from '../../prompts/layers/mcp-servers.md';
import type { AgentContext } from '../runtime/agent-context.js';
import type { Feature } from '../runtime/feature.js';
import { warner } from '../runtime/warnings.js';
import { fill } from '../text/template.js';
import { mcpCallTool } from './call.js';
import { mcpFindTool } from './find.js';
import { McpServers, type McpSettings } from './servers.js';

/** The user's MCP servers, behind one tool that finds their tools and one that calls them. */
export function mcpFeature({ cwd, services, log, approvals }: AgentContext, host: McpSettings): Feature {
  const servers = new McpServers({ root: cwd, host, approvals, secrets: services.secrets, grants: services.grants });
  const warnOnce = warner('mcp-file', log);
  return {
    tools: [mcpFindTool(servers), mcpCallTool(servers)],
    context() {
      const names = servers.names().join(', ');
      return names ? [{ topic: 'mcp', layer: 'configuration', text: fill(serversPrompt, { names }) }] : [];
    },
    onRunStart: () => warnOnce(servers.registerSecrets()),
    dispose: () => servers.dispose(),
  };
}
