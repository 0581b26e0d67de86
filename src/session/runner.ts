import { messageOf, Refusal } from '../base/errors.js';
import { ConfigError } from '../guard/config-file.js';
import type { Inbox } from '../loop/inbox.js';
import { newRun, type RunOutcome, type Run } from '../loop/run.js';
import { ModelError } from '../model/provider.js';
import type { Mode, QueuedMessage } from '../protocol/events/events.js';
import type { Recorder } from './recorder.js';

export interface Finished<T extends RunOutcome> {
  ending: T | Exclude<RunOutcome, { status: 'done' }>;
  run: Run;
  unsent: QueuedMessage[];
}

/** What the guard does around every run. Neither throws. */
export interface RunHooks {
  begin(run: Run): Promise<void>;
  end(ending: RunOutcome, run: Run): Promise<void>;
}

type State =
  | { kind: 'idle' }
  | { kind: 'running'; run: Run; abort: AbortController; over: Promise<unknown> }
  | { kind: 'disposed'; hasInterrupted: boolean };

/** Gives each run its start, its signal and its end, one run at a time. */
export class Runner {
  private state: State = { kind: 'idle' };

  constructor(
    private readonly recorder: Recorder,
    private readonly inbox: Inbox,
    private readonly runHooks: RunHooks,
    private readonly hostSignal: AbortSignal | undefined,
    /** Throws if the session has lost its folder, or cannot store its events. No run starts then, or ends as done. */
    private readonly requireSound: () => void = () => undefined,
  ) {}

  /** What `body` throws becomes the run's ending. `onEnding` hears of it before the run's end is logged. */
  async start<T extends RunOutcome>(
    body: (run: Run) => Promise<T>,
    options: {
      mode?: Mode | undefined;
      within?: Run | undefined;
      onEnding?: (ending: Finished<T>['ending']) => void;
    } = {},
  ): Promise<Finished<T>> {
    this.requireIdle();
    this.requireSound();
    const abort = new AbortController();
    const run = newRun(
      this.hostSignal ? AbortSignal.any([abort.signal, this.hostSignal]) : abort.signal,
      options.within,
    );
    const finished = Promise.resolve().then(async () => {
      this.recorder.record({ type: 'run-start', mode: options.mode });
      await this.runHooks.begin(run);
      const ending = await body(run)
        .finally(this.requireSound)
        .catch((error: unknown) => endingFor(error, run));
      options.onEnding?.(ending);
      await this.runHooks.end(ending, run);
      const unsent = await this.inbox.handBack();
      const { cause, reason } = 'cause' in ending ? ending : {};
      const isInterrupted = (this.state.kind === 'disposed' && this.state.hasInterrupted) || undefined;
      this.recorder.record({ type: 'run-end', status: ending.status, cause, reason, isInterrupted });
      await this.recorder.flush();
      // Else what was said during that wait would be left for a run that may never come.
      unsent.push(...(await this.inbox.handBack()));
      return { ending, run, unsent };
    });
    const running: State = { kind: 'running', run, abort, over: finished.catch(() => undefined) };
    this.state = running;
    try {
      return await finished;
    } finally {
      if (this.state === running) this.state = { kind: 'idle' };
    }
  }

  /** For a tool, which is only ever called in a run. */
  get current(): Run {
    if (this.state.kind !== 'running') throw new Refusal('This session is not running.');
    return this.state.run;
  }

  requireIdle(): void {
    if (this.state.kind === 'disposed') throw new Refusal('This session was disposed.');
    if (this.state.kind === 'running')
      throw new Refusal('This session is running. Steer it, queue a follow-up, or abort it first.');
  }

  abort(): void {
    if (this.state.kind === 'running') this.state.abort.abort();
  }

  /** Ends the current run and allows no other. */
  async dispose(): Promise<void> {
    const { state } = this;
    const hasInterrupted = state.kind === 'running' && !state.run.signal.aborted;
    this.abort();
    this.state = { kind: 'disposed', hasInterrupted };
    if (state.kind === 'running') await state.over;
  }
}

function endingFor(error: unknown, run: Run): Exclude<RunOutcome, { status: 'done' }> {
  if (run.signal.aborted) return { status: 'aborted' };
  if (error instanceof ConfigError) return { status: 'failed', cause: 'policy', reason: error.message };
  const cause = error instanceof ModelError ? error.fault : error instanceof Refusal ? 'refused' : 'internal';
  return { status: 'failed', cause, reason: messageOf(error) };
}
