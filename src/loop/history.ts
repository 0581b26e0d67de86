import attachedPrompt from '../../prompts/attached.md';
import externalCallPrompt from '../../prompts/external/call.md';
import focusPrompt from '../../prompts/steer-focus.md';
import steerPrompt from '../../prompts/steer.md';
import { sha256 } from '../base/hash.js';
import type { Message } from '../model/provider.js';
import { truncateAttachment, type Attachment, type Image } from '../protocol/events/attachments.js';
import type { LoggedEvent, PromptLayer, RecordedEvent } from '../protocol/events/events.js';
import { withPlainMarkers } from '../secrets/secret-markers.js';
import { fill } from '../text/template.js';
import { UserReplies } from './user-replies.js';

export interface Entry {
  message: Message;
  /** The event that it came from. */
  seq: number;
  /** Absent for the work itself: replies, results and Tiller's remarks on them. */
  layer?: PromptLayer | undefined;
  topic?: string | undefined;
  /** Whether a compaction may cut its text. */
  isOutput?: true | undefined;
  /** It holds the images of a tool's result. */
  isToolImage?: true;
  /** It is a reply or a call of an external agent. */
  isExternal?: true | undefined;
  /** What the user said just before it, such as the answer that a result holds. A compaction keeps that. */
  replies?: string | undefined;
}

export type Summary = Pick<Extract<RecordedEvent, { type: 'summarised' }>, 'upTo' | 'text' | 'roomForReplies'>;

export type Briefing = Pick<Extract<RecordedEvent, { type: 'briefing' }>, 'configuration' | 'context'>;

/** The topic of the note that follows each compaction, and so is outdated by the next. */
export const STANDING = 'standing';

/** A short result was asked for with care, and cutting it gains little. */
const MIN_CHARACTERS_CUT = 800;
/** A longer reply is mostly pasted text, such as a log. */
const MAX_REPLY_CHARACTERS = 2000;

/** The conversation as the model gets it: a fold over the event log that, between compactions, only grows at its end. */
export class History {
  entries: Entry[] = [];
  briefing: Briefing | undefined;
  /** A running hash of all that has shaped it. */
  digest = '';
  private sentUpTo = 0;
  private replies = new UserReplies();

  get messages(): Message[] {
    return this.entries.map(({ message }) => message);
  }

  apply(event: LoggedEvent): void {
    this.replies.apply(event);
    const entry = entryFor(event);
    if (event.type === 'request') this.sentUpTo = event.seq;
    if (event.type === 'tool-result' && event.images && !event.external)
      this.add(imagesOf(event.name, event.images, event.seq));
    if (entry)
      this.add({ ...entry, seq: event.seq, replies: entry.topic === undefined ? this.replies.take() : undefined });
    else if (event.type === 'briefing') this.briefing = { configuration: event.configuration, context: event.context };
    else if (event.type === 'pruned') this.entries = pruned(this.entries, event.upTo, event.keep);
    else if (event.type === 'images-dropped') this.entries = withoutToolImages(this.entries, event.upTo);
    else if (event.type === 'summarised') this.entries = summarised(this.entries, event);
    else return;
    this.digest = sha256(this.digest, event.hash);
  }

  reset(): void {
    this.entries = [];
    this.briefing = undefined;
    this.digest = '';
    this.sentUpTo = 0;
    this.replies = new UserReplies();
  }

  /** What the model was last told on a topic. */
  latestOn(topic: string): string | undefined {
    return this.entries.findLast((entry) => entry.topic === topic)?.message.text;
  }

  /**
   * Background goes before the user's new words, so that the model reads those last. A tool's result goes before the
   * images of earlier results, since servers allow nothing between the results of one reply.
   */
  private add(entry: Entry): void {
    const isUnsentInput = ({ layer, seq }: Entry): boolean => layer === 'input' && seq > this.sentUpTo;
    const isBackground = entry.topic !== undefined || entry.layer === 'context';
    const after = this.entries.findLastIndex((other) =>
      entry.message.role === 'tool' ? !other.isToolImage : !isBackground || !isUnsentInput(other),
    );
    this.entries.splice(after + 1, 0, entry);
    // A compaction cuts by number, and must not come between the results.
    for (const later of this.entries.slice(after + 2)) if (later.isToolImage) later.seq = entry.seq;
  }
}

/** With the tool output up to an event cut to `keep` characters, and without outdated notes. */
export function pruned(entries: Entry[], upTo: number, keep: number): Entry[] {
  return withoutOutdated(entries).map((entry) => {
    const { message, seq, isOutput, replies } = entry;
    if (!isOutput || seq > upTo || message.text.length < keep + MIN_CHARACTERS_CUT) return entry;
    const text =
      shortened(message.text, keep) +
      (replies ? `\n\nThe user said:\n${shortened(replies, MAX_REPLY_CHARACTERS)}` : '');
    return text.length < message.text.length ? { ...entry, message: { ...message, text } } : entry;
  });
}

