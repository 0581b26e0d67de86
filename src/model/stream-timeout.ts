import * as l10n from '@vscode/l10n';
import { ModelError } from './provider.js';

export interface StreamTimeouts {
  /** How long the model may take to begin. Default: `idleTimeoutMs` if that is given, else 600 s. */
  firstTokenTimeoutMs?: number | undefined;
  /** How long it may be silent once it has begun. Default: 240 s. */
  idleTimeoutMs?: number | undefined;
}

/** A local model can take minutes over a long prompt, and some servers send a call only when it is whole. */
const FIRST_TOKEN_MS = 600_000;
const IDLE_MS = 240_000;
/** As a rule only the usage is still to come, and some servers never close the stream. */
const AFTER_FINISH_MS = 2000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export type Stage = 'waiting' | 'streaming' | 'finished';

/** Aborts its signal when a reply has been silent for too long. */
export class StreamTimeout {
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  private readonly limits: Record<Stage, number>;
  private stage: Stage = 'waiting';
  private timer: NodeJS.Timeout | undefined;

  constructor({ firstTokenTimeoutMs, idleTimeoutMs }: StreamTimeouts) {
    this.limits = {
      waiting: firstTokenTimeoutMs ?? idleTimeoutMs ?? FIRST_TOKEN_MS,
      streaming: idleTimeoutMs ?? IDLE_MS,
      finished: AFTER_FINISH_MS,
    };
    this.restart();
  }

  /** A greeting that holds no token does not extend the wait for the first. */
  heard(stage: Stage): void {
    if (stage === 'waiting') return;
    this.stage = stage;
    this.restart();
  }

  end(): void {
    clearTimeout(this.timer);
  }

  toError(server: string): ModelError {
    const seconds = this.limits[this.stage] / 1000;
    return new ModelError(
      'server',
      this.stage === 'waiting'
        ? l10n.t('{0} sent nothing for {1} s.', server, seconds)
        : l10n.t('{0} sent nothing for {1} s in the middle of its reply.', server, seconds),
    );
  }

  private restart(): void {
    this.end();
    this.timer = setTimeout(() => this.controller.abort(), Math.min(this.limits[this.stage], LONGEST_TIMER_MS));
  }
}
