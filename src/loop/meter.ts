import type { ModelRouter } from '../model/router.js';
import type { Charge, Events, Warning } from '../store/events.js';
import type { Run } from './run.js';
import { plus } from './spending.js';

/** Below this, an estimate is too rough to accuse a server. */
const MIN_TOKENS = 2000;
/** Tokenizers differ, but not by this much. */
const MIN_SHARE_READ = 0.6;
const MIN_SHARE_OF_GROWTH_READ = 0.25;

/** Logs what each request takes, and warns of what the figures show, once for each model. */
export class Meter {
  private readonly warned = new Set<string>();
  /** The request from which the conversation's growth is measured. */
  private mark: { model: string; sent: number; read: number } | undefined;

  constructor(
    private readonly router: ModelRouter,
    private readonly events: Events,
  ) {}

  /** `sent` is the estimate of the request's tokens. */
  count(run: Run, charge: Charge, sent: number): void {
    const { model, usage, costUsd, role, isEstimate } = charge;
    run.spending = plus(run.spending, charge);
    this.events.record({ type: 'charge', ...charge });
    if (costUsd === undefined && this.router.budgetUsd > 0) this.warn({ kind: 'no-price', model });
    if (role === 'main' && !isEstimate && this.wasCut(model, sent, usage.input))
      this.warn({ kind: 'prompt-cut', model, sent, read: usage.input });
  }

  /** A server that drops old messages reads far less than was sent, or stays level while the conversation grows. */
  private wasCut(model: string, sent: number, read: number): boolean {
    const mark = this.mark?.model === model && this.mark.sent <= sent ? this.mark : undefined;
    const growth = mark ? sent - mark.sent : 0;
    if (!mark || growth >= MIN_TOKENS) this.mark = { model, sent, read };
    if (mark && growth >= MIN_TOKENS && read - mark.read < growth * MIN_SHARE_OF_GROWTH_READ) return true;
    return sent >= MIN_TOKENS && read < sent * MIN_SHARE_READ;
  }

  private warn(warning: Warning): void {
    const key = `${warning.kind} ${warning.model}`;
    if (!this.warned.has(key)) this.events.record({ type: 'warning', warning });
    this.warned.add(key);
  }
}
