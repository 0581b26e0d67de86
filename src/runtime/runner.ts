import * as l10n from '@vscode/l10n';
import { messageOf, Refusal } from '../base/errors.js';
import { ConfigError } from '../guard/config-file.js';
import type { AgentLog } from '../loop/agent-log.js';
import type { Inbox } from '../loop/inbox.js';
import { ModelError } from '../model/provider.js';
import type { Cause, Mode, QueuedMessage, RunStatus } from '../protocol/events/events.js';
import { newRun, type Run, type RunOutcome } from '../protocol/run.js';
import type { Spending } from '../protocol/spending.js';
import { isRunning } from '../protocol/state/state.js';
import type { Feature } from './feature.js';

export interface RunResult {
  status: RunStatus;
  reason?: string;
  cause?: Cause;
  answer: string;
  iterations: number;
  toolCalls: number;
  /** Side requests included. */
  spending: Spending;
  /** Steers and follow-ups that the run ended without. */
  unsent: QueuedMessage[];
}

export interface Finished<T extends RunOutcome> {
  outcome: T | Exclude<RunOutcome, { status: 'done' }>;
  run: Run;
  unsent: QueuedMessage[];
}

interface Dependencies {
  log: AgentLog;
  inbox: Inbox;
  features: Feature[];
  /** Ends the current run and any later one. */
  signal: AbortSignal | undefined;
  /** Throws if the session has lost its folder, or cannot store its events. No run starts then, or ends as done. */
  requireSound: () => void;
}

/** Gives each run its start, its signal and its end, one run at a time. */
export class Runner {
  /** Resolves when the latest run is over, however it ends. */
  over = Promise.resolve();
  /** Lasts a little longer than the run does in the state, since `persist` is awaited after the run's end is logged. */
  private active: { run: Run; abort: AbortController; hasOutcome: boolean; late: QueuedMessage[] } | undefined;
  private disposal: { hasInterrupted: boolean } | undefined;

  constructor(private readonly deps: Dependencies) {}

  /** Whether the run is on its way out, so that it would hand back any further message. */
  get isEnding(): boolean {
    return this.active !== undefined && (this.active.hasOutcome || this.active.run.signal.aborted);
  }

  /** The state is running when this returns. What `body` throws becomes the run's outcome. */
  async start<T extends RunOutcome>(
    body: (run: Run) => Promise<T>,
    { mode, within }: { mode?: Mode | undefined; within?: Run | undefined } = {},
  ): Promise<Finished<T>> {
    const { log, inbox, features, signal, requireSound } = this.deps;
    this.requireIdle();
    requireSound();
    const abort = new AbortController();
    const run = newRun(signal ? AbortSignal.any([abort.signal, signal]) : abort.signal, within);
    const late: QueuedMessage[] = [];
    const active = { run, abort, hasOutcome: false, late };
    let release = (): void => undefined;
    this.over = new Promise((resolve) => (release = resolve));
    this.active = active;
    try {
      log.record({ type: 'run-start', mode });
      for (const feature of features) await feature.onRunStart?.(run);
      const outcome = await body(run)
        .finally(requireSound)
        .catch((error: unknown) => outcomeOfError(error, run));
      active.hasOutcome = true;
      for (const feature of features) await feature.onRunEnd?.(outcome, run);

      const unsent = await inbox.handBack();
      const { cause, reason } = 'cause' in outcome ? outcome : {};
      const isInterrupted = this.disposal?.hasInterrupted || undefined;
      log.record({ type: 'run-end', status: outcome.status, cause, reason, isInterrupted });
      await log.flush();
      // A steer that came during that wait must not be left for a run that may never come.
      unsent.push(...(await inbox.handBack()), ...late);
      return { outcome, run, unsent };
    } catch (error) {
      if (isRunning(log.state)) endBrokenRun(error, this.deps);
      throw error;
    } finally {
      this.active = undefined;
      release();
    }
  }

  /** A run for a caller who wants a value or an error. However `after` ends the run, the value stands. */
  async compute<T>(
    work: (run: Run) => Promise<T>,
    after: (run: Run) => RunOutcome | Promise<RunOutcome> = () => ({ status: 'done' }),
  ): Promise<T> {
    let made: { value: T } | undefined;
    let failure: unknown;
    const { outcome } = await this.start(async (run) => {
      try {
        made = { value: await work(run) };
      } catch (error) {
        throw (failure = error);
      }
      return after(run);
    });
    if (made) return made.value;
    throw outcome.status === 'aborted' ? new Refusal(l10n.t('The check was stopped.')) : failure;
  }

  requireIdle(): void {
    if (this.disposal) throw new Refusal('This session was disposed.');
    if (this.active) throw new Refusal('This session is running. Steer it, queue a follow-up, or abort it first.');
  }

  /** Resolves when the run is over. A message that waits to start the next run is handed back. */
  stop(): Promise<void> {
    this.active?.abort.abort();
    const late = this.deps.inbox.handBackLate();
    this.active?.late.push(...late);
    return this.over;
  }

  /** Ends the current run and allows no other. */
  dispose(): Promise<void> {
    this.disposal = { hasInterrupted: this.active?.run.signal.aborted === false };
    return this.stop();
  }
}

export function resultOf({ outcome, run, unsent }: Finished<RunOutcome>): RunResult {
  const { answer, turns: iterations, toolCalls, spending } = run;
  return { ...outcome, answer, iterations, toolCalls, spending, unsent };
}

/** The state must become idle even if the log takes no more events. */
function endBrokenRun(error: unknown, { log, inbox }: Dependencies): void {
  try {
    inbox.handBackCollected({ isUnreported: true });
    log.record({ type: 'run-end', status: 'failed', cause: 'internal', reason: messageOf(error) });
  } catch {
    log.show({ type: 'run-lost' });
  }
}

function outcomeOfError(error: unknown, run: Run): Exclude<RunOutcome, { status: 'done' }> {
  if (run.signal.aborted) return { status: 'aborted' };
  if (error instanceof ConfigError) return { status: 'failed', cause: 'policy', reason: error.message };
  const cause = error instanceof ModelError ? error.fault : error instanceof Refusal ? 'refused' : 'internal';
  return { status: 'failed', cause, reason: messageOf(error) };
}
