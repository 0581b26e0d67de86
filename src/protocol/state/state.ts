// The state of a session, as a pure function of its events. Every host shows this state, and keeps no copy of its own.
import { isRewindPoint, type SessionEvent } from '../events/events.js';
import type { AgentOffer } from '../events/external.js';
import type { PreviewState } from '../preview.js';
import { NOTHING_SPENT, plus, type Spending } from '../spending.js';
import { afterRewind, EMPTY_TRANSCRIPT, reduceTranscript, type Transcript } from '../transcript/transcript.js';
import { NO_GOAL, reduceGoal, type GoalState } from './goal.js';
import { NO_PENDING_WORK, reducePendingWork, type PendingWork } from './pending-work.js';
import { EMPTY_QUEUE, reduceQueue, type Queue } from './queue.js';
import { NO_RESULT, reduceResult, type ResultState } from './result.js';
import { reduceRun, type RunState } from './run.js';
import { NO_SUBAGENTS, reduceSubagents, type SubagentViews } from './subagents.js';
import { NO_TASK, reduceTask, type TaskState } from './task.js';

/** The part of the state that a rewind takes back. */
interface Conversation {
  readonly transcript: Transcript;
  readonly task: TaskState;
  readonly goal: GoalState;
  readonly result: ResultState;
}

export interface SessionState extends Conversation {
  /** The number of the latest event in the log. */
  readonly lastSeq: number;
  readonly run: RunState;
  readonly queue: Queue;
  readonly question: Extract<SessionEvent, { type: 'question' }> | undefined;
  /** Present from the command 'open-preview' until 'close-preview'. */
  readonly preview: PreviewState | undefined;
  /** What the latest external agent offers. */
  readonly agentOffer: AgentOffer | undefined;
  readonly spending: Spending;
  readonly pendingWork: PendingWork;
  readonly subagents: SubagentViews;
  /** The conversation as it was just before each message and each rewind, by that event's number. */
  readonly rewindPoints: ReadonlyMap<number, { before: Conversation; isRewind: boolean }>;
}

export const INITIAL_STATE: SessionState = {
  transcript: EMPTY_TRANSCRIPT,
  task: NO_TASK,
  goal: NO_GOAL,
  result: NO_RESULT,
  lastSeq: 0,
  run: { kind: 'idle' },
  queue: EMPTY_QUEUE,
  question: undefined,
  preview: undefined,
  agentOffer: undefined,
  spending: NOTHING_SPENT,
  pendingWork: NO_PENDING_WORK,
  subagents: NO_SUBAGENTS,
  rewindPoints: new Map(),
};

export function reduce(state: SessionState, event: SessionEvent): SessionState {
  const { transcript, task, goal, result } = event.type === 'rewind' ? rewound(state, event) : state;
  return {
    transcript: reduceTranscript(transcript, event),
    task: reduceTask(task, event),
    goal: reduceGoal(goal, event),
    result: reduceResult(result, event),
    lastSeq: 'seq' in event ? event.seq : state.lastSeq,
    run: reduceRun(state.run, event),
    queue: reduceQueue(state.queue, event),
    question: event.type === 'question' ? event : event.type === 'question-closed' ? undefined : state.question,
    preview: event.type === 'preview' ? event.preview : state.preview,
    agentOffer: event.type === 'agent-offer' ? event : state.agentOffer,
    spending: event.type === 'charge' ? plus(state.spending, event) : state.spending,
    pendingWork: reducePendingWork(state.pendingWork, event),
    subagents: reduceSubagents(state.subagents, event),
    rewindPoints: withRewindPoint(state, event),
  };
}

export function stateAfter(events: readonly SessionEvent[]): SessionState {
  return events.reduce(reduce, INITIAL_STATE);
}

export function isRunning({ run }: SessionState): boolean {
  return run.kind !== 'idle';
}

function rewound(state: SessionState, { seq, to }: { seq: number; to: number }): Conversation {
  const { before = state, isRewind = false } = state.rewindPoints.get(to) ?? {};
  return { ...before, transcript: afterRewind(before.transcript, state.transcript, { seq, isUndo: isRewind }) };
}

function withRewindPoint(state: SessionState, event: SessionEvent): SessionState['rewindPoints'] {
  if (!('seq' in event) || !isRewindPoint(event)) return state.rewindPoints;
  const { transcript, task, goal, result } = state;
  const point = { before: { transcript, task, goal, result }, isRewind: event.type === 'rewind' };
  return new Map(state.rewindPoints).set(event.seq, point);
}
