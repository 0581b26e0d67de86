import type { Image } from '../protocol/events/attachments.js';
import type { ModelProvider } from './provider.js';

/** A provider that has failed goes last for this long, so that not every turn waits for it again. */
const COOLDOWN_MS = 60_000;
/** The weight of the newest timing. */
const SMOOTHING = 0.3;
/** Below this, a chat template's own tokens would skew the ratio. */
const MIN_TOKENS_TO_CALIBRATE = 2000;
const MAX_RATIO = 2;
const MARGIN_BELOW_REFUSAL = 0.9;

/** What the router has seen of one provider. */
export class ProviderStats {
  /** The time to the first token. */
  latencyMs: number | undefined;
  /** Kept by the image, since a server that refuses a large or damaged one may take the next. */
  readonly refusedImages = new WeakSet<Image>();
  private failedAt = -Infinity;
  /** The server's token count divided by our estimate. */
  private ratio = 1;
  private refusedAbove = Infinity;

  constructor(private readonly provider: ModelProvider) {}

  get isCoolingDown(): boolean {
    return performance.now() - this.failedAt < COOLDOWN_MS;
  }

  /** How many tokens fit in the model's window, by our estimate. Infinite until something is known. */
  get tokenLimit(): number {
    return Math.floor(Math.min((this.provider.contextWindow ?? Infinity) / this.ratio, this.refusedAbove));
  }

  answered(latencyMs: number, estimated: number, counted: number | undefined): void {
    this.endCooldown();
    this.latencyMs = SMOOTHING * latencyMs + (1 - SMOOTHING) * (this.latencyMs ?? latencyMs);
    if (counted && estimated >= MIN_TOKENS_TO_CALIBRATE)
      this.ratio = Math.min(Math.max(counted / estimated, 1), MAX_RATIO);
  }

  failed(): void {
    this.failedAt = performance.now();
  }

  endCooldown(): void {
    this.failedAt = -Infinity;
  }

  forgetRefusal(): void {
    this.refusedAbove = Infinity;
  }

  overflowed(estimated: number, contextWindow = Infinity): void {
    this.refusedAbove = Math.min(estimated * MARGIN_BELOW_REFUSAL, contextWindow / this.ratio);
  }
}
