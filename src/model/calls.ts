// Tool calls as servers send them, and as every server takes them back.
import { randomUUID } from 'node:crypto';
import { orUndefined } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import type { ToolCall } from '../protocol/events/events.js';
import type { ModelRequest } from './provider.js';

/** Any part of a call. A server may leave out or repeat each field. */
export interface CallPiece {
  index?: number | null | undefined;
  id?: string | null | undefined;
  name?: string | null | undefined;
  arguments?: unknown;
  /** Data that must go back with the call. */
  extra?: unknown;
}

interface OpenCall {
  index: number | undefined;
  id: string;
  name: string;
  parts: string[];
  extra: unknown;
}

/** Nine letters and digits are an id that every known server takes. */
const ID_LENGTH = 9;

/** Puts calls together from pieces. It trusts no one field: index, id, name and the JSON so far are weighed together. */
export class CallAssembler {
  private readonly calls: OpenCall[] = [];

  add(piece: CallPiece): void {
    const index = piece.index ?? undefined;
    const id = piece.id ?? '';
    const name = piece.name ?? '';
    const given = piece.arguments ?? '';
    const part = typeof given === 'string' ? given : JSON.stringify(given);
    if (!id && !name && !part && !piece.extra) return;

    let call = this.continuedBy(index, id, name, part);
    if (!call) this.calls.push((call = { index, id, name, parts: [], extra: undefined }));
    call.id ||= id;
    call.extra ??= piece.extra;
    if (name) call.name = name.startsWith(call.name) ? name : call.name + name;
    if (part) call.parts.push(part);
  }

  /** The calls, with ids that neither they nor the conversation so far repeat. */
  finish({ messages }: ModelRequest, isCutOff = false): ToolCall[] {
    const taken = new Set(messages.filter((message) => message.role === 'tool').map(({ callId }) => callId));
    return this.calls.map((call) => {
      const id = call.id && !taken.has(call.id) ? call.id : sha256(randomUUID()).slice(0, ID_LENGTH);
      taken.add(id);
      const whole = { id, name: cleanName(call.name), arguments: argumentsOf(call.parts) };
      return isCutOff && call === this.calls.at(-1) ? { ...whole, isCutOff } : whole;
    });
  }

  extras(): unknown[] {
    return this.calls.map(({ extra }) => extra);
  }

  private continuedBy(index: number | undefined, id: string, name: string, part: string): OpenCall | undefined {
    const { calls } = this;
    const atIndex = calls.filter((call) => index === undefined || call.index === index);
    const call = atIndex.findLast((other) => id && other.id === id) ?? atIndex.at(-1);
    if (!name) return call ?? calls.findLast((other) => !id || other.id === id);
    if (!call?.name) return call;

    const hasOtherId = id !== '' && call.id !== '' && id !== call.id;
    if (call.parts.length === 0) return hasOtherId ? undefined : call;
    if (name !== call.name) return undefined;
    const soFar = call.parts.join('');
    // A piece that repeats the name either continues the call or starts another. Only the JSON can tell which.
    if (!isObjectText(soFar)) return hasOtherId && part.startsWith('{"') && !/[:[,]\s*$/.test(soFar) ? undefined : call;
    const isEcho = !hasOtherId && (part.trim() === '' ? id !== '' : part === soFar || soFar === '{}');
    return isEcho ? call : undefined;
  }
}

/** Servers refuse a history that holds broken JSON, even if they sent it themselves. */
export function replayableArguments({ arguments: text }: ToolCall): string {
  return isObjectText(text) ? text : '{}';
}

/** The id under which a call goes to a server that did not make it. */
export function portableId(id: string, isStrict = false): string {
  return (isStrict ? /^[a-z\d]{9}$/i : /^[\w-]{1,40}$/).test(id) ? id : sha256(id).slice(0, ID_LENGTH);
}

/** Some models put a namespace before the name, or leak a control token after it. */
function cleanName(name: string): string {
  return /^\s*(?:\w+[.:])?([A-Za-z_][\w-]{0,63})/.exec(name)?.[1] ?? 'unnamed';
}

/** Never completes JSON by guessing. Arguments that fit no known server quirk stay broken, and the call is not run. */
function argumentsOf(parts: string[]): string {
  const joined = parts.join('').trim();
  if (joined === '' || joined === 'null') return '{}';
  if (isObjectText(joined)) return joined;
  const last = parts.at(-1) ?? '';
  const unwrapped = parse(joined);
  const earlier = parts.slice(0, -1);
  const readings = [
    // Encoded twice; after a placeholder; sent again in full at the end; sent in full each time.
    typeof unwrapped === 'string' ? unwrapped : '',
    joined.replace(/^\{\}/, ''),
    earlier.join('') === last || earlier.every((part) => last.startsWith(part)) ? last : '',
  ];
  return readings.find(isObjectText) ?? joined;
}

function isObjectText(text: string): boolean {
  return /^\s*\{/.test(text) && text.trimEnd().endsWith('}') && parse(text) !== undefined;
}

function parse(text: string): unknown {
  return orUndefined((): unknown => JSON.parse(text));
}
