import * as z from 'zod';
import { ACTIONS, type PageMessage } from '../../webview/protocol.js';

const layer = z.enum(['draft', 'trial']);
const hunks = z.array(z.string());

const request = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('typed'), text: z.string() }),
  z.object({
    type: z.literal('send'),
    text: z.string(),
    whileRunning: z.enum(['steer', 'follow-up']),
    focus: z.string().optional(),
  }),
  z.object({ type: z.literal('change-queued'), id: z.string(), text: z.string().optional() }),
  z.object({
    type: z.literal('answer'),
    item: z.int(),
    answer: z.enum(['once', 'always', 'no']),
    acceptFirst: hunks.optional(),
  }),
  z.object({ type: z.literal('open'), layer, path: z.string() }),
  z.object({ type: z.literal('decide'), layer, choice: z.enum(['accept', 'reject', 'try']), hunks }),
  z.object({ type: z.literal('rewind'), seq: z.int() }),
  z.object({ type: z.literal('stop-process'), id: z.int() }),
  z.object({ type: z.literal('install'), command: z.string(), runs: z.boolean() }),
  z.object({ type: z.literal('act'), action: z.enum(ACTIONS) }),
]);

export const pageMessage: z.ZodType<PageMessage> = request.and(z.object({ session: z.string().nullable() }));
