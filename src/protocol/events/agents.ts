// What is logged of the agents that work beside the main one.
import type { StoredChange } from './changes.js';
import type { Evidence, Level } from './verdicts.js';

export type AgentState = 'spawned' | 'initialising' | 'running' | 'idle' | 'waking' | 'completed' | 'shut-down';

export interface AgentEnd {
  outcome: 'done' | 'paused' | 'failed' | 'stopped' | 'timed-out';
  /** The agent's answer, or why it has none. */
  detail: string;
}

/** What an agent has made in a draft of its own. It stays in the log, so that it can be taken later. */
export interface AgentWork {
  changes: StoredChange[];
  evidence?: Evidence | undefined;
}

/** The check that a sub-agent's work must pass, in its own draft and again when the work is taken. */
export interface AgreedCheck {
  command: string;
  timeoutMs: number;
  allowsOldFailures: boolean;
  isOffline?: boolean | undefined;
}

export interface Attempt extends AgentEnd, AgentWork {
  /** The id of the attempt's agent. */
  id: string;
  model: string;
  /** Absent if the attempt failed or was cut off, and so has no rank. */
  level?: Level | undefined;
  tests?: { run: number; failing: number } | undefined;
  /** How many more tests pass with the attempt's changes than without them. */
  testsGained?: number | undefined;
  addedLines: number;
  removedLines: number;
  ms: number;
  /** Absent where a price is unknown. */
  costUsd?: number | undefined;
}

export interface Comparison {
  id: string;
  task: string;
  check?: AgreedCheck | undefined;
  /** The best first. */
  attempts: Attempt[];
  /** An attempt's id. Absent if none can win, or if the comparison was stopped. */
  winner?: string | undefined;
  /** Present after a blind review. The suggestion says how to improve the best attempt. */
  review?: { remark: string; suggestion?: string | undefined } | undefined;
}

export interface ProposedGoal {
  text: string;
  /** Without a command, the goal runs as an ordinary task. */
  command?: string | undefined;
  /** The model chose the command, so the command gets no network. */
  isOffline?: boolean | undefined;
}

/** An agent's place, from 1: among the replays of an A/B test, or among the agents of its role that one call started. */
export interface Ordinal {
  place: number;
  count: number;
}

export interface AgentInfo {
  id: string;
  role: string;
  task: string;
  model?: string | undefined;
  /** Only a replay in an A/B test has a side. */
  side?: 'with' | 'without' | undefined;
  ordinal?: Ordinal | undefined;
}

export type AgentEvent =
  | ({ type: 'agent' } & AgentInfo)
  | ({ type: 'agent-state'; id: string; state: AgentState; isUsersStop?: true } & Partial<AgentEnd>)
  /** The user's words to one agent. A reviewer, or a monitor at rest, has no log of its own that would hold them. */
  | { type: 'agent-steered'; id: string; message: string }
  | ({ type: 'comparison' } & Comparison)
  /** An attempt's changes are staged. They replace the changes of the attempt that was taken before. */
  | { type: 'taken'; comparison: string; id: string; model: string; isUsersChoice?: true | undefined }
  | { type: 'suggestion'; comparison: string; answer: 'applied' | 'dismissed' }
  /** What a planner is given to work from. */
  | { type: 'findings'; text: string }
  | { type: 'proposals'; goals: ProposedGoal[] }
  /** A watched check ran for the first time, or its result changed. `cannotStart` says why it did not start. */
  | { type: 'watched'; id: string; isPassing: boolean; cannotStart?: string | undefined }
  /** A monitor's fix, which replaces that monitor's previous fix. */
  | ({ type: 'offer'; id: string; check: AgreedCheck; answer: string } & AgentWork)
  | { type: 'offer-closed'; id: string; answer: 'taken' | 'dismissed' | 'outdated' };
