export interface Image {
  mediaType: string;
  base64: string;
}

/** A file or other content that is attached to a user's message. A compaction may remove it. */
export type Attachment = {
  /** Such as 'src/a.js:3-9'. */
  label: string;
  /** Where it came from, if not from the files: the clipboard, what the editor showed, or the pending changes. */
  origin?: 'pasted' | 'editor' | 'draft' | undefined;
  /** The words of the message that stand for it, such as '@a.js'. */
  mention?: string | undefined;
} & ({ kind: TextKind; text: string } | ({ kind: 'image' } & Image));

/** An 'open-file' gives a file's name, and none of its text. */
type TextKind = 'file' | 'open-file' | 'folder' | 'lines' | 'problems' | 'diff';

export interface Attached {
  attachments?: Attachment[] | undefined;
}

export const MAX_ATTACHED_CHARACTERS = 40_000;
const ROOM_FOR_NOTE = 50;

/** The start of a text that is too long to attach, in whole lines, and a note that says so. */
export function truncateAttachment(text: string): string {
  if (text.length <= MAX_ATTACHED_CHARACTERS) return text;
  const start = text.slice(0, MAX_ATTACHED_CHARACTERS - ROOM_FOR_NOTE).replace(/\n[^\n]*$/, '');
  return `${start.toWellFormed()}\n[It is cut off here, after line ${start.split('\n').length}.]`;
}

export function isCut(attachment: Attachment): boolean {
  return (
    attachment.kind !== 'image' && /\[It is cut off here, after line \d+\.\]$/.test(truncateAttachment(attachment.text))
  );
}
