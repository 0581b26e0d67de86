// Wires an agent beside the main one. It shares the guard, so it can never do more than that one may.

import type { Agent } from '../agents/agent.js';
import type { SubagentOptions, Subagent } from '../agents/subagent.js';
import { sha256 } from '../base/hash.js';
import type { StoredForms } from '../draft/changes/stored-forms.js';
import { overlaid } from '../draft/files/workspace.js';
import type { Secrets } from '../guard/secrets.js';
import { FORMAT_VERSION, type Events, type SessionEvent } from '../protocol/events/events.js';
import type { EventLog } from '../store/event-log.js';
import type { Approve } from '../tools/approvals.js';
import type { Gate } from '../tools/pipeline.js';
import type { ToolRegistry } from '../tools/tool.js';
import { wireDraft } from './create-draft.js';
import { wireRecord } from './create-record.js';
import { wireWork, type WorkParts } from './create-work.js';
import { lessonsFor } from './learning.js';
import { Runner, type RunHooks } from './runner.js';
import type { SessionConfig } from './types.js';

export interface EmployerParts extends WorkParts {
  secrets: Secrets;
  forms: StoredForms;
  /** Aborts when the session ends. */
  lifetime: AbortSignal;
}

/** They put something to the user, change the main conversation's course, or would start agents without end. */
const MAIN_AGENTS_TOOLS = ['plan', 'checklist', 'ask', 'goal', 'handoff', 'delegate'];

/** The names of the tools that a role can be given. */
export function toolsForAgents(registry: ToolRegistry): string[] {
  return registry.names().filter((name) => !MAIN_AGENTS_TOOLS.includes(name));
}

export function wireWorker(
  agent: Agent,
  terms: SubagentOptions,
  lead: EmployerParts,
  leadsConfig: SessionConfig,
  leadsGate: Gate,
): Subagent {
  const { ground, isUnattended, variant } = terms;
  const config = configFor(agent, terms, leadsConfig, lead.events);
  const recording = wireRecord(stepsOf(agent, lead.events), lead, [(event) => lead.checks.apply(event)], config);
  const { events, topic } = recording;
  const ownDraft =
    ground && wireDraft(config, { ...lead, events, workspace: overlaid(lead.home.workspace, lead.workspace, ground) });
  const parts: WorkParts = {
    ...{ ...lead, ...recording, ...ownDraft },
    approvals: lead.approvals.forAgent(events, isUnattended ? undefined : config, terms.waiting),
    registry: toolsFor(terms, lead.registry),
    lessons: (project) => lessonsFor(project, topic.text, config, variant),
    roles: () => Promise.resolve([]),
  };
  const working = wireWork(config, parts, () => (ownDraft ? undefined : leadsGate));
  const runHooks: RunHooks = {
    // One that works outside a run has had no search for secrets made for it.
    begin: ({ within }) => (within ? Promise.resolve() : lead.scan.begin(lead.lifetime)),
    end: () => Promise.resolve(),
  };
  return {
    ...{ ...parts, ...working, cwd: lead.home.workspace, settings: config },
    // Its work is reviewed once it is in the main draft.
    reviewerFor: () => () => Promise.resolve(''),
    perform: (job, signal, within) => new Runner(events, working.inbox, runHooks, signal).start(job, { within }),
    dispose: async () => ownDraft?.commands.dispose(),
  };
}

/** An agent's own log is a strand in the session's. What it spends and what it warns of concern the whole session. */
function stepsOf({ id }: Agent, events: Events): Pick<EventLog, 'append'> {
  let seq = 0;
  return {
    append(event) {
      events.record(event.type === 'charge' || event.type === 'warning' ? event : { type: 'agent-step', id, event });
      return { ...event, v: FORMAT_VERSION, seq: ++seq, at: new Date().toISOString(), hash: sha256(id, String(seq)) };
    },
  };
}

function configFor(
  { id, identity }: Agent,
  terms: SubagentOptions,
  lead: SessionConfig,
  events: Events,
): SessionConfig {
  const { role, router, variant, maxTurns = lead.maxIterations, seesEditor } = terms;
  const { cwd, toolExecution, steering, goal, replicaBudgetBytes, hooks, lessons, lessonTokens, trust } = lead;
  const approve: Approve = (request) =>
    lead.approve?.({
      ...request,
      callId: `${id}/${request.callId}`,
      agent: { id, role: role.name, model: identity.model },
    }) ?? false;
  const onTrial = variant?.kind === 'instructions' && variant.isPresent && variant.text;
  return {
    ...{ cwd, router, toolExecution, steering, goal, replicaBudgetBytes, hooks, lessons, lessonTokens, trust, approve },
    maxIterations: maxTurns,
    instructions: [lead.instructions, role.instructions, onTrial].filter(Boolean).join('\n\n'),
    windowFolders: lead.windowFolders,
    editorContext: seesEditor ? lead.editorContext : undefined,
    onEvent: (event: SessionEvent) => 'seq' in event || events.show({ type: 'agent-progress', id, event }),
  };
}

/** An MCP server acts on the real world, which a draft that may be thrown away must not. */
function toolsFor({ role, ground, extraTools = [] }: SubagentOptions, registry: ToolRegistry): ToolRegistry {
  const offered = toolsForAgents(registry).filter((name) => !ground || !name.startsWith('mcp_'));
  const isGiven = (name: string): boolean => name === 'release' || (role.tools?.includes(name) ?? true);
  return registry.only((name) => offered.includes(name) && isGiven(name)).with(extraTools);
}
