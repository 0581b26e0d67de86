import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import * as l10n from '@vscode/l10n';
import { adviser } from '../agents/adviser.js';
import { subagentsFeature } from '../agents/feature.js';
import { Refusal } from '../base/errors.js';
import { goalsFeature } from '../goal/feature.js';
import { TaskGate } from '../goal/gate.js';
import { mayChange } from '../goal/plan-rules.js';
import { TrustAnswers } from '../guard/trust-answers.js';
import { languagesFeature } from '../languages/feature.js';
import { AgentLog } from '../loop/agent-log.js';
import { settling } from '../loop/steer-source.js';
import { mcpFeature } from '../mcp/feature.js';
import { memoryFeature } from '../memory/feature.js';
import { noModel } from '../model/no-model.js';
import { AgentContext } from '../runtime/agent-context.js';
import type { AgentConfig } from '../runtime/config.js';
import { createDraft } from '../runtime/draft.js';
import { replicasFeature } from '../runtime/replicas-feature.js';
import { hooksFeature, policyFeature, secretsFeature } from '../runtime/safety-features.js';
import { createServices, type Services } from '../runtime/services.js';
import { EventLog } from '../store/event-log.js';
import { OpenFolder } from '../store/folder-identity.js';
import { Home } from '../store/home.js';
import { Approvals } from '../tools/approvals.js';
import type { ToolRegistry } from '../tools/tool.js';
import { webFeature } from '../web/feature.js';
import { createAgent, toolsOf } from './create-agent.js';
import { createSubagents } from './create-subagent.js';
import { Questions } from './questions.js';
import { reopen } from './reopen.js';
import { Session } from './session.js';
import { traced } from './traces.js';
import type { AgentSession, SessionConfig } from './types.js';

type Config = SessionConfig & AgentConfig;

export function createAgentSession(given: SessionConfig): AgentSession {
  const config = withRouter(given);
  const home = new Home(config.cwd, config.home);
  const runId = randomUUID();
  const { session, context } = assemble(config, home, runId, new EventLog(home.session(runId), config.user));
  context.log.record({ type: 'session', runId, cwd: context.cwd });
  return session;
}

/** Opens a stored session with its conversation and pending changes. `onEvent` first gets the events so far. */
export async function resumeAgentSession(runId: string, given: SessionConfig): Promise<AgentSession> {
  const config = withRouter(given);
  const home = new Home(config.cwd, config.home);
  if (!fs.existsSync(home.session(runId))) throw new Refusal(`${config.cwd} has no stored session ${runId}.`);
  const store = new EventLog(home.session(runId), config.user);
  const past = await store.reopen();
  const { session, context } = assemble(config, home, runId, store);
  await reopen(past, store.lostTexts, context);
  return session;
}

/** The host may change its object later, so the session keeps that one. */
function withRouter(config: SessionConfig): Config {
  if (!config.router && !config.agent) throw new Refusal('A session needs a `router` or an `agent`.');
  config.router ??= noModel(l10n.t("This needs a model of Tiller's own, and none is set up."));
  return config as Config;
}

function assemble(
  config: Config,
  home: Home,
  runId: string,
  store: EventLog,
): { session: Session; context: AgentContext } {
  const folder = new OpenFolder(home.workspace);
  const services = createServices(config, home, runId, store.content);
  const log = new AgentLog(whileInPlace(traced(store, runId), folder), services.secrets, config);
  const questions = new Questions(log);
  const context = createMainContext(services, config, log, questions);

  const gate = new TaskGate(context);
  const mcp = mcpFeature(context, config);
  const languages = languagesFeature(context, config);
  const web = webFeature(context, config);
  const subagents = createSubagents(context, gate, [mcp, languages, web]);
  const features = [
    secretsFeature(context),
    replicasFeature(context, { isMain: true }),
    goalsFeature(context, gate),
    subagentsFeature(subagents),
    mcp,
    languages,
    web,
    memoryFeature(context),
  ];

  const tools = toolsOf(config, features);
  const agent = createAgent(context, {
    ownsDraft: true,
    features: [...features, policyFeature(context, offeredToModel(tools).names()), hooksFeature(context)],
    gate,
    selectTools: offeredToModel,
    reviewerFor: (run) => adviser('verify', run, subagents),
    requireSound() {
      folder.requireInPlace();
      store.flush();
    },
  });
  return { session: new Session({ agent, subagents, mcp, web, questions, store, folder, tools }), context };
}

function createMainContext(services: Services, config: Config, log: AgentLog, questions: Questions): AgentContext {
  const { guard, grants, policies, home, secrets } = services;
  const host = config.questions ? questions.prompts : config;
  const trust = new TrustAnswers({ file: home.trusted, grants, secrets, events: log });
  const approvals = new Approvals({ guard, trust, brought: () => policies.needsTrust, host, events: log });
  const draft = createDraft(services, config, log, { keepsChanges: () => mayChange({ log, config, services }) });
  log.timeline.add(services.typedUrls);
  log.subscribe(settling(config.steerSource));
  const keepWaiting = config.questions === 'all' ? questions.keepWaiting : config.keepWaiting;
  return new AgentContext(services, config, log, draft, approvals, keepWaiting);
}

function offeredToModel(tools: ToolRegistry): ToolRegistry {
  return tools.only((_, { forSubagents }) => forSubagents !== 'on-request');
}

/** The same log, which refuses a further request or call once the folder has gone. That refusal ends a run under way. */
function whileInPlace(log: Pick<EventLog, 'append'>, folder: OpenFolder): Pick<EventLog, 'append'> {
  return {
    append(event) {
      const { type } = event.type === 'agent-step' ? event.event : event;
      if (type === 'request' || type === 'tool-start') folder.requireInPlace();
      return log.append(event);
    },
  };
}
