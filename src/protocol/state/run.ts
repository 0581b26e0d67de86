import type { SessionEvent } from '../events/events.js';

/** Whether the session is running, and what the run is doing. Times are in milliseconds since 1970. */
export type RunState =
  /** While it is 'working', the last item of the transcript shows what is going on. */
  | { kind: 'idle' | 'working' }
  /** It is 'waiting' for the model to begin its reply. */
  | { kind: 'waiting' | 'summarising' | 'consulting' | 'awaiting-baseline' | 'awaiting-errors'; since: number }
  /** The latest piece of the reply came at about `heardAt`. A tool call, which is not shown, has streamed since `callSince`. */
  | { kind: 'replying'; heardAt: number; callSince?: number | undefined }
  /** The model is asked again at `until`. */
  | { kind: 'retrying'; until: number }
  /** The check is run on selections of hunks. */
  | { kind: 'narrowing'; run: number; maxRuns: number }
  /** `total` is unknown while the workspace is being read. */
  | { kind: 'copying'; done: number; total: number | undefined };

const WORKING: RunState = { kind: 'working' };

export function reduceRun(run: RunState, event: SessionEvent): RunState {
  if (run.kind === 'idle') return event.type === 'run-start' ? WORKING : run;
  switch (event.type) {
    case 'run-end':
    case 'run-lost':
      return { kind: 'idle' };
    case 'request':
      return { kind: 'waiting', since: Date.parse(event.at) };
    case 'replying': {
      const { part, heardAt } = event;
      const earlier = run.kind === 'replying' ? run.callSince : undefined;
      return { kind: 'replying', heardAt, callSince: part === 'call' ? (earlier ?? heardAt) : undefined };
    }
    case 'retry':
      return { kind: 'retrying', until: Date.parse(event.at) + event.delayMs };
    case 'summarising':
    case 'consulting':
    case 'awaiting-baseline':
    case 'awaiting-errors':
      return { kind: event.type, since: event.since };
    case 'narrowing':
      return { kind: 'narrowing', run: event.run, maxRuns: event.maxRuns };
    case 'check-start':
      return event.isBackground || event.scope === 'subset' ? run : WORKING;
    case 'copying':
      return event.done < (event.total ?? Infinity)
        ? { kind: 'copying', done: event.done, total: event.total }
        : WORKING;
    case 'reply':
    case 'comparison':
    case 'first-result':
      return WORKING;
    default:
      return run;
  }
}
