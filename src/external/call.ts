// One call of an external agent's tool, as its updates have described it so far.
import type * as acp from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { quickEditsBetween } from '../draft/changes/diff/line-diff.js';
import { excerptOf } from '../draft/changes/excerpt.js';
import { splitLines } from '../draft/changes/lines.js';
import { OutputBuffer } from '../exec/output-buffer.js';
import { lineOf } from '../exec/shell.js';
import type { Image } from '../protocol/events/attachments.js';
import type { ToolDisplay } from '../protocol/events/events.js';
import { OTHER_TOOL } from './labels.js';

/** Calls are logged under the names of Tiller's own tools, so that they get the same rows. */
const NAMES: Partial<Record<acp.ToolKind, string>> = {
  read: 'read',
  edit: 'edit',
  delete: 'edit',
  move: 'edit',
  search: 'search',
  execute: 'shell',
  fetch: 'fetch',
};

const text = z.string().min(1).optional().catch(undefined);
/** The protocol leaves a call's input, its output and its terminal to each agent. These are the usual forms. */
const inputSchema = z
  .object({
    command: z
      .union([z.string(), z.array(z.string())])
      .optional()
      .catch(undefined),
    url: text,
    pattern: text,
    plan: text,
    todos: z
      .array(z.object({ content: z.string(), status: z.string() }))
      .optional()
      .catch(undefined),
    server: text,
    tool: text,
  })
  .catch({});
const terminalOutput = z.object({ data: z.string() }).optional().catch(undefined);
const metaSchema = z
  .object({
    terminal_output: terminalOutput,
    terminal_output_delta: terminalOutput,
    terminal_exit: z.object({ exit_code: z.int() }).optional().catch(undefined),
    claudeCode: z.object({ toolName: text }).optional().catch(undefined),
  })
  .catch({});
const outputSchema = z.object({ metadata: z.object({ exit: z.int() }) });

export class AgentCall {
  kind: acp.ToolKind = 'other';
  status: acp.ToolCallStatus = 'pending';
  input: z.infer<typeof inputSchema> = {};
  private title = '';
  private toolName = '';
  private locations: string[] = [];
  private content: acp.ToolCallContent[] = [];
  private diffs: acp.Diff[] = [];
  private terminal: OutputBuffer | undefined;
  private exitCode: number | undefined;

  constructor(readonly id: string) {}

  apply(update: acp.ToolCallUpdate): void {
    const meta = metaSchema.parse(update._meta);
    this.kind = update.kind ?? this.kind;
    this.status = update.status ?? this.status;
    this.title = update.title ?? this.title;
    this.toolName = update.name ?? meta.claudeCode?.toolName ?? this.toolName;
    this.input = { ...this.input, ...inputSchema.parse(update.rawInput) };
    if (update.locations?.length) this.locations = update.locations.map(({ path }) => path);
    this.content = update.content ?? this.content;
    const diffs = update.content?.filter((part) => part.type === 'diff');
    if (diffs?.length) this.diffs = diffs;
    const printed = meta.terminal_output ?? meta.terminal_output_delta;
    if (printed) (this.terminal ??= new OutputBuffer()).append(printed.data);
    this.exitCode =
      meta.terminal_exit?.exit_code ?? outputSchema.safeParse(update.rawOutput).data?.metadata.exit ?? this.exitCode;
  }

  get name(): string {
    return (this.mcpTool ? undefined : NAMES[this.kind]) ?? OTHER_TOOL;
  }

  get isOver(): boolean {
    return this.status === 'completed' || this.status === 'failed';
  }

  get hasFailed(): boolean {
    return this.status === 'failed' || Boolean(this.exitCode);
  }

  /** Codex runs a command to read or to search, so the kind does not tell. */
  get command(): string | undefined {
    const { command } = this.input;
    if (!Array.isArray(command)) return command;
    const [program = '', ...args] = command;
    return /^-l?c$/.test(args[0] ?? '') && args.length === 2 ? args[1] : lineOf([program, ...args]);
  }

  get mcpTool(): { server: string; tool: string } | undefined {
    const [, server = this.input.server, tool = this.input.tool] = /^mcp__(.+?)__(.+)$/.exec(this.toolName) ?? [];
    return server && tool ? { server, tool } : undefined;
  }

  /** As the agent names them. */
  get paths(): string[] {
    return ['read', 'edit'].includes(this.name)
      ? [...new Set([...this.locations, ...this.diffs.map(({ path }) => path)])]
      : [];
  }

  /** Undefined while the agent is still writing the call. `paths` are the call's paths as the user knows them. */
  subjectWith(paths: string[]): string | undefined {
    const { url, pattern } = this.input;
    const own = paths.join(', ') || (this.command ?? url ?? pattern);
    return own ?? (this.status === 'pending' ? undefined : this.label);
  }

  get label(): string {
    return this.title || this.toolName || this.kind;
  }

  get output(): string {
    const texts = this.blocks.flatMap((block) => (block.type === 'text' ? block.text : []));
    return this.terminal?.toString() ?? texts.join('\n').replace(/^(`{3,})\w*\n([^]*)\n\1\s*$/, '$2');
  }

  get images(): Image[] {
    return this.blocks.flatMap((block) =>
      block.type === 'image' ? { mediaType: block.mimeType, base64: block.data } : [],
    );
  }

  displayWith(output: string): ToolDisplay | undefined {
    if (this.name === 'shell' && this.exitCode !== undefined)
      return { kind: 'exit', end: { kind: 'exited', code: this.exitCode }, output };
    if (this.diffs.length === 0 || this.status !== 'completed') return undefined;
    const excerpts = this.diffs.map(({ oldText, newText }) => {
      const [before, after] = [splitLines(oldText ?? ''), splitLines(newText)];
      return excerptOf(before, quickEditsBetween(before, after) ?? [{ start: 0, end: before.length, lines: after }]);
    });
    const sum = (field: 'added' | 'removed'): number => excerpts.reduce((total, one) => total + one[field], 0);
    return {
      kind: 'diff',
      added: sum('added'),
      removed: sum('removed'),
      patch: excerpts.map(({ patch }) => patch).join('\n…\n'),
    };
  }

  private get blocks(): acp.ContentBlock[] {
    return this.content.flatMap((part) => (part.type === 'content' ? part.content : []));
  }
}