function withoutToolImages(entries: Entry[], upTo: number): Entry[] {
  const message = { role: 'user', text: '[An image from a tool was removed here, to save room.]' } as const;
  return entries.map((entry) => (entry.isToolImage && entry.seq <= upTo ? { message, seq: entry.seq } : entry));
}

/** With a summary in place of all up to an event that may be lost. */
export function summarised(entries: Entry[], { upTo, text, roomForReplies = 0 }: Summary): Entry[] {
  const current = withoutOutdated(entries);
  const older = current.filter(({ seq }) => seq <= upTo);
  return [
    ...keptOf(older, roomForReplies),
    { message: { role: 'user', text }, seq: upTo },
    ...current.filter(({ seq }) => seq > upTo),
  ];
}

/** The entries that stay, and the latest replies that fit in `room`. Each reply becomes a message in its own place. */
function keptOf(entries: Entry[], room: number): Entry[] {
  const kept: Entry[] = [];
  let left = room;
  for (const entry of entries.toReversed()) {
    const { seq, replies } = entry;
    if (isKept(entry)) kept.push({ ...entry, replies: undefined });
    if (replies === undefined) continue;
    const text = shortened(replies, MAX_REPLY_CHARACTERS);
    if (text.length > left) continue;
    left -= text.length;
    kept.push({ message: { role: 'user', text }, seq, replies });
  }
  return kept.reverse();
}

/** Whether it stays word for word through every compaction. */
export function isKept({ layer, topic }: Entry): boolean {
  return layer === 'input' || topic !== undefined;
}

/** The start and the end of a text, which is where a result says what it is and how it ended. */
export function shortened(text: string, keep: number): string {
  if (text.length <= keep) return text;
  const start = text.slice(0, Math.ceil(keep / 2));
  const end = text.slice(text.length - Math.floor(keep / 2));
  // Whole lines, where there are any.
  const head = start.slice(0, start.lastIndexOf('\n') + 1) || start;
  const tail = end.slice(end.trimEnd().indexOf('\n') + 1);
  const lineAt = (offset: number): number => text.slice(0, offset).split('\n').length;
  const gap = `[Lines ${lineAt(head.length)}-${lineAt(text.length - tail.length - 1)} of this text were removed to save room.]`;
  return `${head.trimEnd()}\n${gap}\n${tail}`.toWellFormed();
}

function withoutOutdated(entries: Entry[]): Entry[] {
  const latest = new Map(entries.map((entry) => [entry.topic, entry]));
  latest.delete(STANDING);
  return entries.filter((entry) => entry.topic === undefined || latest.get(entry.topic) === entry);
}

function entryFor(event: RecordedEvent): Omit<Entry, 'seq'> | undefined {
  switch (event.type) {
    case 'task':
    case 'follow-up':
      return { message: { role: 'user', text: event.message }, layer: 'input' };
    case 'steer': {
      const focus = event.focus ? `\n\n${fill(focusPrompt, { focus: event.focus })}` : '';
      return { message: { role: 'user', text: fill(steerPrompt, { message: event.message }) + focus }, layer: 'input' };
    }
    case 'attached':
      return { message: messageWith(event.attachments), layer: 'context', isOutput: true };
    case 'note':
      return {
        message: { role: 'user', text: event.text },
        layer: event.layer,
        topic: event.topic,
        isOutput: event.isOutput,
      };
    case 'reply': {
      const { text, opaque } = event;
      const calls = event.calls.map((call) => ({ ...call, arguments: withPlainMarkers(call.arguments) }));
      return text.trim() === '' && calls.length === 0
        ? undefined
        : { message: { role: 'assistant', text, calls, opaque }, isExternal: event.isExternal };
    }
    case 'tool-result':
      if (event.external) {
        const { name, status, content: output, external } = event;
        const text = fill(externalCallPrompt, { name, subject: external.subject, status, output });
        return { message: { role: 'user', text }, isOutput: true, isExternal: true };
      }
      return event.isReleased
        ? undefined
        : { message: { role: 'tool', callId: event.callId, text: event.content }, isOutput: true };
    default:
      return undefined;
  }
}

/** Most servers take images only in a message of the user's. */
function imagesOf(tool: string, images: Image[], seq: number): Entry {
  return {
    message: { role: 'user', text: `[The images from the result of ${tool}.]`, images },
    seq,
    isToolImage: true,
  };
}

function messageWith(attachments: Attachment[]): Message {
  const items = attachments.map((attachment) => {
    const opening = `<${attachment.kind} name=${JSON.stringify(attachment.label)}`;
    return attachment.kind === 'image'
      ? `${opening}/>`
      : `${opening}>\n${truncateAttachment(attachment.text)}\n</${attachment.kind}>`;
  });
  const images = attachments.flatMap((one) =>
    one.kind === 'image' ? { mediaType: one.mediaType, base64: one.base64 } : [],
  );
  return {
    role: 'user',
    text: fill(attachedPrompt, { items: items.join('\n') }),
    ...(images.length > 0 && { images }),
  };
}
