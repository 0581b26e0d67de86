// An agent with tools is a session within the session: the same loop and pipeline, around a conversation of its own.

import type { FileChange } from '../draft/changes/file-change.js';
import type { Overlay } from '../draft/changes/snapshot.js';
import type { DraftCommands } from '../draft/commands/draft-commands.js';
import { beginTask, finishTask, type TaskParts } from '../goal/task.js';
import type { RunOutcome, Run } from '../loop/run.js';
import type { ModelRouter } from '../model/router.js';
import type { AgentEnd, Ordinal } from '../protocol/events/agents.js';
import type { Attached } from '../protocol/events/attachments.js';
import type { Variant } from '../protocol/events/learning.js';
import type { Evidence } from '../protocol/events/verdicts.js';
import { NOTHING_SPENT, type Spending } from '../protocol/spending.js';
import type { ApprovalParts } from '../tools/approvals.js';
import type { Tool } from '../tools/tool.js';
import type { Agent } from './agent.js';
import type { AgentRole, Roles } from './roles.js';
import type { SubagentPool } from './subagent-pool.js';

export interface SubagentOptions {
  role: AgentRole;
  router: ModelRouter;
  /** With this it has a draft of its own, over the saved files and these. Without, it works in the main draft. */
  ground?: Overlay;
  /** Nobody is asked on its behalf, so it does only what needs no approval. */
  isUnattended?: boolean;
  /** It is told what the user has in their editor. */
  seesEditor?: boolean;
  waiting?: ApprovalParts['waiting'];
  maxTurns?: number;
  extraTools?: Tool[];
  /** For a side of an A/B test. */
  variant?: Variant & { isPresent: boolean };
}

export interface Subagent extends TaskParts {
  commands: DraftCommands;
  /** Its one run. What `job` throws becomes the ending. */
  perform(
    job: (run: Run) => Promise<RunOutcome>,
    signal: AbortSignal,
    within?: Run,
  ): Promise<{ ending: RunOutcome; run: Run }>;
  dispose(): Promise<void>;
}

export interface Staff {
  team: SubagentPool;
  roles: Roles;
  router: ModelRouter;
  hire: (agent: Agent, terms: SubagentOptions) => Subagent;
}

export type SubagentWork = (worker: Subagent, run: Run, agent: Agent) => Promise<RunOutcome>;

export interface SubagentReport extends AgentEnd {
  /** Those of a draft of its own. */
  changes: FileChange[];
  evidence?: Evidence | undefined;
  spending: Spending;
  /** Present if its run paused or failed. */
  setback?: Extract<RunOutcome, { cause: string }> | undefined;
}

export interface Assignment extends SubagentOptions {
  task: string;
  /** The run that waits for it and pays for it. */
  within: Run;
  sharesSteers?: boolean;
  ordinal?: Ordinal;
}

/** The terms of a role as its file gives them. */
export function optionsForRole(role: AgentRole, router: ModelRouter): SubagentOptions {
  const provider = role.model === undefined ? undefined : router.find(role.model);
  return { role, router: provider ? router.with({ providers: [provider] }) : router };
}

/** The job of most agents: one task, in quick mode. */
export function quickTask(message: string, { attachments }: Attached = {}): SubagentWork {
  return (worker, run) => {
    beginTask({ message, mode: 'quick', attachments }, worker);
    return finishTask(worker, run);
  };
}

/** Spawns an agent for one job, and waits until it has shut down. */
export async function runSubagent(
  assignment: Assignment,
  job: SubagentWork,
  staff: Staff,
): Promise<SubagentReport & { id: string }> {
  const { role, router, task, within, variant, ordinal, sharesSteers = true } = assignment;
  const side = variant && (variant.isPresent ? 'with' : 'without');
  const model = router === staff.router ? undefined : router.providers[0]?.model;
  let report: SubagentReport | undefined;
  const { id, ended } = staff.team.spawn(
    { role: role.name, task, model, side, ordinal, signal: within.signal, sharesSteers },
    async (agent) => {
      const worker = staff.hire(agent, assignment);
      agent.enter('running');
      agent.listen((message) => void worker.inbox.push(message));
      const listening: SubagentWork = (...args) => job(...args).finally(() => agent.listen(undefined));
      return (report = await runToEnd(agent, worker, listening, within));
    },
  );
  const { outcome, detail } = await ended;
  return { changes: [], spending: NOTHING_SPENT, ...report, id, outcome, detail };
}

/** Has a worker do a job, and then ends its processes. */
export async function runToEnd(
  agent: Agent,
  worker: Subagent,
  job: SubagentWork,
  within?: Run,
): Promise<SubagentReport> {
  const performed = worker.perform((run) => job(worker, run, agent), agent.signal, within);
  const { ending, run } = await performed.finally(() => worker.dispose());
  const end: AgentEnd =
    ending.status === 'aborted'
      ? agent.interruption
      : { outcome: ending.status, detail: ending.status === 'done' ? run.answer : ending.reason };
  return {
    ...end,
    changes: worker.changeSet.all(),
    evidence: worker.verifier.evidence,
    spending: run.spending,
    setback: 'cause' in ending ? ending : undefined,
  };
}
