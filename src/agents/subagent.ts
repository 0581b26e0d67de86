// A sub-agent with tools is an agent like the main one, around a conversation of its own.
import type { FileChange } from '../draft/changes/file-change.js';
import type { Overlay } from '../draft/changes/snapshot.js';
import { nameOf } from '../external/find-agents.js';
import type { Agent } from '../goal/agent.js';
import { beginTask, finishTask } from '../goal/task.js';
import type { ModelRouter } from '../model/router.js';
import type { AgentEnd, Ordinal } from '../protocol/events/agents.js';
import type { Attached } from '../protocol/events/attachments.js';
import type { Variant } from '../protocol/events/learning.js';
import type { Evidence } from '../protocol/events/verdicts.js';
import type { Run, RunOutcome } from '../protocol/run.js';
import { NOTHING_SPENT, type Spending } from '../protocol/spending.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { ExternalAgent } from '../runtime/config.js';
import type { WhileWaiting } from '../tools/approvals.js';
import type { Tool } from '../tools/tool.js';
import { noteUserActions } from './account.js';
import type { AgentRole, Roles } from './roles.js';
import { shareSteers } from './shared-steers.js';
import type { SubagentHandle } from './subagent-handle.js';
import type { SubagentPool } from './subagent-pool.js';

export interface SubagentOptions {
  role: AgentRole;
  router: ModelRouter;
  /** Does the work in place of Tiller's loop. */
  agent?: ExternalAgent | undefined;
  /** With this it has a draft of its own, over the saved files and these. Without, it works in the main draft. */
  ownDraft?: Overlay;
  /** Nobody is asked on its behalf, so it does only what needs no approval. */
  isUnattended?: boolean;
  /** It is told what the user has in their editor. */
  seesEditor?: boolean;
  waiting?: WhileWaiting | undefined;
  maxTurns?: number;
  extraTools?: Tool[];
  /** The user has not chosen its budget, so they need no warning if that budget does not hold. */
  hasDefaultBudget?: boolean;
  /** For a side of an A/B test. */
  variant?: Variant & { isPresent: boolean };
}

/** The means to start sub-agents in a session. */
export interface Subagents {
  pool: SubagentPool;
  roles: Roles;
  /** The main agent's context. */
  parent: AgentContext;
  create: (handle: SubagentHandle, options: SubagentOptions) => Agent;
}

export type SubagentWork = (agent: Agent, run: Run, handle: SubagentHandle) => Promise<RunOutcome>;

export interface SubagentReport extends AgentEnd {
  /** The changes in a draft of its own. */
  changes: FileChange[];
  evidence?: Evidence | undefined;
  spending: Spending;
  /** Present if its run paused or failed. */
  setback?: Extract<RunOutcome, { cause: string }> | undefined;
}

interface Assignment extends SubagentOptions {
  task: string;
  /** The run that waits for the sub-agent and pays for it. */
  within: Run;
  /** Default: true, for an agent that does the main agent's work and so gets the main agent's steers too. */
  sharesSteers?: boolean;
  /** The main model has started it, and learns from its report what the user did to it. */
  isDelegated?: boolean;
  ordinal?: Ordinal | undefined;
}

/** A role with the router for the model that its file names. */
export function optionsForRole(role: AgentRole, { parent }: Subagents): SubagentOptions {
  const { router } = parent.config;
  const provider = role.model === undefined ? undefined : router.find(role.model);
  return { role, router: provider ? router.with({ providers: [provider] }) : router };
}

/** The work of most sub-agents: one task, in quick mode. */
export function quickTask(message: string, { attachments }: Attached = {}): SubagentWork {
  return (agent, run) => {
    beginTask({ message, mode: 'quick', attachments }, agent.context);
    return finishTask(agent, run);
  };
}

/** Starts a sub-agent for one piece of work, and waits until it has shut down. */
export async function runSubagent(
  assignment: Assignment,
  work: SubagentWork,
  { pool, parent, create }: Subagents,
): Promise<SubagentReport & { id: string }> {
  const { role, router, task, within, variant, ordinal, sharesSteers = true, isDelegated, ownDraft } = assignment;
  const side = variant && (variant.isPresent ? 'with' : 'without');
  const ownModel = router === parent.config.router ? undefined : router.providers[0]?.model;
  const model = assignment.agent ? nameOf(assignment.agent) : ownModel;
  let report: SubagentReport | undefined;
  const { id, ended } = pool.spawn(
    { role: role.name, task, model, side, ordinal, signal: within.signal },
    async (handle) => {
      const agent = create(handle, assignment);
      handle.enter('running');
      handle.listen((steer) => void agent.inbox.push(steer));
      const stopSharing = sharesSteers ? shareSteers(parent, agent.inbox) : undefined;
      const stopListening = (): void => {
        handle.listen(undefined);
        stopSharing?.();
      };
      const listening: SubagentWork = (...args) => work(...args).finally(stopListening);
      return (report = await runToEnd(handle, agent, listening, within).finally(stopListening));
    },
  );
  const { outcome, detail } = await ended;
  if (sharesSteers && !isDelegated) noteUserActions(id, parent.log, { hasOwnDraft: ownDraft !== undefined });
  return { changes: [], spending: NOTHING_SPENT, ...report, id, outcome, detail };
}

/** Does a sub-agent's one run, and then ends its processes. */
export async function runToEnd(
  handle: SubagentHandle,
  agent: Agent,
  work: SubagentWork,
  within?: Run,
): Promise<SubagentReport> {
  const finished = agent.runner.start((run) => work(agent, run, handle), { within });
  const { outcome, run } = await finished.finally(agent.dispose);
  const end: AgentEnd =
    outcome.status === 'aborted'
      ? handle.interruption
      : { outcome: outcome.status, detail: outcome.status === 'done' ? run.answer : outcome.reason };
  return {
    ...end,
    changes: agent.context.draft.changeSet.all(),
    evidence: agent.context.verifier.evidence,
    spending: run.spending,
    setback: 'cause' in outcome ? outcome : undefined,
  };
}
