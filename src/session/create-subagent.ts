import { Roles } from '../agents/roles.js';
import type { SubagentHandle } from '../agents/subagent-handle.js';
import { SubagentPool } from '../agents/subagent-pool.js';
import type { SubagentOptions, Subagents } from '../agents/subagent.js';
import { sha256 } from '../base/hash.js';
import { withOverlay } from '../draft/files/workspace.js';
import { goalsFeature } from '../goal/feature.js';
import { TaskGate } from '../goal/gate.js';
import { AgentLog } from '../loop/agent-log.js';
import { lessonsFeature } from '../memory/feature.js';
import { FORMAT_VERSION, type Warning } from '../protocol/events/events.js';
import { costLimitUsd } from '../protocol/run.js';
import { AgentContext } from '../runtime/agent-context.js';
import type { AgentConfig } from '../runtime/config.js';
import { createDraft } from '../runtime/draft.js';
import type { Feature } from '../runtime/feature.js';
import { replicasFeature } from '../runtime/replicas-feature.js';
import { hooksFeature, secretsFeature } from '../runtime/safety-features.js';
import type { EventLog } from '../store/event-log.js';
import { usersRoles } from '../store/home.js';
import type { Tool } from '../tools/tool.js';
import { createAgent, toolsOf } from './create-agent.js';

/** A feature of the main agent's, such as the MCP servers, that sub-agents use too. The main agent starts and ends it. */
interface SharedFeature extends Feature {
  forAgent(context: AgentContext): Feature;
}

/** `gate` is the main agent's. */
export function createSubagents(parent: AgentContext, gate: TaskGate, shared: SharedFeature[]): Subagents {
  const { config, log, services } = parent;
  const pool = new SubagentPool(log, config.signal);
  const tools = toolsOf(config, shared)
    .all()
    .filter(({ forSubagents }) => forSubagents !== 'never');
  const roles = new Roles({ usersFolder: usersRoles(services.home.top), router: config.router, tools, events: log });

  const create: Subagents['create'] = (handle, options) => {
    const { role, ownDraft, variant, extraTools = [] } = options;
    const context = contextFor(handle, options, parent);
    const isGiven = (name: string, { forSubagents }: Tool): boolean => {
      if (forSubagents === 'always') return true;
      const isOffered = forSubagents === undefined || (forSubagents === 'in-main-draft' && !ownDraft);
      return isOffered && (role.tools?.includes(name) ?? true);
    };
    return createAgent(context, {
      features: [
        secretsFeature(context, pool.signal),
        ownDraft ? replicasFeature(context, { isMain: false }) : {},
        goalsFeature(context, ownDraft ? undefined : gate),
        ...shared.map((feature) => feature.forAgent(context)),
        lessonsFeature(context, variant),
        { toolHook: hooksFeature(context).toolHook },
        { dispose: async () => ownDraft && context.draft.commands.dispose(parent.draft.commands) },
      ],
      gate: new TaskGate(context),
      ownsDraft: ownDraft !== undefined,
      selectTools: (all) => all.only(isGiven).with(extraTools),
      // Its work is reviewed once it is in the main draft.
      reviewerFor: () => () => Promise.resolve(''),
    });
  };
  return { pool, roles, parent, create };
}

function contextFor(handle: SubagentHandle, options: SubagentOptions, parent: AgentContext): AgentContext {
  const { services } = parent;
  const { ownDraft, isUnattended, waiting } = options;
  const config = configFor(handle, options, parent);
  const log = new AgentLog(stepsOf(handle, options, parent), services.secrets, config);
  const workspace = ownDraft && withOverlay(parent.cwd, services.workspace, ownDraft);
  const draft = workspace ? createDraft(services, config, log, { workspace }) : parent.draft;
  const { task, model, ordinal } = handle.identity;
  const agent = { id: handle.id, role: options.role.name, task, model, ordinal };
  return new AgentContext(
    services,
    config,
    log,
    draft,
    parent.approvals.forAgent(log, agent, { isUnattended, waiting }),
  );
}

/** A sub-agent has all of the main agent's settings, except for those that tie an agent to the host. */
function configFor({ id, signal }: SubagentHandle, options: SubagentOptions, parent: AgentContext): AgentConfig {
  const { config } = parent;
  const { role, router, agent, variant, maxTurns = config.maxIterations, seesEditor } = options;
  const tested = variant?.kind === 'instructions' && variant.isPresent && variant.text;
  return {
    ...config,
    router,
    agent,
    signal,
    maxIterations: maxTurns,
    thresholds: parent.verifier.thresholds,
    instructions: [config.instructions, role.instructions, tested].filter(Boolean).join('\n\n'),
    editorContext: seesEditor ? config.editorContext : undefined,
    onEvent: (event) => 'seq' in event || parent.log.show({ type: 'agent-progress', id, event }),
    persist: undefined,
    stageChange: undefined,
    steerSource: undefined,
  };
}

/** A sub-agent's events are wrapped into the session's log. Its charges and warnings concern the whole session. */
function stepsOf(
  { id }: SubagentHandle,
  { hasDefaultBudget }: SubagentOptions,
  { log, meter, config, services }: AgentContext,
): Pick<EventLog, 'append'> {
  const passOn = (warning: Warning): void => {
    const hasChosenLimit = (): boolean =>
      !hasDefaultBudget || costLimitUsd(config.router.budgetUsd, services.policy().maxCostUsd) < Infinity;
    if (warning.kind === 'no-price' && !hasChosenLimit()) return;
    // The main agent's meter warns of a model once, however many agents use it.
    if ('model' in warning) meter.warn(warning);
    else log.record({ type: 'warning', warning });
  };
  let seq = 0;
  return {
    append(event) {
      if (event.type === 'warning') passOn(event.warning);
      else log.record(event.type === 'charge' ? event : { type: 'agent-step', id, event });
      return { ...event, v: FORMAT_VERSION, seq: ++seq, at: new Date().toISOString(), hash: sha256(id, String(seq)) };
    },
  };
}
