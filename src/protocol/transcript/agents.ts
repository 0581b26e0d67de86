// How sub-agents and their work appear in a transcript.
import type { AgentEnd, Attempt, Ordinal, ProposedGoal } from '../events/agents.js';
import type { AttemptResult } from '../events/attempts.js';
import type { Evidence } from '../events/verdicts.js';

export interface AgentLine {
  id: string;
  role: string;
  task: string;
  model?: string | undefined;
  /** That of a replay in an A/B test. */
  side?: 'with' | 'without' | undefined;
  ordinal?: Ordinal | undefined;
  state: 'working' | 'idle' | AgentEnd['outcome'];
  /** Its latest call or check. */
  latest: string;
  /** Its answer, or why it has none. */
  detail: string;
  /** The number of its latest logged step, and how many live ones have followed. The page looks the steps up anew when either changes. */
  lastSeq: number;
  liveSteps: number;
}

export interface AttemptRow extends Pick<Attempt, 'id' | 'model' | 'outcome' | 'detail' | 'tests' | 'ms' | 'costUsd'> {
  /** Absent for one that got no verdict. */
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
  /** The blind review's. */
  remark?: string | undefined;
  suggestion?: { text: string; status: 'open' | 'applied' | 'dismissed' } | undefined;
}

export interface ProposalsItem {
  kind: 'proposals';
  seq: number;
  goals: ProposedGoal[];
}
