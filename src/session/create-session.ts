import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { adviser } from '../agents/adviser.js';
import { Roles } from '../agents/roles.js';
import { SubagentPool } from '../agents/subagent-pool.js';
import type { Staff } from '../agents/subagent.js';
import { delegateTool } from '../agents/tools/delegate.js';
import { Refusal } from '../base/errors.js';
import { StoredForms } from '../draft/changes/stored-forms.js';
import { DiskWorkspace } from '../draft/files/workspace.js';
import { createChangeManager } from '../draft/review/create-change-manager.js';
import { UndoStack } from '../draft/review/undo-stack.js';
import { UnsavedWrites } from '../draft/review/unsaved-writes.js';
import { mayChange } from '../goal/gate.js';
import { askTool } from '../goal/tools/ask.js';
import { checklistTool } from '../goal/tools/checklist.js';
import { goalTool } from '../goal/tools/goal.js';
import { planTool } from '../goal/tools/plan.js';
import { Secrets } from '../guard/secrets.js';
import { overviewOf } from '../loop/prompt/context.js';
import { ProjectFiles } from '../loop/prompt/project-files.js';
import { settling } from '../loop/steer-source.js';
import { mcpCallTool } from '../mcp/call.js';
import { mcpFindTool } from '../mcp/find.js';
import { Ratings } from '../memory/ratings.js';
import { EventLog } from '../store/event-log.js';
import { OpenFolder } from '../store/folder-identity.js';
import { Home, usersRoles } from '../store/home.js';
import { createDefaultRegistry } from '../tools/default-registry.js';
import type { ToolRegistry } from '../tools/tool.js';
import { CheckHistory } from '../verify/check/check-history.js';
import { wireDraft } from './create-draft.js';
import { wireGuard } from './create-guard.js';
import { wireRecord } from './create-record.js';
import { toolsForAgents, wireWorker, type EmployerParts } from './create-worker.js';
import { wireWork } from './create-work.js';
import { lessonsFor } from './learning.js';
import { reopen } from './reopen.js';
import { runHooksOf } from './run-hooks.js';
import { Runner } from './runner.js';
import { Session, type SessionParts } from './session.js';
import { traced } from './traces.js';
import type { AgentSession, SessionConfig } from './types.js';

export function createAgentSession(config: SessionConfig): AgentSession {
  const home = new Home(config.cwd, config.home);
  const runId = randomUUID();
  const parts = wire(config, home, runId, new EventLog(home.session(runId), config.user));
  parts.events.record({ type: 'session', runId, cwd: parts.cwd });
  return new Session(parts);
}

/** Opens a stored session with its conversation and pending changes. `onEvent` first gets the events so far. */
export async function resumeAgentSession(runId: string, config: SessionConfig): Promise<AgentSession> {
  const home = new Home(config.cwd, config.home);
  if (!fs.existsSync(home.session(runId))) throw new Refusal(`${config.cwd} has no stored session ${runId}.`);
  const log = new EventLog(home.session(runId), config.user);
  const past = await log.reopen();
  const parts = wire(config, home, runId, log);
  await reopen(past, log.lostTexts, parts);
  return new Session(parts);
}

/** The only place where the parts meet. */
function wire(config: SessionConfig, home: Home, runId: string, log: EventLog): SessionParts {
  const [{ router }, cwd] = [config, home.workspace];
  const [secrets, undoStack, checks] = [new Secrets(home.top), new UndoStack(), new CheckHistory()];
  const forms = new StoredForms(log.content);
  const unsavedWrites = new UnsavedWrites();
  const neverRewound = [undoStack, unsavedWrites, checks].map((fold) => fold.apply.bind(fold));
  const folder = new OpenFolder(cwd);
  const recording = wireRecord(
    whileInPlace(traced(log, runId), folder),
    { secrets, forms },
    [...neverRewound, (event) => team.hear(event), settling(config.steerSource)],
    config,
  );
  const { events, timeline, workflow, topic } = recording;
  const guarding = wireGuard(config, { home, secrets, timeline, events });

  const workspace = config.workspace ?? new DiskWorkspace(cwd, config.encoding);
  const marks = new Ratings(home.session(runId));
  const drafting = wireDraft(config, { ...guarding, home, workspace, forms, events }, () =>
    mayChange({ workflow, policy: guarding.policy, settings: config }),
  );
  const changes = createChangeManager({ ...drafting, root: cwd, forms, undoStack, unsavedWrites, workspace, events });
  const project = (): Promise<ProjectFiles> => ProjectFiles.open(cwd, workspace);
  const base = { ...recording, ...guarding, ...drafting, runId, cwd, home, workspace, forms, settings: config };

  const team: SubagentPool = new SubagentPool(events, config.signal);
  const roles = new Roles({ usersFolder: usersRoles(home.top), router, tools: () => toolsForAgents(registry), events });
  const staff: Staff = {
    team,
    roles,
    router,
    hire: (agent, terms) => wireWorker(agent, terms, employer, config, working.taskGate),
  };
  const registry: ToolRegistry = (config.tools ?? createDefaultRegistry()).with([
    ...[planTool(base), checklistTool(base), askTool(base), goalTool(base)],
    delegateTool(staff, () => runner.current),
    ...[mcpFindTool(guarding.servers), mcpCallTool(guarding.servers)],
  ]);
  const employer: EmployerParts = {
    ...{ ...base, secrets, checks, registry, lifetime: team.signal },
    ratingOf: (content) => marks.ratings().findLast((rating) => rating.content === content)?.stars,
    lessons: (files) => lessonsFor(files, topic.text, config),
    roles: (files) => roles.load(files).then(() => roles.own.map(({ name, description }) => `${name}: ${description}`)),
  };
  const working = wireWork(config, employer, (own) => own);

  const runHooks = runHooksOf({
    ...base,
    router,
    tools: registry.names(),
    hooks: working.commandHooks,
    verifier: working.verifier,
  });
  const runner: Runner = new Runner(events, working.inbox, runHooks, config.signal, () => {
    folder.requireInPlace();
    log.flush();
  });
  return {
    ...{ ...base, ...staff, ...working, changes, marks, runner, project, folder, log, logPath: log.path },
    reviewerFor: (run) => adviser('verify', run, { ...staff, ...working, project }),
    overview: async () => overviewOf(await project()),
  };
}

/** The same log, which refuses a further request or call once the folder has gone. That ends a run under way. */
function whileInPlace(log: Pick<EventLog, 'append'>, folder: OpenFolder): Pick<EventLog, 'append'> {
  return {
    append(event) {
      const { type } = event.type === 'agent-step' ? event.event : event;
      if (type === 'request' || type === 'tool-start') folder.requireInPlace();
      return log.append(event);
    },
  };
}
