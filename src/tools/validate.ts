import * as z from 'zod';
import { messageOf, Refusal } from '../store/errors.js';
import type { ToolCall } from '../store/events.js';
import type { Tool, ToolRegistry } from './tool.js';

/** A call whose tool exists and whose input fits that tool's schema. */
export interface ValidCall {
  id: string;
  tool: Tool;
  input: unknown;
}

export function validate(call: ToolCall, registry: ToolRegistry): ValidCall {
  const tool = registry.get(call.name);
  if (!tool) throw new Refusal(`There is no tool named "${call.name}". The tools are: ${registry.names().join(', ')}.`);
  const parsed = tool.schema.safeParse(parseArguments(call));
  if (!parsed.success) throw new Refusal(`Wrong arguments for ${call.name}:\n${z.prettifyError(parsed.error)}`);
  return { id: call.id, tool, input: parsed.data };
}

function parseArguments(call: ToolCall): unknown {
  try {
    // Models write null for an optional argument that they leave out.
    return JSON.parse(call.arguments, (_, value: unknown) => value ?? undefined);
  } catch (error) {
    throw new Refusal(
      `The arguments for ${call.name} are not JSON (${messageOf(error)}). If they were cut off, make a smaller call.`,
    );
  }
}
