// What the chat page sends to the host. The host parses each message, and the page imports only the types.
import * as z from 'zod';
import { ACTIONS } from './status.js';

const layer = z.enum(['draft', 'trial']);
const hunks = z.array(z.string());
/** The ids of the chips that the user has removed from a message while editing it. */
const removedChips = z.array(z.string()).optional();

/** `id` is that of an agent, a comparison or a proposed lesson. */
const agentRequest = z.discriminatedUnion('type', [
  z.object({ type: z.literal('steer-agent'), id: z.string(), text: z.string() }),
  z.object({
    type: z.literal(['stop-agent', 'watch-again', 'show-work', 'take-work', 'dismiss-work']),
    id: z.string(),
  }),
  z.object({ type: z.literal('answer-suggestion'), id: z.string(), answer: z.enum(['applied', 'dismissed']) }),
  z.object({ type: z.literal('start-proposal'), seq: z.int(), index: z.int() }),
  z.object({ type: z.literal('rate'), seq: z.int(), stars: z.int() }),
  z.object({
    type: z.literal('answer-lesson'),
    id: z.string(),
    answer: z.enum(['keep', 'dismiss', 'test']),
    text: z.string(),
  }),
  z.object({ type: z.literal('remove-lesson'), text: z.string() }),
]);

const request = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  // All that is typed into cards and earlier messages, and not yet sent.
  z.object({ type: z.literal('typed-elsewhere'), text: z.string() }),
  z.object({ type: z.literal('typed'), text: z.string() }),
  z.object({
    type: z.literal('send'),
    /** Present for a message from the input box. */
    sendId: z.int().optional(),
    text: z.string(),
    whileRunning: z.enum(['steer', 'follow-up']),
    focus: z.string().optional(),
  }),
  z.object({ type: z.literal('review-trust'), name: z.string() }),
  z.object({ type: z.literal('withdraw-queued'), id: z.string() }),
  z.object({
    type: z.literal('edit-queued'),
    id: z.string(),
    /** An edit that is cancelled leaves with the message's old text. */
    step: z.enum(['begin', 'type', 'save', 'leave']),
    text: z.string(),
    removed: removedChips,
  }),
  z.object({
    type: z.literal('answer'),
    id: z.string(),
    answer: z.union([
      z.enum(['once', 'session', 'always', 'no']),
      z.object({ text: z.string() }),
      z.object({ steps: z.array(z.string()), check: z.string().optional() }),
    ]),
    acceptFirst: hunks.optional(),
  }),
  z.object({
    type: z.literal('edit-plan'),
    id: z.string(),
    /** Absent once the plan's editor has been closed. */
    edit: z.object({ steps: z.string(), check: z.string() }).optional(),
  }),
  z.object({ type: z.literal('pick-mode'), pick: z.enum(['auto', 'quick', 'normal']) }),
  z.object({ type: z.literal('show-finding'), index: z.int() }),
  z.object({ type: z.literal('open'), layer, path: z.string() }),
  z.object({ type: z.literal('decide'), layer, choice: z.enum(['accept', 'reject', 'try']), hunks }),
  // A text is sent in the place of the message that is rewound.
  z.object({ type: z.literal('rewind'), seq: z.int(), text: z.string().optional(), removed: removedChips }),
  z.object({ type: z.literal('fork'), seq: z.int() }),
  z.object({ type: z.literal('take-over') }),
  z.object({ type: z.literal('ask-in-folder'), path: z.string() }),
  z.object({ type: z.literal(['show-chat', 'close-chat']), chat: z.string().nullable() }),
  z.object({
    type: z.literal('look-up'),
    id: z.int(),
    what: z.enum(['mentions', 'symbols', 'commands', 'chips', 'files', 'sent', 'starters', 'steps', 'images']),
    texts: z.array(z.string()),
  }),
  z.object({ type: z.literal('mention'), mention: z.int() }),
  z.object({ type: z.literal('drop'), uris: z.array(z.string()) }),
  z.object({ type: z.literal('paste'), name: z.string(), base64: z.string() }),
  z.object({ type: z.literal(['remove-chip', 'show-chip']), id: z.string() }),
  z.object({ type: z.literal('show-attached'), seq: z.int(), index: z.int() }),
  z.object({ type: z.literal('show-image'), callId: z.string(), index: z.int() }),
  z.object({ type: z.literal('show-file'), path: z.string(), line: z.number().optional() }),
  z.object({ type: z.literal('copy'), text: z.string() }),
  z.object({ type: z.literal('take-offer'), offer: z.string() }),
  z.object({ type: z.literal('stop-process'), id: z.int() }),
  z.object({ type: z.literal('install'), command: z.string(), runs: z.boolean() }),
  agentRequest,
  z.object({ type: z.literal('act'), action: z.enum(ACTIONS) }),
]);

export const pageMessage = request.and(z.object({ session: z.string().nullable() }));

export type PageRequest = z.infer<typeof request>;
export type AgentRequest = z.infer<typeof agentRequest>;
export type PageMessage = z.infer<typeof pageMessage>;
