// Turns what an external agent has not heard of the conversation into its next prompt.
import briefPrompt from '../../prompts/external/brief.md';
import earlierPrompt from '../../prompts/external/earlier.md';
import goOnPrompt from '../../prompts/go-on.md';
import type { AgentLog } from '../loop/agent-log.js';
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
  /** What has been charged for the session. */
  costUsd: number;
}

const SLASH_COMMAND = /^\/([^\s/]+)(\s|$)/;
const MAX_EARLIER_CHARACTERS = 80_000;
const MAX_OUTPUT_CHARACTERS = 600;
const MAX_MESSAGE_CHARACTERS = 12_000;
const MAX_IMAGES = 10;

/** No agent can forget what a rewind takes back, so after a rewind its session is of no use. */
export function toldAfter(told: Told | undefined, event: SessionEvent): Told | undefined {
  if (event.type === 'rewind') return undefined;
  if (event.type === 'charge' && told?.agent === event.model)
    return { ...told, costUsd: told.costUsd + (event.costUsd ?? 0) };
  if (event.type !== 'agent-told') return told;
  const { agent, session, upTo, slashCommand } = event;
  const earlier = told?.session === session && told.upTo === upTo ? told.slashCommands : [];
  const costUsd = told?.session === session ? told.costUsd : 0;
  return { agent, session, upTo, costUsd, slashCommands: slashCommand === undefined ? [] : [...earlier, slashCommand] };
}

/** The name of the slash command that the user's latest message starts with, if the agent has not had that message. */
export function untoldCommand(entries: Entry[], told: Told | undefined): { name: string; entry: Entry } | undefined {
  const entry = split(entries, told).latest.findLast(({ layer }) => layer === 'input');
  const name = SLASH_COMMAND.exec(entry?.message.text ?? '')?.[1];
  return entry && name !== undefined ? { name, entry } : undefined;
}

/** `told` is undefined for a new session. An agent takes a slash command only at the start of a prompt. */
export function promptFor(log: AgentLog, told: Told | undefined, commands: string[]): Prompt {
  const { entries } = log.history;
  const command = untoldCommand(entries, told);
  if (command && commands.includes(command.name)) return commandPrompt(command.entry, log);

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
    images: imagesIn([...earlier, ...latest]),
  };
}

/** Attachments become the command's arguments. The name of the open file, which the user did not attach, would only spoil those. */
function commandPrompt({ message, seq }: Entry, { history, timeline }: AgentLog): Prompt {
  const next = timeline.at(seq + 1);
  const hasAttached = next?.type === 'attached' && next.attachments.some(({ kind }) => kind !== 'open-file');
  const attached = hasAttached ? history.entries.filter((entry) => entry.seq === seq + 1) : [];
  return {
    texts: [message, ...attached.map((entry) => entry.message)].map(({ text }) => text),
    images: imagesIn(attached),
    slashCommand: seq,
  };
}

function imagesIn(entries: Entry[]): Image[] {
  return entries
    .flatMap(({ message, isToolImage }) => (message.role === 'user' && !isToolImage && message.images) || [])
    .slice(-MAX_IMAGES);
}

/** What the agent has not heard: all up to the latest work that was done on it, and what has been said since. */
function split(entries: Entry[], told: Told | undefined): { earlier: Entry[]; latest: Entry[] } {
  const isUntold = ({ seq, isExternal, topic, layer, isOutput }: Entry): boolean => {
    const ofMessage = layer === 'context' && isOutput ? seq - 1 : seq;
    return topic !== 'mode' && (!told || (seq > told.upTo && !isExternal && !told.slashCommands.includes(ofMessage)));
  };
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
