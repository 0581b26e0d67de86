// What an external agent says that its work takes. It reports tokens for a turn, and a cost for its whole session.
import * as z from 'zod';
import type { Charge } from '../protocol/events/events.js';

const count = z.number().min(0).catch(0);
const responseSchema = z.object({
  usage: z.object({ inputTokens: count, outputTokens: count, cachedReadTokens: count, cachedWriteTokens: count }),
});

export class AgentSpending {
  private totalUsd: number | undefined;

  /** `chargedUsd` is the part of the agent's total that an earlier process has reported. */
  constructor(
    private readonly agent: string,
    private chargedUsd: number,
  ) {}

  get unchargedUsd(): number {
    return (this.totalUsd ?? this.chargedUsd) - this.chargedUsd;
  }

  noteTotal(totalUsd: number): void {
    // The agent has begun to count anew.
    if (totalUsd < this.chargedUsd) this.chargedUsd = 0;
    this.totalUsd = totalUsd;
  }

  /** The charge for a turn that has ended with this response. Undefined if the agent has reported nothing. */
  takeCharge(response: unknown): Charge | undefined {
    const { usage } = responseSchema.safeParse(response).data ?? {};
    const costUsd = this.totalUsd === undefined ? undefined : this.unchargedUsd;
    this.chargedUsd += costUsd ?? 0;
    if (!usage && costUsd === undefined) return undefined;
    const {
      inputTokens = 0,
      outputTokens: output = 0,
      cachedReadTokens: cached = 0,
      cachedWriteTokens: cacheWritten = 0,
    } = usage ?? {};
    return {
      role: 'main',
      model: this.agent,
      usage: { input: inputTokens + cached + cacheWritten, output, cached, cacheWritten },
      costUsd,
    };
  }
}
