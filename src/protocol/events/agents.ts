// What is logged of the agents that work beside the main one.
import type { StoredChange } from './changes.js';
import type { Evidence, Level } from './verdicts.js';

export type AgentState = 'spawned' | 'initialising' | 'running' | 'idle' | 'waking' | 'completed' | 'shut-down';

export interface AgentEnd {
  outcome: 'done' | 'paused' | 'failed' | 'stopped' | 'timed-out';
  /** Its answer, or why it has none. */
  detail: string;
}

/** What an agent has made in a draft of its own. It stays in the log, so that it can be taken later. */
export interface AgentWork {
  changes: StoredChange[];
  evidence?: Evidence | undefined;
}

/** What another agent's work is held to, in its own draft and again when it is taken. */
export interface AgreedCheck {
  command: string;
  timeoutMs: number;
  allowsOldFailures: boolean;
  isOffline?: boolean | undefined;
}

export interface Attempt extends AgentEnd, AgentWork {
  /** That of its agent. */
  id: string;
  model: string;
  /** Absent for one that failed or was cut off, and so has no rank. */
  level?: Level | undefined;
  tests?: { run: number; failing: number } | undefined;
  /** How many more tests pass with it than without it. */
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
  /** Present if a blind review has had a say. Its suggestion is what would make the best attempt better. */
  review?: { remark: string; suggestion?: string | undefined } | undefined;
}

export interface ProposedGoal {
  text: string;
  /** Without one, it is an ordinary task. */
  command?: string | undefined;
  /** The command is of the model's naming, and so has no network. */
  isOffline?: boolean | undefined;
}

/** The place of a replay among those of its A/B test, from 1. */
export interface Ordinal {
  place: number;
  count: number;
}

export type AgentEvent =
  | {
      type: 'agent';
      id: string;
      role: string;
      task: string;
      model?: string | undefined;
      side?: 'with' | 'without' | undefined;
      ordinal?: Ordinal | undefined;
    }
  | ({ type: 'agent-state'; id: string; state: AgentState; isUsersStop?: true } & Partial<AgentEnd>)
  | ({ type: 'comparison' } & Comparison)
  /** An attempt's changes are staged, in the place of those of the one taken before. */
  | { type: 'taken'; comparison: string; id: string; model: string; isUsersChoice?: true | undefined }
  | { type: 'suggestion'; comparison: string; answer: 'applied' | 'dismissed' }
  /** What a planner is given to work from. */
  | { type: 'findings'; text: string }
  | { type: 'proposals'; goals: ProposedGoal[] }
  /** A watched check has been run for the first time, or has turned. `cannotStart` is the line that says why. */
  | { type: 'watched'; id: string; isPassing: boolean; cannotStart?: string | undefined }
  /** A monitor's fix. It takes the place of its last one. */
  | ({ type: 'offer'; id: string; check: AgreedCheck; answer: string } & AgentWork)
  | { type: 'offer-closed'; id: string; answer: 'taken' | 'dismissed' | 'outdated' };
