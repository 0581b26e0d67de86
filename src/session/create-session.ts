import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { ChangeSet } from '../draft/change-set.js';
import { createChangeManager } from '../draft/create-change-manager.js';
import { DraftCommands } from '../draft/draft-commands.js';
import { DraftFiles } from '../draft/draft-files.js';
import { Ledger } from '../draft/ledger.js';
import { StoredForms } from '../draft/stored-forms.js';
import { UndoStack } from '../draft/undo-stack.js';
import { DiskWorkspace } from '../draft/workspace.js';
import { GoalState } from '../goal/goal-state.js';
import { AllowedCommands } from '../guard/allowed-commands.js';
import { createGuard } from '../guard/guard.js';
import { createLoop } from '../loop/create-loop.js';
import { History } from '../loop/history.js';
import { Inbox } from '../loop/inbox.js';
import { News } from '../loop/news.js';
import { Progress } from '../loop/progress.js';
import { Briefer } from '../loop/prompt/briefer.js';
import { SteerQueue } from '../loop/steer-source.js';
import { Refusal } from '../store/errors.js';
import { EventLog } from '../store/event-log.js';
import { Home } from '../store/home.js';
import { Timeline } from '../store/timeline.js';
import { Approvals } from '../tools/approvals.js';
import { createDefaultRegistry } from '../tools/default-registry.js';
import { HeldCalls } from '../tools/held-calls.js';
import { ToolPipeline } from '../tools/pipeline.js';
import { looseEnds } from './loose-ends.js';
import { Recorder, shielded } from './recorder.js';
import { Runner } from './runner.js';
import { Session, type SessionParts } from './session.js';
import type { AgentSession, SessionConfig } from './types.js';

export function createAgentSession(config: SessionConfig): AgentSession {
  const home = new Home(config.cwd, config.home);
  const runId = randomUUID();
  const parts = wire(config, home, runId, new EventLog(home.session(runId)));
  parts.events.record({ type: 'session', runId, cwd: parts.cwd });
  return new Session(parts);
}

/** Opens a stored session with its conversation and pending changes. `onEvent` first gets the events so far. */
export async function resumeAgentSession(runId: string, config: SessionConfig): Promise<AgentSession> {
  const home = new Home(config.cwd, config.home);
  if (!fs.existsSync(home.session(runId))) throw new Refusal(`${config.cwd} has no stored session ${runId}.`);
  const log = new EventLog(home.session(runId));
  const past = await log.reopen();
  const parts = wire(config, home, runId, log);
  const { events, ledger, timeline, cwd } = parts;

  events.replay(past);
  ledger.restore('draft', timeline.inForce());
  ledger.restore('trial', past);
  events.record({ type: 'session', runId, cwd });
  for (const event of looseEnds(past)) events.record(event);
  await ledger.recover(past);
  return new Session(parts);
}

/** The only place where the parts meet. */
function wire(config: SessionConfig, home: Home, runId: string, log: EventLog): SessionParts {
  const { router, approve, approveHandoff, security = {}, hooks = [] } = config;
  const cwd = home.workspace;
  const [history, news, progress, held] = [new History(), new News(), new Progress(), new HeldCalls()];
  const [state, undoStack] = [new GoalState(), new UndoStack()];
  const timeline = new Timeline([history, news, progress, held, state]);
  const events = new Recorder(log, [(event) => timeline.append(event), (event) => undoStack.apply(event)], config);

  const workspace = config.workspace ?? new DiskWorkspace(cwd, config.encoding);
  const forms = new StoredForms(log.content);
  const ledger = new Ledger({
    root: cwd,
    workspace,
    forms,
    events,
    onStage: shielded('stageChange', config.stageChange),
  });
  const changes = createChangeManager({ root: cwd, ledger, forms, undoStack, workspace, events });
  const changeSet = new ChangeSet(ledger, workspace);
  const commands = new DraftCommands({
    budgetBytes: config.replicaBudgetBytes,
    workspace: cwd,
    pool: home.replicas,
    mayBind: security.isolation !== 'off',
    changes: changeSet,
    events,
  });
  const files = new DraftFiles({
    root: cwd,
    alias: path.resolve(config.cwd),
    workspace,
    changes: changeSet,
    commands,
  });

  const registry = config.tools ?? createDefaultRegistry();
  const guard = config.guard ?? createGuard(security, new AllowedCommands(home.allowedCommands));
  const approvals = new Approvals({ guard, approve, approveHandoff, events });
  const pipeline = new ToolPipeline({ registry, guard, approvals, held, hooks, files, commands, events });

  const inbox = new Inbox(config.steerSource ?? new SteerQueue(), events, config);
  const briefer = timeline.add(
    new Briefer({
      root: cwd,
      workspace,
      history,
      changes: changeSet,
      sources: config,
      events,
      reminders: () => state.reminders(),
    }),
  );
  const loop = createLoop({
    tools: registry.specs(),
    history,
    inbox,
    news,
    briefer,
    progress,
    router,
    pipeline,
    events,
    settings: config,
  });
  const runner = new Runner(events, inbox, config.signal);
  return {
    runId,
    cwd,
    logPath: log.path,
    changes,
    ledger,
    timeline,
    commands,
    history,
    state,
    inbox,
    events,
    runner,
    ...loop,
  };
}
