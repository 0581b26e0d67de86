import type { CallToolResult } from '@modelcontextprotocol/client';
import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../prompts/tools/mcp-call.md';
import { Refusal } from '../base/errors.js';
import type { ToolLabel } from '../protocol/tool-label.js';
import type { Approvals } from '../tools/approvals.js';
import { isHarmless, notRunFor, unknownArguments } from '../tools/arguments.js';
import { defineTool, type ContentBlock, type Tool } from '../tools/tool.js';
import type { Connection, McpTool } from './connection.js';
import type { McpServers } from './servers.js';

export const callLabel = (): ToolLabel => ({ icon: 'plug', verb: l10n.t('Call') });

const IMAGE_TYPES = /^image\/(png|jpeg|gif|webp)$/;
/** Anthropic's limit, which is the lowest. */
const MAX_IMAGE_CHARACTERS = 5 * 2 ** 20;
const MAX_IMAGES = 8;

const schema = z.object({
  server: z.string().min(1),
  tool: z.string().min(1),
  arguments: z.record(z.string(), z.unknown()).optional(),
});

export function mcpCallTool(servers: McpServers, approvals: Approvals): Tool<z.infer<typeof schema>> {
  return defineTool({
    name: 'mcp_call',
    label: callLabel,
    description,
    schema,
    argumentAdvice: "The tool's own arguments go inside arguments.",
    subject: ({ server, tool, arguments: args = {} }) => `${server}/${tool} ${JSON.stringify(args)}`,
    action: ({ server, tool }) => ({
      kind: 'mcp',
      server: servers.entryOf(server).name,
      tool,
      readsOnly: servers.listed(server, tool)?.annotations?.readOnlyHint,
    }),
    forSubagents: 'in-main-draft',

    async execute({ server, tool, arguments: args = {} }, { signal, maxCharacters }) {
      const result = await servers.use(server, { approvals, signal }, async (connection) => {
        await requireKnownArguments(connection, `${server}/${tool}`, { tool, args }, signal);
        return connection.call(tool, args, signal).catch((error: unknown) => {
          if (!signal.aborted) throw error;
        });
      });
      if (!result) return { content: '[The call was stopped. The server may have carried it out all the same.]' };
      const text = textOf(result);
      if (result.isError) throw new Refusal(`${server}/${tool} failed. ${text}`);
      const isLong = text.length > maxCharacters;
      const kept = isLong ? `${text.slice(0, maxCharacters)}\n[The rest is left out. Ask for less.]` : text;
      const images = result.content.flatMap((part) => imageIn(part) ?? []).slice(0, MAX_IMAGES);
      return { content: [{ type: 'text', text: kept }, ...images] };
    },
  });
}

/** Most servers drop an argument that they do not know, and carry out the call without it. */
async function requireKnownArguments(
  connection: Connection,
  label: string,
  { tool, args }: { tool: string; args: Record<string, unknown> },
  signal: AbortSignal,
): Promise<void> {
  if (Object.keys(args).length === 0) return;
  const isIt = ({ name }: McpTool): boolean => name === tool;
  const shape = (connection.tools.find(isIt) ?? (await connection.listTools(signal)).find(isIt))?.inputSchema;
  const meant = unknownArguments(args, shape).filter((argument) => !isHarmless(argument));
  if (meant.length > 0)
    throw new Refusal(`${notRunFor(label, meant)} Its arguments are: ${JSON.stringify(shape?.properties)}`, {
      fault: 'call',
    });
}

function textOf({ content, structuredContent }: CallToolResult): string {
  const shown = content.filter(imageIn).slice(0, MAX_IMAGES);
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return `[A link to ${part.uri}]`;
    if (shown.includes(part)) return `[Image ${shown.indexOf(part) + 1}]`;
    if (part.type !== 'resource') return `[${part.mimeType}, which is not shown]`;
    return 'text' in part.resource ? part.resource.text : `[${part.resource.uri}, which is not text]`;
  });
  return parts.join('\n') || (structuredContent === undefined ? 'Done.' : JSON.stringify(structuredContent));
}

/** Only what every provider takes, since one refused image would fail the whole request. */
function imageIn(part: CallToolResult['content'][number]): ContentBlock | undefined {
  const blob = part.type === 'resource' && 'blob' in part.resource ? part.resource : undefined;
  const [mediaType = '', base64 = ''] =
    part.type === 'image' ? [part.mimeType, part.data] : [blob?.mimeType, blob?.blob];
  const isTaken = IMAGE_TYPES.test(mediaType) && base64.length > 0 && base64.length <= MAX_IMAGE_CHARACTERS;
  return isTaken ? { type: 'image', mediaType, base64 } : undefined;
}
