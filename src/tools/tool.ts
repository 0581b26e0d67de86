import * as z from 'zod';
import { Refusal } from '../base/errors.js';
import { getOrCreate } from '../base/maps.js';
import type { DraftCommands } from '../draft/commands/draft-commands.js';
import type { DraftFiles } from '../draft/files/draft-files.js';
import type { ToolSpec } from '../model/provider.js';
import { familyTraits } from '../model/servers.js';
import type { Action } from '../protocol/action.js';
import type { Image } from '../protocol/events/attachments.js';
import type { ToolDisplay } from '../protocol/events/events.js';
import type { Run } from '../protocol/run.js';
import type { ToolLabel } from '../protocol/tool-label.js';
import type { Clearance } from './approvals.js';

export interface ToolContext {
  callId: string;
  files: DraftFiles;
  commands: DraftCommands;
  /** False for a sub-agent that works in its parent's draft. */
  ownsDraft: boolean;
  run: Run;
  signal: AbortSignal;
  /** The names of the tools that the same reply calls. */
  toolsInReply: string[];
  /** How long a result should be at most, for the model's window. */
  maxCharacters: number;
  clearance: Clearance;
  /** For an action that comes up in the middle of the call, as a redirect does. Throws unless it is allowed. */
  require: (action: Action, subject: string) => Promise<Clearance>;
  /** As `asSimpleCalls`, for edits that are known only as the call runs. Throws if a hook blocks one of them. */
  announce: (calls: NamedInput[]) => Promise<void>;
  /** Runs a held call, and gives its result. */
  release: (number: number) => Promise<string>;
}

export type ContentBlock = { type: 'text'; text: string } | ({ type: 'image' } & Image);

export interface ToolOutput {
  /** For the model. A string stands for one block of text. */
  content: string | ContentBlock[];
  /** For the user. */
  display?: ToolDisplay;
  /** The call waited for something to happen, so making it again is not going in circles. */
  isWait?: true | undefined;
}

/** A tool's output as hooks get it and the log holds it: with its text blocks joined, and its images apart. */
export type ToolResult = ToolOutput & { content: string; images?: Image[] | undefined };

export interface NamedInput {
  name: string;
  input: unknown;
}

/** A tool says everything about itself here, so no other file needs a list of tools. */
export interface Tool<Input = unknown> {
  name: string;
  /** What other agents call this tool, in lower case. Calls and the files of roles may use these names. */
  aliases?: string[];
  /** The tools whose work this one does in another form. An agent has it if, and only if, it has all of those. */
  variantOf?: string[];
  /** Whether a model is told of the tool. Any model may call it. Default: every model is told. */
  isOfferedTo?(model: string): boolean;
  /** Whether the tool is of use in the project as it is now. No model is told of it until then. Default: always. */
  isUsable?(): boolean;
  /** Default: the name, with a generic icon. */
  label?(): ToolLabel;
  description: string;
  schema: z.ZodType<Input>;
  /** Arguments of the schema that are taken for the sake of other agents' habits, and left out of the prompt. */
  unlistedArguments?: string[];
  /** Translates arguments in the forms of other agents' tools, where more than a name differs. `calledAs` is in lower case. */
  translate?(given: Record<string, unknown>, calledAs: string): Record<string, unknown>;
  /** For a call that is really one call of another tool, or two calls in a row. */
  split?(input: Input): [first: NamedInput, next?: NamedInput] | undefined;
  /** The calls of simpler tools that would do the same. Hooks get these, so that no form of an edit gets past them. */
  asSimpleCalls?(input: Input): NamedInput[];
  /** Arguments of other agents' tools that may be ignored here, since they would only shape the result's text. */
  harmlessArguments?: string[];
  /** What to do instead, for a call that is refused for an argument that the tool does not have. */
  argumentAdvice?: string;
  /** What the call is about, for the user: a path, a pattern, a command. */
  subject(input: Input): string;
  /** The files that the call names. The rules of their folders are then added to the prompt. */
  paths?(input: Input): string[];
  action(input: Input): Action;
  /** Throws a `Refusal` for a call that cannot work, so that the user is not asked about it. */
  precondition?(input: Input, context: Pick<ToolContext, 'commands'>): void;
  /** The tool never changes anything, so a sub-agent with only such tools needs no plan. */
  isReadOnly?: boolean;
  /** The tool may run before a plan is approved, since its changes are then thrown away. */
  runsBeforePlan?: boolean;
  /**
   * By default a sub-agent gets the tool if its role allows that. 'in-main-draft' leaves out sub-agents whose draft may
   * be thrown away. An 'on-request' tool goes to no agent, except in a sub-agent's `extraTools`.
   */
  forSubagents?: 'never' | 'always' | 'in-main-draft' | 'on-request';
  /** The tool needs no permission, but must not run in parallel with other calls. */
  runsAlone?: boolean;
  /** The tool needs no permission, but a steer holds its call, since the question would be outdated. */
  asksUser?: boolean;
  /** Throws a `Refusal` that tells the model what to do instead. */
  execute(input: Input, context: ToolContext): Promise<ToolOutput>;
}

