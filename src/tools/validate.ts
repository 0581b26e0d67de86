import * as z from 'zod';
import { messageOf, Refusal } from '../base/errors.js';
import type { ToolCall } from '../protocol/events/events.js';
import { isHarmless, isObject, notRunFor, unknownArguments, withOwnNames } from './arguments.js';
import { listedPropertiesOf, parametersOf, type NamedInput, type Tool, type ToolRegistry } from './tool.js';

/** A call whose tool exists and whose input fits that tool's schema. */
export interface ValidCall {
  id: string;
  tool: Tool;
  input: unknown;
  /** Arguments that the tool does not have, and that would have shaped its result. The model is told of them. */
  ignored: string[];
  /** The rest of a call that was split. It is made once this part has succeeded. */
  next?: NamedInput | undefined;
}

const ADVICE = 'Say what you mean with those, or use another tool.';
const FILLERS = ['0', '""', '[]', 'null'];
const SMALLER = 'Make a smaller call. For a long file, write its first part and add the rest with edit.';

export function validate(call: ToolCall, registry: ToolRegistry): ValidCall {
  if (call.isCutOff) throw wrongCall(`The reply reached its token limit in this call, so it was not run. ${SMALLER}`);
  const tool = registry.find(call.name);
  if (!tool) {
    const names = registry.all().flatMap(({ name, variantOf }) => (variantOf ? [] : name));
    throw wrongCall(`There is no tool named "${call.name}". The tools are: ${names.join(', ')}.`);
  }
  const whole = validateInput(call, tool, parseArguments(call));
  const [first, next] = tool.split?.(whole.input) ?? [];
  if (!first) return whole;
  const firstTool = registry.get(first.name);
  if (!firstTool) throw wrongCall(`You cannot use ${first.name}, so the call was not run.`);
  const { input } = validateInput(call, firstTool, first.input);
  return { ...whole, tool: firstTool, input, next };
}

function validateInput({ id, name: calledAs }: ToolCall, tool: Tool, raw: unknown): ValidCall {
  const shape = parametersOf(tool);
  let given = withOwnNames(isObject(raw) && tool.translate ? tool.translate(raw, calledAs.toLowerCase()) : raw, shape);
  let parsed = tool.schema.safeParse(given);
  for (const repair of [unquoted, withoutFillers]) {
    if (parsed.success) break;
    const repaired = withOwnNames(repair(given, parsed.error), shape);
    const again = tool.schema.safeParse(repaired);
    // A filler in a required argument is better reported as it was.
    const lacksRequired = again.error?.issues.some(({ path: [name = ''] }) => has(given, name) && !has(repaired, name));
    if (!lacksRequired) {
      given = repaired;
      parsed = again;
    }
  }
  if (!parsed.success)
    throw wrongCall(
      `Wrong arguments for ${tool.name}, which takes ${signatureOf(tool)}:\n${z.prettifyError(parsed.error)}`,
    );

  const unknown = unknownArguments(given, shape, parsed.data);
  const meant = unknown.filter((argument) => !isHarmless(argument, tool.harmlessArguments));
  if (meant.length > 0)
    throw wrongCall(`${notRunFor(tool.name, meant)} It takes ${signatureOf(tool)}. ${tool.argumentAdvice ?? ADVICE}`);
  const ignored = unknown.filter((argument) => !isHarmless(argument)).map(({ path }) => path);
  return { id, tool, input: parsed.data, ignored };
}

function has(input: unknown, name: PropertyKey): boolean {
  return isObject(input) && Object.hasOwn(input, name);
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

/** Some models fill each optional argument with 0, "", [] or null. Where the schema takes such a value, it has a meaning. */
function withoutFillers(input: unknown, { issues }: z.ZodError): unknown {
  const refused = new Set(issues.map(({ path }) => path.join('.')));
  const isKept = (value: unknown, path: PropertyKey[]): boolean =>
    !refused.has(path.join('.')) || !FILLERS.includes(JSON.stringify(value));
  const cleaned = (value: unknown, path: PropertyKey[]): unknown => {
    if (Array.isArray(value))
      return value.flatMap((item, index) => (isKept(item, [...path, index]) ? [cleaned(item, [...path, index])] : []));
    if (!isObject(value)) return value;
    const kept = Object.entries(value).filter(([name, field]) => isKept(field, [...path, name]));
    return Object.fromEntries(kept.map(([name, field]) => [name, cleaned(field, [...path, name])]));
  };
  return cleaned(input, []);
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
  const { required = [] } = parametersOf(tool);
  return Object.keys(listedPropertiesOf(tool))
    .map((name) => (required.includes(name) ? name : `${name} (optional)`))
    .join(', ');
}
