import type { Charge, Events, Warning } from '../protocol/events/events.js';
import { spend, type Run } from '../protocol/run.js';

/** Below this size, an estimate is too rough to show that a server cut the prompt. */
const MIN_TOKENS = 2000;
/** Tokenizers differ, but not by this much. */
const MIN_SHARE_READ = 0.6;
const MIN_SHARE_OF_GROWTH_READ = 0.25;

/** Logs each request's tokens and cost. Warns once for each model of an unknown price or a cut prompt. */
export class Meter {
  private readonly warned = new Set<string>();
  /** The request from which the conversation's growth is measured. */
  private baseline: { model: string; sent: number; read: number } | undefined;

  constructor(
    private readonly hasCostLimit: () => boolean,
    private readonly events: Events,
  ) {}

  /** `sent` is the estimate of the request's tokens, where that is good enough to compare. */
  count(run: Run, charge: Charge, sent: number | undefined): void {
    const { model, usage, costUsd, role, isEstimate } = charge;
    spend(run, charge);
    this.events.record({ type: 'charge', ...charge });
    if (costUsd === undefined && this.hasCostLimit()) this.warn({ kind: 'no-price', model });
    if (role === 'main' && !isEstimate && sent !== undefined && this.wasCut(model, sent, usage.input))
      this.warn({ kind: 'prompt-cut', model, sent, read: usage.input });
  }

  warn(warning: Warning & { model: string }): void {
    const key = `${warning.kind} ${warning.model}`;
    if (!this.warned.has(key)) this.events.record({ type: 'warning', warning });
    this.warned.add(key);
  }

  /** A server that drops old messages reads far less than was sent, or stays level while the conversation grows. */
  private wasCut(model: string, sent: number, read: number): boolean {
    const baseline = this.baseline?.model === model && this.baseline.sent <= sent ? this.baseline : undefined;
    const growth = baseline ? sent - baseline.sent : 0;
    if (!baseline || growth >= MIN_TOKENS) this.baseline = { model, sent, read };
    if (baseline && growth >= MIN_TOKENS && read - baseline.read < growth * MIN_SHARE_OF_GROWTH_READ) return true;
    return sent >= MIN_TOKENS && read < sent * MIN_SHARE_READ;
  }
}
