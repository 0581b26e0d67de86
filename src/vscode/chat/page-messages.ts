import * as z from 'zod';
import { ACTIONS, type PageMessage } from '../../webview/protocol.js';

const request = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('typed'), text: z.string() }),
  z.object({ type: z.literal('send'), text: z.string(), whileRunning: z.enum(['steer', 'follow-up']) }),
  z.object({ type: z.literal('answer'), item: z.int(), answer: z.enum(['once', 'always', 'no']) }),
  z.object({ type: z.literal('open'), path: z.string() }),
  z.object({ type: z.literal('decide'), decision: z.enum(['accept', 'reject']), hunks: z.array(z.string()) }),
  z.object({ type: z.literal('act'), action: z.enum(ACTIONS) }),
]);

export const pageMessage: z.ZodType<PageMessage> = request.and(z.object({ session: z.string().nullable() }));
