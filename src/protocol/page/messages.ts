import type { Item, Plan } from '../transcript/items.js';
import type { PlanEdit } from './plan-edit.js';
import type { Action, Layer, ModePick, SessionKey, Status } from './status.js';

export interface Completion {
  label: string;
  detail: string;
  icon: string;
  /** What takes the place of the word being typed. */
  insert: string;
  /** For the host to attach what it stands for. */
  mention?: number;
}

/** The ways to begin that an empty chat offers. */
export interface Starters {
  /** Models that are at hand, while none is set up. */
  offers: { label: string; description: string }[];
  /** A command that could be a goal. */
  check?: string;
  recent: { session: string; title: string; age: string }[];
}

/** What the page can look up, each by some texts. */
export interface Lookups {
  mentions: Completion[];
  symbols: Completion[];
  commands: Completion[];
  /** Those of the texts that name a file. */
  files: string[];
  /** What the user has sent, the latest first. */
  sent: string[];
  starters: Starters;
  /** Those of the agent with this id. */
  steps: Item[];
}

export type HostMessage =
  /** `items` take the place of those from the index `from` on. */
  | { type: 'update'; session: SessionKey; from: number; items: Item[]; status: Status }
  /** A message that the page has sent is stored, and can leave the input box. */
  | { type: 'stored'; sendId: number }
  /** Text that goes in front of whatever is in the input box. With a `sendId`, the box may still show it. */
  | { type: 'give-back'; text: string; sendId?: number | undefined }
  /** The text of another chat's input box. */
  | { type: 'input'; text: string }
  | { type: 'found'; id: number; value: Lookups[keyof Lookups] | undefined }
  | { type: 'focus' };

export type Answer = 'once' | 'session' | 'always' | 'no' | { text: string } | Plan;

/** `id` is that of an agent, a comparison or a proposed lesson. */
export type AgentRequest =
  | { type: 'steer-agent'; id: string; text: string }
  | { type: 'stop-agent' | 'watch-again' | 'show-work' | 'take-work' | 'dismiss-work'; id: string }
  | { type: 'answer-suggestion'; id: string; answer: 'applied' | 'dismissed' }
  | { type: 'start-proposal'; seq: number; index: number }
  | { type: 'rate'; seq: number; stars: number }
  | { type: 'answer-lesson'; id: string; answer: 'keep' | 'dismiss' | 'test'; text: string }
  | { type: 'remove-lesson'; text: string };

export type PageRequest =
  | AgentRequest
  | { type: 'ready' }
  | { type: 'typed'; text: string }
  /** One from the input box has a `sendId`. */
  | { type: 'send'; sendId?: number; text: string; whileRunning: 'steer' | 'follow-up'; focus?: string }
  /** With no text, withdraws it. */
  | { type: 'change-queued'; id: string; text?: string }
  | { type: 'pick-mode'; pick: ModePick }
  /** By its index in the verdict. */
  | { type: 'show-finding'; index: number }
  | { type: 'answer'; id: number; answer: Answer; acceptFirst?: string[] }
  /** With no `edit`, the plan's editor has been closed. */
  | { type: 'edit-plan'; id: number; edit?: PlanEdit }
  | { type: 'open'; layer: Layer; path: string }
  | { type: 'decide'; layer: Layer; choice: 'accept' | 'reject' | 'try'; hunks: string[] }
  /** With a text, that is then sent in the message's place. */
  | { type: 'rewind'; seq: number; text?: string }
  /** From just before a message. */
  | { type: 'fork'; seq: number }
  | { type: 'show-chat' | 'close-chat'; chat: SessionKey }
  /** Moves the chat here from the window that holds it. */
  | { type: 'take-over' }
  /** Sends the latest request to a new chat in a folder that is on offer. */
  | { type: 'ask-in-folder'; path: string }
  | { type: 'look-up'; id: number; what: keyof Lookups; texts: string[] }
  | { type: 'mention'; mention: number }
  | { type: 'drop'; uris: string[] }
  | { type: 'paste'; name: string; base64: string }
  | { type: 'remove-chip' | 'show-chip'; id: string }
  | { type: 'show-attached'; seq: number; index: number }
  | { type: 'show-file'; path: string; line?: number }
  | { type: 'copy'; text: string }
  | { type: 'take-offer'; offer: string }
  | { type: 'stop-process'; id: number }
  | { type: 'install'; command: string; runs: boolean }
  | { type: 'act'; action: Action };

export type PageMessage = PageRequest & { session: SessionKey };
