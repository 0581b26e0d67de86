// Turns what an external agent has not heard of the conversation into its next prompt.
import briefPrompt from '../../prompts/external/brief.md';
import earlierPrompt from '../../prompts/external/earlier.md';
import goOnPrompt from '../../prompts/go-on.md';
import { shortened, type Entry } from '../loop/history.js';
import type { Image } from '../protocol/events/attachments.js';
import type { SessionEvent } from '../protocol/events/events.js';
import { fill } from '../text/template.js';

export interface Prompt {
  texts: string[];
  images: Image[];
  /** The event of the slash command, if the prompt is that alone. */
  slashCommand?: number | undefined;
}

/** What one session of an agent holds of the conversation. */
export interface Told {
  agent: string;
  session: string;
  upTo: number;
  slashCommands: number[];
}

const SLASH_COMMAND = /^\/([^\s/]+)(\s|$)/;
const MAX_EARLIER_CHARACTERS = 80_000;
const MAX_OUTPUT_CHARACTERS = 600;
const MAX_MESSAGE_CHARACTERS = 12_000;
const MAX_IMAGES = 10;

/** No agent can forget what a rewind takes back, so after a rewind its session is of no use. */
export function toldAfter(told: Told | undefined, event: SessionEvent): Told | undefined {
  if (event.type === 'rewind') return undefined;
  if (event.type !== 'agent-told') return told;
  const { agent, session, upTo, slashCommand } = event;
  const earlier = told?.session === session && told.upTo === upTo ? told.slashCommands : [];
  return { agent, session, upTo, slashCommands: slashCommand === undefined ? [] : [...earlier, slashCommand] };
}

/** The name of the slash command that the user's latest message starts with, if the agent has not had that message. */
export function untoldCommand(entries: Entry[], told: Told | undefined): { name: string; entry: Entry } | undefined {
  const entry = split(entries, told).latest.findLast(({ layer }) => layer === 'input');
  const name = SLASH_COMMAND.exec(entry?.message.text ?? '')?.[1];
  return entry && name !== undefined ? { name, entry } : undefined;
}

/** `told` is undefined for a new session. An agent takes a slash command only as the whole of a prompt. */
export function promptFor(entries: Entry[], told: Told | undefined, commands: string[]): Prompt {
  const command = untoldCommand(entries, told);
  if (command && commands.includes(command.name))
    return { texts: [command.entry.message.text], images: [], slashCommand: command.entry.seq };

  const { earlier, latest } = split(entries, told);
  // Tiller's notes go first, so that the agent reads the user's words last.
  const texts = latest
    .toSorted((a, b) => Number(Boolean(a.layer)) - Number(Boolean(b.layer)))
    .map(({ message }) => message.text);
  const asksForWork = latest.some(({ layer, isOutput }) => layer === 'input' || (isOutput && !layer));
  return {
    texts: [
      ...(told?.upTo ? [] : [briefPrompt.trim()]),
      ...(earlier.length > 0 ? [fill(earlierPrompt, { conversation: transcriptOf(earlier) })] : []),
      ...texts,
      ...(asksForWork ? [] : [goOnPrompt.trim()]),
    ],
    images: [...earlier, ...latest]
      .flatMap(({ message, isToolImage }) => (message.role === 'user' && !isToolImage && message.images) || [])
      .slice(-MAX_IMAGES),
  };
}

/** What the agent has not heard: all up to the latest work that was done on it, and what has been said since. */
function split(entries: Entry[], told: Told | undefined): { earlier: Entry[]; latest: Entry[] } {
  const isUntold = ({ seq, isExternal, topic }: Entry): boolean =>
    topic !== 'mode' && (!told || (seq > told.upTo && !isExternal && !told.slashCommands.includes(seq)));
  const untold = entries.filter(isUntold);
  const end = untold.findLastIndex(({ message, isExternal }) => message.role !== 'user' || isExternal) + 1;
  return { earlier: untold.slice(0, end), latest: untold.slice(end) };
}

/** The user's words all stay. Of the rest, the latest that fits does. */
function transcriptOf(entries: Entry[]): string {
  let room = MAX_EARLIER_CHARACTERS;
  const kept = entries.toReversed().flatMap((entry) => {
    const text = describe(entry);
    room -= text.length;
    return room >= 0 || entry.layer === 'input' || entry.replies ? text : [];
  });
  return kept.reverse().join('\n');
}

function describe({ message, layer, isOutput, replies }: Entry): string {
  const limit = isOutput && layer !== 'context' ? MAX_OUTPUT_CHARACTERS : MAX_MESSAGE_CHARACTERS;
  const text = layer === 'input' ? message.text : shortened(message.text, limit);
  if (layer === 'input') return `<user>\n${text}\n</user>`;
  if (message.role !== 'assistant') return replies ? `${text}\n<user>\n${replies}\n</user>` : text;
  const calls = message.calls.map((call) => `${call.name} ${shortened(call.arguments, MAX_OUTPUT_CHARACTERS)}`);
  return `<assistant>\n${[text, ...calls].filter(Boolean).join('\n')}\n</assistant>`;
}
