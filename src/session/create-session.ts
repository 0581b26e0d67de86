import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { ChangeSet } from '../draft/change-set.js';
import { DraftCommands } from '../draft/draft-commands.js';
import { DraftFiles } from '../draft/draft-files.js';
import { DiskWorkspace } from '../draft/workspace.js';
import { GoalState } from '../goal/goal-state.js';
import { AllowedCommands } from '../guard/allowed-commands.js';
import { createGuard } from '../guard/guard.js';
import { History } from '../loop/history.js';
import { Inbox } from '../loop/inbox.js';
import { orchestrate } from '../loop/orchestrator.js';
import type { Ending, Run } from '../loop/run.js';
import { SteerQueue } from '../loop/steer-source.js';
import { systemPrompt } from '../loop/system-prompt.js';
import { Refusal } from '../store/errors.js';
import { EventLog } from '../store/event-log.js';
import type { LoggedEvent } from '../store/events.js';
import { Home } from '../store/home.js';
import { createDefaultRegistry } from '../tools/default-registry.js';
import { ToolPipeline } from '../tools/pipeline.js';
import { looseEnds } from './loose-ends.js';
import { Recorder, shielded } from './recorder.js';
import { Runner } from './runner.js';
import { Session } from './session.js';
import type { AgentSession, SessionConfig } from './types.js';

const DEFAULT_MAX_TURNS = 50;

export function createAgentSession(config: SessionConfig): AgentSession {
  const home = new Home(config.cwd, config.home);
  const runId = randomUUID();
  return wire(config, home, runId, new EventLog(home.session(runId)), []);
}

/** Opens a stored session with its conversation and pending changes. `onEvent` first gets the events so far. */
export async function resumeAgentSession(runId: string, config: SessionConfig): Promise<AgentSession> {
  const home = new Home(config.cwd, config.home);
  if (!fs.existsSync(home.session(runId))) throw new Refusal(`${config.cwd} has no stored session ${runId}.`);
  const log = new EventLog(home.session(runId));
  return wire(config, home, runId, log, await log.reopen());
}

/** The only place where the parts meet. */
function wire(config: SessionConfig, home: Home, runId: string, log: EventLog, past: LoggedEvent[]): AgentSession {
  const { router, approve, security = {}, hooks = [], maxIterations: maxTurns = DEFAULT_MAX_TURNS } = config;
  const cwd = home.workspace;
  const history = new History();
  const state = new GoalState();
  const events = new Recorder(log, [history, state], config);

  const workspace = config.workspace ?? new DiskWorkspace(cwd, config.encoding);
  const changes = new ChangeSet({
    workspace,
    content: log.content,
    events,
    onStage: shielded('stageChange', config.stageChange),
  });
  const commands = new DraftCommands({
    workspace: cwd,
    pool: home.replicas,
    mayBind: security.isolation !== 'off',
    changes,
    events,
  });
  const files = new DraftFiles({ root: cwd, alias: path.resolve(config.cwd), workspace, changes, commands });

  const registry = config.tools ?? createDefaultRegistry();
  const guard = config.guard ?? createGuard(security, new AllowedCommands(home.allowedCommands));
  const pipeline = new ToolPipeline({ registry, guard, approve, hooks, files, commands, events });

  const inbox = new Inbox(config.steerSource ?? new SteerQueue(), events);
  const loop = { system: systemPrompt(), tools: registry.specs(), history, inbox, router, pipeline, events, maxTurns };
  const work = (run: Run): Promise<Ending> => orchestrate(loop, run);
  const runner = new Runner(events, inbox, config.signal);

  changes.restore(past);
  events.replay(past);
  events.record({ type: 'session', runId, cwd });
  for (const event of looseEnds(past)) events.record(event);
  return new Session({ runId, cwd, logPath: log.path, changes, commands, history, state, inbox, events, runner, work });
}
