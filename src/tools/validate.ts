import * as z from 'zod';
import { messageOf, Refusal } from '../base/errors.js';
import type { ToolCall } from '../protocol/events/events.js';
import { isHarmless, notRunFor, unknownArguments, withOwnNames } from './arguments.js';
import { parametersOf, type Tool, type ToolRegistry } from './tool.js';

/** A call whose tool exists and whose input fits that tool's schema. */
export interface ValidCall {
  id: string;
  tool: Tool;
  input: unknown;
  /** Arguments that the tool does not have, and without which the call means the same. */
  ignored: string[];
}

const ADVICE = 'Say what you mean with those, or use another tool.';
const SMALLER = 'Make a smaller call. For a long file, write its first part and add the rest with edit.';

export function validate(call: ToolCall, registry: ToolRegistry): ValidCall {
  if (call.isCutOff) throw wrongCall(`The reply reached its token limit in this call, so it was not run. ${SMALLER}`);
  const tool = registry.get(call.name) ?? registry.get(call.name.toLowerCase());
  if (!tool) throw wrongCall(`There is no tool named "${call.name}". The tools are: ${registry.names().join(', ')}.`);
  const shape = parametersOf(tool);
  const named = withOwnNames(parseArguments(call), shape);
  const first = tool.schema.safeParse(named);
  const given = first.success ? named : unquoted(named, first.error);
  const parsed = first.success ? first : tool.schema.safeParse(given);
  if (!parsed.success)
    throw wrongCall(
      `Wrong arguments for ${tool.name}, which takes ${signatureOf(tool)}:\n${z.prettifyError(parsed.error)}`,
    );

  const unknown = unknownArguments(given, shape, parsed.data);
  const meant = unknown.filter((argument) => !isHarmless(argument, tool.harmlessArguments));
  if (meant.length > 0)
    throw wrongCall(`${notRunFor(tool.name, meant)} It takes ${signatureOf(tool)}. ${tool.argumentAdvice ?? ADVICE}`);
  return { id: call.id, tool, input: parsed.data, ignored: unknown.map(({ path }) => path) };
}

function wrongCall(message: string): Refusal {
  return new Refusal(message, { fault: 'call' });
}

function parseArguments(call: ToolCall): unknown {
  try {
    const input: unknown = JSON.parse(call.arguments);
    if (typeof input !== 'object' || input === null || Array.isArray(input)) return input;
    // Models write null for an optional argument that they leave out. Deeper down, it may be meant.
    return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
  } catch (error) {
    throw wrongCall(
      `The arguments for ${call.name} are not JSON (${messageOf(error)}). They may have been cut off. ${SMALLER}`,
    );
  }
}

/** A server that parses calls out of markup makes every value a string. */
function unquoted(input: unknown, { issues }: z.ZodError): unknown {
  if (typeof input !== 'object' || input === null) return input;
  const wrong = issues.flatMap(({ code, path }) => (code === 'invalid_type' && path.length === 1 ? path : []));
  return Object.fromEntries(
    Object.entries(input).map(([name, value]) => [name, wrong.includes(name) ? literalIn(value) : value]),
  );
}

function literalIn(value: unknown): unknown {
  try {
    return typeof value === 'string'
      ? JSON.parse(value.replace(/^(true|false)$/i, (word) => word.toLowerCase()))
      : value;
  } catch {
    return value;
  }
}

function signatureOf(tool: Tool): string {
  const { properties = {}, required = [] } = parametersOf(tool);
  return Object.keys(properties)
    .map((name) => (required.includes(name) ? name : `${name} (optional)`))
    .join(', ');
}
