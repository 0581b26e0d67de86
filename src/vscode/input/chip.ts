import type { Attachment } from '../../protocol/events/attachments.js';
import type { ShownChips, UnknownMention } from '../../protocol/page/chips.js';

/** An attachment of a message that is being written. Unless it has its content, it is read when the message is sent. */
export interface Chip extends Pick<Attachment, 'kind' | 'label' | 'origin' | 'mention'> {
  id: string;
  /** The attached file or folder. */
  uri?: string | undefined;
  /** Its content is in a file of Tiller's. */
  isStored?: true;
  /** The content of a chip that is never stored. */
  content?: Attachment;
  /** Lines from an earlier message, which their file may have lost since. */
  mayBeOutdated?: true;
}

/** Chips, and the mentions that gave none. */
export interface FoundChips {
  chips: Chip[];
  unknown: UnknownMention[];
}

export const MAX_CHIPS = 20;
export const LINE_NUMBERS = /:(\d+)(?:-(\d+))?$/;

/** Whether a message that has the first chip has no use for the second. */
export function covers(one: Omit<Chip, 'id'>, other: Omit<Chip, 'id'>): boolean {
  if (one.uri !== other.uri) return false;
  if (other.kind === 'open-file') return true;
  if (one.kind !== other.kind) return false;
  if (one.uri !== undefined) return one.kind !== 'lines' || linesOf(one) === linesOf(other);
  // The editor's errors are among all the problems.
  if (one.kind === 'problems') return one.origin === undefined || other.origin === 'editor';
  return one.kind === 'diff' && one.origin === other.origin;
}

/** Of two chips that cover each other, the earlier stays. */
export function withoutRepeats(chips: Chip[]): Chip[] {
  return chips.filter(
    (chip, at) =>
      !chips.some((other, index) => index !== at && covers(other, chip) && (index < at || !covers(chip, other))),
  );
}

/** The words by which a message can name a chip. */
export function mentionOf({ mention, label }: Pick<Chip, 'mention' | 'label'>): string {
  return mention ?? `@${label}`;
}

export function linesLabel(name: string, firstLine: number, lastLine: number): string {
  return `${name}:${firstLine}${lastLine > firstLine ? `-${lastLine}` : ''}`;
}

export function asShown({ chips, unknown }: FoundChips): ShownChips {
  return { chips: chips.map(({ id, kind, label }) => ({ id, kind, label })), unknownMentions: unknown };
}

function linesOf({ label }: Pick<Chip, 'label'>): string | undefined {
  return LINE_NUMBERS.exec(label)?.[0];
}