/** Infers a tool's input type from its schema. */
export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  return tool;
}

export class ToolRegistry {
  private readonly tools = new Map<string, Tool>();
  private readonly knownSpecs = new Map<string, ToolSpec[]>();

  register(tool: Tool): this {
    if (this.tools.has(tool.name)) throw new Refusal(`There is already a tool named ${tool.name}.`);
    this.tools.set(tool.name, tool);
    return this;
  }

  /** A copy with these tools too. Of two tools with one name, the earlier counts. */
  with(more: Tool[]): ToolRegistry {
    const copy = new ToolRegistry();
    for (const tool of [...this.all(), ...more]) if (!copy.get(tool.name)) copy.register(tool);
    return copy;
  }

  /** A copy with only the tools that pass a test. */
  only(isKept: (name: string, tool: Tool) => boolean): ToolRegistry {
    const kept = this.all().filter((tool) => !tool.variantOf && isKept(tool.name, tool));
    const has = (name: string): boolean => kept.some((tool) => tool.name === name);
    return new ToolRegistry().with(this.all().filter(({ name, variantOf = [name] }) => variantOf.every(has)));
  }

  all(): Tool[] {
    return [...this.tools.values()];
  }

  /** The labels, by tool name. */
  labels(): Record<string, ToolLabel> {
    return Object.fromEntries(this.all().flatMap((tool) => (tool.label ? [[tool.name, tool.label()]] : [])));
  }

  get(name: string): Tool | undefined {
    return this.tools.get(name);
  }

  /** A tool by any name that a model may call it. */
  find(name: string): Tool | undefined {
    const lower = name.toLowerCase();
    return this.get(name) ?? this.get(lower) ?? this.all().find(({ aliases }) => aliases?.includes(lower));
  }

  names(): string[] {
    return [...this.tools.keys()];
  }

  /** The tools as a model is told of them. */
  specs(model = ''): ToolSpec[] {
    const offered = this.all().filter((tool) => tool.isOfferedTo?.(model) !== false && tool.isUsable?.() !== false);
    const key = [model, ...offered.map(({ name }) => name)].join(' ');
    return getOrCreate(this.knownSpecs, key, () => offered.map((tool) => specOf(tool, model)));
  }
}

function specOf(tool: Tool, model: string): ToolSpec {
  const { needsListedProperties } = familyTraits(model);
  const properties = Object.entries(listedPropertiesOf(tool)).map(([name, shape]) => {
    const isFreeForm = typeof shape === 'object' && shape.type === 'object' && !shape.properties;
    // Validation parses the text.
    return [name, isFreeForm && needsListedProperties ? { type: 'string', description: 'A JSON object' } : shape];
  });
  return {
    name: tool.name,
    description: tool.description.trim(),
    parameters: {
      ...parametersOf(tool),
      ...(properties.length > 0 && { properties: Object.fromEntries(properties) as object }),
    },
  };
}

export function listedPropertiesOf(tool: Tool): NonNullable<z.core.JSONSchema.BaseSchema['properties']> {
  const all = Object.entries(parametersOf(tool).properties ?? {});
  return Object.fromEntries(all.filter(([name]) => !tool.unlistedArguments?.includes(name)));
}

const parameters = new WeakMap<z.ZodType, z.core.JSONSchema.BaseSchema>();

export function parametersOf({ schema }: Tool): z.core.JSONSchema.BaseSchema {
  return getOrCreate(parameters, schema, () => jsonSchemaOf(schema));
}

/** Bounds are left to validation: they cost tokens in every request, and some servers refuse them. */
function jsonSchemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  return z.toJSONSchema(schema, {
    io: 'input',
    target: 'openapi-3.0',
    override({ jsonSchema }) {
      if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
      if (jsonSchema.minItems === 1) delete jsonSchema.minItems;
      if (jsonSchema.minimum !== 0 && jsonSchema.minimum !== 1) return;
      delete jsonSchema.minimum;
      delete jsonSchema.exclusiveMinimum;
    },
  });
}
