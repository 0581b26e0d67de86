// Writes a request as text for a person: whole, and as what it adds to a request that they have answered.
import { createHash } from 'node:crypto';
import YAML from 'yaml';
import * as z from 'zod';

const contentPart = z.object({ text: z.string().optional(), image_url: z.object({ url: z.string() }).optional() });
const toolCall = z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) });
const message = z.object({
  role: z.string(),
  content: z.union([z.string(), z.array(contentPart)]).nullish(),
  tool_calls: z.array(toolCall).default([]),
  tool_call_id: z.string().optional(),
});
const tool = z.object({
  function: z.object({
    name: z.string(),
    description: z.string().default(''),
    parameters: z.looseObject({}).optional(),
  }),
});

export const requestSchema = z.object({
  stream: z.literal(true, 'The relay only streams its replies.'),
  messages: z.array(message).min(1),
  tools: z.array(tool).default([]),
});

/** The text of the tools, `{ role, text }` for each message, and the bytes of each image by its file name. */
export function partsOf({ messages, tools }) {
  const images = {};
  const calls = messages.flatMap(({ tool_calls: made }) => made);
  const toolNames = new Map(calls.map(({ id, function: { name } }) => [id, name]));
  return {
    tools: tools.map(toolText).join(''),
    messages: messages.map((one) => ({ role: one.role, text: messageText(one, toolNames, images) })),
    images,
  };
}

export function wholeText({ tools, messages }) {
  const [first, ...rest] = messages;
  return first.role === 'system' ? first.text + tools + textOf(rest) : tools + textOf(messages);
}

/** Agents and side requests take turns, so the request to compare with is the one that begins most like this one. */
export function newText(parts, answered) {
  const { tools, messages } = parts;
  let base;
  let shared = 1;
  for (const earlier of answered) {
    const count = sharedStart(earlier.messages, messages);
    if (count < shared) continue;
    base = earlier;
    shared = count;
  }
  if (!base) return `(This request continues no earlier one, so all of it is new.)\n\n${wholeText(parts)}`;

  const continues = shared === base.messages.length && messages[shared]?.role === 'assistant';
  const start = continues
    ? `This request continues ${base.name}, after your reply to it.`
    : `This request has only its first ${shared === 1 ? 'message' : `${shared} messages`} in common with ${base.name}.`;
  const toolsNote = tools === base.tools ? '' : tools ? ' Its tools are now these.' : ' It offers no tools.';
  const added = messages.slice(continues ? shared + 1 : shared);
  return `(${start}${toolsNote})\n\n${tools === base.tools ? '' : tools}${textOf(added)}`;
}

function sharedStart(earlier, messages) {
  const index = earlier.findIndex(({ text }, at) => text !== messages[at]?.text);
  return index === -1 ? earlier.length : index;
}

function textOf(messages) {
  return messages.map(({ text }) => text).join('');
}

function section(title, body) {
  return `######## ${title}\n\n${body}${body.endsWith('\n') ? '' : '\n'}\n`;
}

function toolText({ function: { name, description, parameters = {} } }) {
  return section(`tool: ${name}`, `${description}\n\n${JSON.stringify(parameters)}`);
}

function messageText({ role, content, tool_calls: calls, tool_call_id: callId }, toolNames, images) {
  const parts = Array.isArray(content) ? content.map((part) => partText(part, images)) : [content];
  const title = role === 'tool' ? `result of ${toolNames.get(callId) ?? 'a tool'} (${callId})` : role;
  return section(title, [...parts, ...calls.map(callText)].filter(Boolean).join('\n'));
}

function partText({ text, image_url: image }, images) {
  if (!image) return text;
  const [, type, base64] = /^data:image\/(\w+);base64,(.*)$/s.exec(image.url) ?? [];
  if (!type) return `[image: ${image.url}]`;
  const file = `image-${createHash('sha256').update(base64).digest('hex').slice(0, 8)}.${type}`;
  images[file] = Buffer.from(base64, 'base64');
  return `[image: ${file}]`;
}

function callText({ id, function: { name, arguments: json } }) {
  return `=== ${name} (${id})\n${readable(json)}`;
}

function readable(json) {
  try {
    return YAML.stringify(JSON.parse(json), { lineWidth: 0 }).trimEnd();
  } catch {
    return json;
  }
}
