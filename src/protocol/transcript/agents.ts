// How sub-agents and their work appear in a transcript.
import type { AgentEnd, AgentInfo, Attempt, ProposedGoal } from '../events/agents.js';
import type { AttemptResult } from '../events/attempts.js';
import type { RequestFailure } from '../events/request-failure.js';
import type { Evidence } from '../events/verdicts.js';
import type { RunState } from '../state/run.js';

export interface AgentLine extends AgentInfo {
  state: 'working' | 'idle' | AgentEnd['outcome'];
  /** The task is not the user's message above the row, so nothing else in the chat shows it. */
  hasOwnTask?: boolean;
  /** The open question is this agent's. */
  isAsking?: boolean;
  /** The user's latest steer of this agent alone. */
  steer?: { text: string; isRead: boolean };
  /** Why its latest request failed, if that is known. */
  failure?: RequestFailure | undefined;
  /** The agent's latest call or check. */
  latest: string;
  /** What the agent's own run is doing. */
  activity: RunState;
  /** The agent's answer, or why it has none. */
  detail: string;
  /** The latest logged step, and the count of live steps since. The page reloads the steps when either changes. */
  lastSeq: number;
  liveSteps: number;
}

export interface AttemptRow extends Pick<Attempt, 'id' | 'model' | 'outcome' | 'detail' | 'tests' | 'ms' | 'costUsd'> {
  /** Absent if the attempt got no verdict. */
  result?: AttemptResult | undefined;
  canWin: boolean;
  check?: Evidence['outcome'] | undefined;
  files: number;
  added: number;
  removed: number;
}

export interface ComparisonItem {
  kind: 'comparison';
  id: string;
  command?: string | undefined;
  /** The best first. */
  attempts: AttemptRow[];
  /** These two are ids of attempts. */
  winner?: string | undefined;
  taken?: string | undefined;
  /** The user has rejected hunks since. */
  isTakenInPart?: boolean;
  /** The comment of the blind review. */
  remark?: string | undefined;
  suggestion?: { text: string; status: 'open' | 'applied' | 'dismissed' } | undefined;
}

export interface ProposalsItem {
  kind: 'proposals';
  seq: number;
  goals: ProposedGoal[];
}
