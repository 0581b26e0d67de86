// What the page shows of the agents beside the main one.

export interface AgentLine {
  id: string;
  role: string;
  task: string;
  model?: string | undefined;
  /** That of a replay in an A/B test. */
  side?: 'with' | 'without' | undefined;
  ordinal?: { place: number; count: number } | undefined;
  state: 'working' | 'idle' | 'done' | 'paused' | 'failed' | 'stopped' | 'timed-out';
  /** Its latest call or check. */
  latest: string;
  /** Its answer, or why it has none. */
  detail: string;
  /** Goes up with each of its steps. The page looks those up only while they are in sight. */
  revision: number;
}

export type AttemptResult = 'passes' | 'improves' | 'unchecked' | 'as-before' | 'not-run' | 'warnings' | 'fails';

export interface AttemptRow {
  id: string;
  model: string;
  outcome: Exclude<AgentLine['state'], 'working' | 'idle'>;
  detail: string;
  /** Absent for one that got no verdict. */
  result?: AttemptResult | undefined;
  canWin: boolean;
  check?: 'passed' | 'old-failures' | 'failed' | 'unchecked' | 'not-run' | undefined;
  tests?: { run: number; failing: number } | undefined;
  files: number;
  added: number;
  removed: number;
  ms: number;
  costUsd?: number | undefined;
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
  goals: { text: string; command?: string | undefined; isOffline?: boolean | undefined }[];
}

export interface Watch {
  /** Its task is the command. */
  agent: AgentLine;
  /** Absent until the check has run once. */
  isPassing?: boolean | undefined;
  /** The line in which the command says why it cannot start. */
  cannotStart?: string | undefined;
  /** What became of the latest try at a fix, until the check turns. */
  lastFix?: 'taken' | 'dismissed' | 'not-found' | undefined;
  offer?: { answer: string; files: string[] } | undefined;
}
