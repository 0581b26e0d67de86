import type { AttachmentChip } from '../transcript/items.js';

/** A word after an `@` that attaches nothing, and so is sent as plain text. */
export interface UnknownMention {
  word: string;
  /** Why, in a few words. */
  reason: string;
}

/** What goes with a message that is being written. */
export interface ShownChips {
  chips: (AttachmentChip & { id: string })[];
  unknownMentions: UnknownMention[];
}
