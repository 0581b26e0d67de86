import * as z from 'zod';
import type { DraftCommands } from '../draft/draft-commands.js';
import type { DraftFiles } from '../draft/draft-files.js';
import type { Action } from '../guard/guard.js';
import type { ToolSpec } from '../model/provider.js';
import { Refusal } from '../store/errors.js';
import type { ToolDisplay } from '../store/events.js';

export interface ToolContext {
  files: DraftFiles;
  commands: DraftCommands;
  signal: AbortSignal;
}

/** One result for the model and one for the user. */
export interface ToolOutput {
  content: string;
  display?: ToolDisplay;
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  schema: z.ZodType<Input>;
  /** What the call is about, for the user: a path, a pattern, a command. */
  subject(input: Input): string;
  action(input: Input): Action;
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

  get(name: string): Tool | undefined {
    return this.tools.get(name);
  }

  names(): string[] {
    return [...this.tools.keys()];
  }

  specs(): ToolSpec[] {
    return [...this.tools.values()].map(({ name, description, schema }) => {
      const parameters = z.toJSONSchema(schema, { io: 'input', target: 'openapi-3.0' });
      return { name, description: description.trim(), parameters: { ...parameters } };
    });
  }
}
