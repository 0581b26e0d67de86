import * as z from 'zod';
import type { Charge } from '../protocol/events/events.js';

const count = z.number().min(0).catch(0);
const responseSchema = z.object({
  usage: z.object({ inputTokens: count, outputTokens: count, cachedReadTokens: count, cachedWriteTokens: count }),
});

/** What the agent says that a turn took. Undefined if it says nothing. */
export function chargeOf(model: string, response: unknown, costUsd: number | undefined): Charge | undefined {
  const { usage } = responseSchema.safeParse(response).data ?? {};
  if (!usage && costUsd === undefined) return undefined;
  const {
    inputTokens = 0,
    outputTokens: output = 0,
    cachedReadTokens: cached = 0,
    cachedWriteTokens: cacheWritten = 0,
  } = usage ?? {};
  return {
    role: 'main',
    model,
    usage: { input: inputTokens + cached + cacheWritten, output, cached, cacheWritten },
    costUsd,
  };
}
