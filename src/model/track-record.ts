import type { ModelProvider } from './provider.js';

/** A provider that has failed goes last for this long, so that not every turn waits for it again. */
const REST_MS = 60_000;
/** The weight of the newest timing. */
const SMOOTHING = 0.3;
/** Below this, a chat template's own tokens would skew the ratio. */
const MIN_TOKENS_TO_CALIBRATE = 2000;
const MAX_RATIO = 2;
const MARGIN_BELOW_REFUSAL = 0.9;

/** What the router has seen of one provider. */
export class TrackRecord {
  /** To the first token. */
  latencyMs: number | undefined;
  private failedAt = -Infinity;
  /** The server's tokens for each of our estimate's. */
  private ratio = 1;
  private refusedAbove = Infinity;

  constructor(private readonly provider: ModelProvider) {}

  get isResting(): boolean {
    return performance.now() - this.failedAt < REST_MS;
  }

  /** How many tokens fit in its window, by our estimate. Infinite until something is known. */
  get room(): number {
    return Math.floor(Math.min((this.provider.contextWindow ?? Infinity) / this.ratio, this.refusedAbove));
  }

  answered(latencyMs: number, estimated: number, counted: number | undefined): void {
    this.wake();
    this.latencyMs = SMOOTHING * latencyMs + (1 - SMOOTHING) * (this.latencyMs ?? latencyMs);
    if (counted && estimated >= MIN_TOKENS_TO_CALIBRATE)
      this.ratio = Math.min(Math.max(counted / estimated, 1), MAX_RATIO);
  }

  failed(): void {
    this.failedAt = performance.now();
  }

  wake(): void {
    this.failedAt = -Infinity;
  }

  forgetRefusal(): void {
    this.refusedAbove = Infinity;
  }

  overflowed(estimated: number, contextWindow = Infinity): void {
    this.refusedAbove = Math.min(estimated * MARGIN_BELOW_REFUSAL, contextWindow / this.ratio);
  }
}
