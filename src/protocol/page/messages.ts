// What the host sends to the chat page.
import type { Image } from '../events/attachments.js';
import type { SandboxUnavailable } from '../events/permissions.js';
import type { Item } from '../transcript/items.js';
import type { ShownChips } from './chips.js';
import type { SessionKey, Status } from './status.js';

export interface Completion {
  label: string;
  detail: string;
  icon: string;
  /** What takes the place of the word being typed. */
  insert: string;
  /** The id by which the host attaches the mentioned item. */
  mention?: number;
}

/** The ways to begin that an empty chat offers. */
export interface Starters {
  /** Models that are ready to use, offered while no model is set up. */
  offers: { label: string; description: string }[];
  /** A command that could be a goal. */
  check?: string;
  /** Why commands have no sandbox, where one command would give them one. */
  lack?: SandboxUnavailable;
  recent: { session: string; title: string; age: string }[];
}

/** What the page can look up, with the type of each result. */
export interface Lookups {
  mentions: Completion[];
  symbols: Completion[];
  commands: Completion[];
  /** For a message that is being edited, given by its id in the queue or its number in the log, and its new text. */
  chips: ShownChips;
  /** The given texts that name a file. */
  files: string[];
  /** What the user has sent, the latest first. */
  sent: string[];
  starters: Starters;
  /** The steps of the agent with the given id. */
  steps: readonly Item[];
  /** The images in the result of the call with the given id. */
  images: Image[];
}

export type HostMessage =
  /** `items` replace the transcript's items from the index `from` on. */
  | { type: 'update'; session: SessionKey; from: number; items: Item[]; status: Status }
  /** A message that the page has sent is stored, and can leave the input box. */
  | { type: 'stored'; sendId: number }
  /** Text that goes in front of whatever is in the input box. With a `sendId`, the box may still show it. */
  | { type: 'give-back'; text: string; sendId?: number | undefined }
  /** The text of another chat's input box. */
  | { type: 'input'; text: string }
  | { type: 'help' }
  | { type: 'found'; id: number; value: Lookups[keyof Lookups] | undefined }
  | { type: 'focus' };
