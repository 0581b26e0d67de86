import * as l10n from '@vscode/l10n';
import { ModelError } from './provider.js';

export interface StreamTimeouts {
  /** How long the model may take to begin. Default: `idleTimeoutMs` if that is given, else 600 s. */
  firstTokenTimeoutMs?: number | undefined;
  /** How long the model may be silent once it has begun. Default: 240 s. */
  idleTimeoutMs?: number | undefined;
}

/** A local model can take minutes over a long prompt, and some servers send a call only when it is whole. */
const FIRST_TOKEN_MS = 600_000;
const IDLE_MS = 240_000;
/** After the finish, usually only the usage is still to come, and some servers never close the stream. */
const AFTER_FINISH_MS = 2000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export type StreamPhase = 'waiting' | 'streaming' | 'finished';

/** Aborts its signal when a reply has been silent for too long. */
export class StreamTimeout {
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  private readonly limits: Record<StreamPhase, number>;
  private phase: StreamPhase = 'waiting';
  private timer: NodeJS.Timeout | undefined;

  constructor({ firstTokenTimeoutMs, idleTimeoutMs }: StreamTimeouts) {
    this.limits = {
      waiting: firstTokenTimeoutMs ?? idleTimeoutMs ?? FIRST_TOKEN_MS,
      streaming: idleTimeoutMs ?? IDLE_MS,
      finished: AFTER_FINISH_MS,
    };
    this.restart();
  }

  /** An event without a token does not extend the wait for the first token. */
  noteProgress(phase: StreamPhase): void {
    if (phase === 'waiting') return;
    this.phase = phase;
    this.restart();
  }

  end(): void {
    clearTimeout(this.timer);
  }

  toError(server: string): ModelError {
    const ms = this.limits[this.phase];
    const seconds = ms / 1000;
    return new ModelError(
      'server',
      this.phase === 'waiting'
        ? l10n.t('{0} sent nothing for {1} s.', server, seconds)
        : l10n.t('{0} sent nothing for {1} s in the middle of its reply.', server, seconds),
      { timeout: { kind: this.phase === 'waiting' ? 'no-start' : 'silence', ms } },
    );
  }

  private restart(): void {
    this.end();
    this.timer = setTimeout(() => this.controller.abort(), Math.min(this.limits[this.phase], LONGEST_TIMER_MS));
  }
}
