import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../prompts/tools/mcp-find.md';
import { Refusal } from '../base/errors.js';
import type { ToolLabel } from '../protocol/tool-label.js';
import type { Approvals } from '../tools/approvals.js';
import { defineTool, type Tool, type ToolContext } from '../tools/tool.js';
import type { McpTool } from './connection.js';
import { NotTrusted, type Caller, type McpServers } from './servers.js';

export const findLabel = (): ToolLabel => ({ icon: 'plug', verb: l10n.t('Find MCP tools'), counts: 'tools' });

interface Found {
  server: string;
  tool: McpTool;
}

const MAX_TOOLS_A_PAGE = 15;
const MAX_DESCRIPTION_CHARACTERS = 1000;

const schema = z.object({
  server: z.string().optional(),
  query: z.string().optional(),
  page: z.number().min(1).optional(),
});

export function mcpFindTool(servers: McpServers, approvals: Approvals): Tool<z.infer<typeof schema>> {
  return defineTool({
    name: 'mcp_find',
    label: findLabel,
    description,
    schema,
    subject: ({ server, query }) => [server, query].filter(Boolean).join(': '),
    action: ({ server }) => ({ kind: 'mcp', server }),
    forSubagents: 'in-main-draft',

    async execute({ server, query = '', page = 1 }, context) {
      const caller = { approvals, signal: context.signal };
      const { found, errors } = server
        ? { found: await toolsOf(server, servers, caller), errors: [] }
        : await toolsOfAll(servers, caller, context);
      const matching = ranked(found, query);
      const pages = paged(matching.map(describe), context.maxCharacters);
      const lines = [
        ...(pages[page - 1] ?? [`No tools. There are ${found.length} in all, and ${matching.length} match.`]),
        page < pages.length && `[Page ${page} of ${pages.length}. Set page for another, or query for fewer.]`,
        ...errors.map((message) => `[${message}]`),
      ];
      return { content: lines.filter(Boolean).join('\n\n'), display: { kind: 'count', count: matching.length } };
    },
  });
}

async function toolsOf(server: string, servers: McpServers, caller: Caller): Promise<Found[]> {
  const tools = await servers.use(server, caller, (connection) => connection.listTools(caller.signal));
  return tools.map((tool) => ({ server, tool }));
}

/** One server's failure does not hide the tools of the others. If no server answers, the call fails. */
async function toolsOfAll(
  servers: McpServers,
  caller: Caller,
  context: ToolContext,
): Promise<{ found: Found[]; errors: string[] }> {
  const { entries, errors } = servers.read();
  if (entries.length === 0) throw new Refusal(['The user has no MCP servers.', ...errors].join('\n'));
  const names = entries.map(({ name }) => name);
  // A search of all servers asks about a declined server again only if there is no other.
  const declined = names.filter((name) => servers.isDeclined(name, caller.approvals));
  const leftOut = declined.length < names.length ? declined : [];
  const found: Found[] = [];
  const refusals: Refusal[] = [];
  for (const server of names) {
    try {
      await context.require({ kind: 'mcp', server }, server);
      if (leftOut.includes(server)) throw new NotTrusted(server);
      found.push(...(await toolsOf(server, servers, caller)));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals.push(error);
      errors.push(`${server}: ${error.message}`);
    }
  }
  if (refusals.length < names.length) return { found, errors };
  const isDenied = refusals.every(({ fault }) => fault === 'denied');
  throw new Refusal(errors.join('\n'), { fault: isDenied ? 'denied' : 'refused' });
}

/** A match in a tool's name counts for more than a match in its description. */
function ranked(found: Found[], query: string): Found[] {
  const words = query.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  if (!words) return found;
  const count = (text = ''): number => words.filter((word) => text.toLowerCase().includes(word)).length;
  return found
    .map((one) => ({ ...one, score: 3 * count(`${one.server} ${one.tool.name}`) + count(one.tool.description) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
}

function describe({ server, tool }: Found): string {
  const about = tool.description?.trim().slice(0, MAX_DESCRIPTION_CHARACTERS);
  const parameters = JSON.stringify({ ...tool.inputSchema, $schema: undefined });
  return [`server: ${server}, tool: ${tool.name}`, about, `arguments: ${parameters}`].filter(Boolean).join('\n');
}

function paged(entries: string[], maxCharacters: number): string[][] {
  const pages: string[][] = [];
  for (const entry of entries) {
    const last = pages.at(-1);
    if (last && last.length < MAX_TOOLS_A_PAGE && last.join('').length + entry.length <= maxCharacters)
      last.push(entry);
    else pages.push([entry]);
  }
  return pages;
}
