import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../prompts/tools/symbol.md';
import { Refusal } from '../base/errors.js';
import type { ToolLabel } from '../protocol/tool-label.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { abridged } from '../text/abridge.js';
import { defineTool, type Tool, type ToolContext, type ToolOutput } from '../tools/tool.js';
import type { Span, SymbolEntry } from './clients/client.js';
import { draftTexts } from './draft-texts.js';
import { locateSymbol } from './locate-symbol.js';
import { renameSymbol } from './rename.js';
import type { LanguageServers } from './servers.js';
import { SymbolQuery } from './symbol-query.js';

const MAX_LISTED = 200;
const MAX_LINE_LENGTH = 200;

const schema = z
  .object({
    action: z.enum(['definition', 'references', 'list', 'rename']),
    name: z.string().trim().optional(),
    path: z.string().optional(),
    line: z.int().min(0).optional(),
    new_name: z.string().trim().optional(),
  })
  .refine(({ action, name, path }) => name || (action === 'list' && path), 'Give name, or for list a path')
  .refine(({ action, new_name }) => action !== 'rename' || /^\S+$/.test(new_name ?? ''), 'Give new_name, as one word');
type Input = z.infer<typeof schema>;

export function symbolLabel(): ToolLabel {
  return { icon: 'symbol-method', verb: l10n.t('Symbol'), counts: 'matches' };
}

export function symbolTool(context: AgentContext, servers: LanguageServers, isUsable: () => boolean): Tool {
  return defineTool({
    name: 'symbol',
    aliases: ['lsp'],
    label: symbolLabel,
    description,
    schema,
    isUsable,
    subject: ({ action, name, path, new_name }) =>
      action === 'rename' ? `${name ?? ''} → ${new_name ?? ''}` : `${action} ${name || path || ''}`,
    paths: ({ path }) => (path ? [path] : []),
    action: ({ action }) => ({ kind: action === 'rename' ? 'write' : 'read' }),
    // It may have to ask whether a server may start.
    runsAlone: true,
    execute: (input, call) => answer(input, new SymbolQuery(context, servers, call.signal), call),
  });
}

async function answer(
  { action, name = '', path, line, new_name }: Input,
  query: SymbolQuery,
  call: ToolContext,
): Promise<ToolOutput> {
  if (action === 'list') {
    const symbols = path ? await query.outline(path) : await query.search(name);
    const lineOf = ({ file, range, kind, name: own, depth }: SymbolEntry): string =>
      `${path ? '' : `${file}:`}${range.start.line + 1}: ${'  '.repeat(depth)}${kind} ${own}`;
    return listed(symbols.map(lineOf), 'No symbols were found.');
  }
  const target = await locateSymbol({ name, path, line }, query);
  if (action === 'rename') return renameSymbol(target, new_name ?? '', query, call);
  const spans = await query.spansAt(target, action === 'definition' ? 'definitions' : 'references');
  if (spans.length === 0)
    throw new Refusal(`The server knows no ${target.name} at ${target.path}:${target.position.line + 1}. Use search.`);
  return listed(await quoted(spans, query), '');
}

/** Each place once, with its line of code where that is in the workspace. */
async function quoted(spans: Span[], query: SymbolQuery): Promise<string[]> {
  const shown = spans.slice(0, MAX_LISTED).map(({ file }) => file);
  const texts = await draftTexts(shown, query.files);
  const lines = new Map([...texts].map(([file, text]) => [file, text.split('\n')]));
  const places = spans.map(({ file, range: { start } }) => {
    const code = lines.get(file)?.[start.line]?.trim().slice(0, MAX_LINE_LENGTH);
    return [`${file}:${start.line + 1}`, code].filter(Boolean).join(': ');
  });
  return [...new Set(places)];
}

function listed(lines: string[], ifNone: string): ToolOutput {
  return { content: abridged(lines, MAX_LISTED).join('\n') || ifNone, display: { kind: 'count', count: lines.length } };
}
