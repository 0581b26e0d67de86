import * as z from 'zod';
import { Refusal } from '../base/errors.js';
import type { DraftCommands } from '../draft/commands/draft-commands.js';
import type { DraftFiles } from '../draft/files/draft-files.js';
import type { Action } from '../guard/action.js';
import type { ToolSpec } from '../model/provider.js';
import type { ToolDisplay } from '../protocol/events/events.js';
import type { Clearance } from './approvals.js';

export interface ToolContext {
  callId: string;
  files: DraftFiles;
  commands: DraftCommands;
  signal: AbortSignal;
  /** How long a result should be at most, for the model's window. */
  maxCharacters: number;
  clearance: Clearance;
  /** For an action that comes up in the middle of the call, as a redirect does. Throws unless it is allowed. */
  require: (action: Action, subject: string) => Promise<Clearance>;
  /** Runs a held call, and gives its result. */
  release: (number: number) => Promise<string>;
}

/** One result for the model and one for the user. */
export interface ToolOutput {
  content: string;
  display?: ToolDisplay;
  /** The call waited for something to happen, so making it again is not going in circles. */
  isWait?: true | undefined;
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  schema: z.ZodType<Input>;
  /** Arguments of other agents' tools that may be ignored here, since they would only shape the result's text. */
  harmlessArguments?: string[];
  /** What to do instead, for a call that is refused for an argument that the tool does not have. */
  argumentAdvice?: string;
  /** What the call is about, for the user: a path, a pattern, a command. */
  subject(input: Input): string;
  action(input: Input): Action;
  /** Throws a `Refusal` for a call that cannot work, so that the user is not asked about it. */
  precondition?(input: Input, context: Pick<ToolContext, 'commands'>): void;
  /** For a tool that asks no permission, and yet must not run beside others. */
  runsAlone?: boolean;
  /** For one that asks no permission, and yet is held by a steer, since it would put something outdated to the user. */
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

  register(tool: Tool): this {
    if (this.tools.has(tool.name)) throw new Refusal(`There is already a tool named ${tool.name}.`);
    this.tools.set(tool.name, tool);
    return this;
  }

  /** A copy with these tools too. One of its own keeps its name. */
  with(more: Tool[]): ToolRegistry {
    const copy = new ToolRegistry();
    for (const tool of [...this.tools.values(), ...more]) if (!copy.get(tool.name)) copy.register(tool);
    return copy;
  }

  /** A copy with only the tools that pass a test. */
  only(isKept: (name: string) => boolean): ToolRegistry {
    return new ToolRegistry().with([...this.tools.values()].filter(({ name }) => isKept(name)));
  }

  get(name: string): Tool | undefined {
    return this.tools.get(name);
  }

  names(): string[] {
    return [...this.tools.keys()];
  }

  specs(): ToolSpec[] {
    return [...this.tools.values()].map((tool) => ({
      name: tool.name,
      description: tool.description.trim(),
      parameters: { ...parametersOf(tool) },
    }));
  }
}

const parameters = new WeakMap<z.ZodType, z.core.JSONSchema.BaseSchema>();

export function parametersOf({ schema }: Tool): z.core.JSONSchema.BaseSchema {
  const known = parameters.get(schema) ?? jsonSchemaOf(schema);
  parameters.set(schema, known);
  return known;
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
