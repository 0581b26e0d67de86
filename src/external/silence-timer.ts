import { setTimeout as sleep } from 'node:timers/promises';
import * as l10n from '@vscode/l10n';
import { unlessAborted } from '../base/abort.js';
import { AgentError } from './agent-error.js';
import type { AgentConnection } from './connection.js';

export const TICK_MS = 250;
/** A program that is no agent prints its usage or a prompt, and then waits. A wrapper's banner is soon followed by the agent. */
const AFTER_STRAY_LINE_MS = 10_000;
/** A command may be silent for this many times as long as the agent. */
const CALL_FACTOR = 6;

/** Tells when an agent has said nothing for too long. It counts ticks, so that a computer's sleep does not count. */
export class SilenceTimer {
  silentMs = 0;
  private sinceStrayLineMs = 0;

  constructor(
    private readonly connection: AgentConnection,
    private readonly limitMs: number,
  ) {}

  reset(): void {
    this.silentMs = 0;
  }

  /** Call this every `TICK_MS`. Throws once the limit has passed. */
  tick({ isCalling = false } = {}): void {
    const { connection } = this;
    const strayLine = connection.describeStrayLine();
    const limitMs = this.limitMs * (isCalling ? CALL_FACTOR : 1);
    this.silentMs += TICK_MS;
    this.sinceStrayLineMs = strayLine && !connection.isNoisy && !isCalling ? this.sinceStrayLineMs + TICK_MS : 0;
    if (this.silentMs < limitMs && this.sinceStrayLineMs < AFTER_STRAY_LINE_MS) return;
    const silence = l10n.t('{0} has not answered for {1} s.', connection.launch.name, Math.round(limitMs / 1000));
    throw new AgentError('agent-failed', strayLine ?? silence);
  }

  /** For the agent's answers outside a turn. */
  async waitFor<T>(answer: Promise<T>, signal: AbortSignal): Promise<T> {
    const done = new AbortController();
    const watch = async (): Promise<never> => {
      for (;;) await sleep(TICK_MS, undefined, done).then(() => this.tick());
    };
    return unlessAborted(Promise.race([answer, watch()]), signal).finally(() => done.abort());
  }
}
