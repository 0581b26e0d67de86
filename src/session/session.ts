import { Agents } from '../agents/session-agents.js';
import type { Subagents } from '../agents/subagent.js';
import { shielded } from '../base/callbacks.js';
import { messageOf } from '../base/errors.js';
import { attachmentOf } from '../draft/files/attachment-of.js';
import type { ChangeManager } from '../draft/review/change-manager.js';
import { createChangeManager } from '../draft/review/create-change-manager.js';
import { UndoStack } from '../draft/review/undo-stack.js';
import { UnsavedWrites } from '../draft/review/unsaved-writes.js';
import { externalLabels } from '../external/labels.js';
import type { Agent } from '../goal/agent.js';
import type { PromptPart } from '../loop/prompt/layers.js';
import type { SteerSource } from '../loop/steer-source.js';
import type { McpFeature } from '../mcp/feature.js';
import { Memory } from '../memory/session-memory.js';
import type { Command } from '../protocol/commands.js';
import type { SessionState } from '../protocol/state/state.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { EventLog } from '../store/event-log.js';
import type { OpenFolder } from '../store/folder-identity.js';
import type { ToolRegistry } from '../tools/tool.js';
import { withThresholds, type Thresholds } from '../verify/verdict.js';
import { devServerCommand } from '../web/dev-command.js';
import type { WebFeature } from '../web/feature.js';
import { commitMessage } from './commit-message.js';
import { createHandlers, type Handlers } from './handlers.js';
import { whenLogged } from './logged-messages.js';
import type { Questions } from './questions.js';
import { receiptOf } from './receipt.js';
import type { AgentSession, CommandResults } from './types.js';
import { reasonsToHold } from './unattended.js';

interface Dependencies {
  agent: Agent;
  subagents: Subagents;
  mcp: McpFeature;
  web: WebFeature;
  questions: Questions;
  store: EventLog;
  folder: OpenFolder;
  /** The tools of the main agent and of its sub-agents. */
  tools: ToolRegistry;
}

/** The face of a session. `AgentSession` documents it. The methods that change the state only dispatch a command. */
export class Session implements AgentSession {
  readonly runId: string;
  readonly steer: SteerSource;
  readonly changes: ChangeManager;
  readonly agents: Agents;
  readonly memory: Memory;
  private readonly context: AgentContext;
  private readonly handlers: Handlers;
  private disposal: Promise<void> | undefined;

  constructor(private readonly deps: Dependencies) {
    const { agent, subagents, questions, folder } = deps;
    this.context = agent.context;
    this.runId = agent.context.services.runId;
    this.steer = agent.inbox;
    this.changes = createReview(agent.context);
    this.agents = new Agents(agent, subagents);
    this.memory = new Memory(agent, subagents, folder);
    this.handlers = createHandlers(this, agent, subagents, questions, deps);
  }

  get state(): SessionState {
    return this.context.log.state;
  }

  dispatch<C extends Command>(command: C): CommandResults[C['type']] {
    const handler = this.handlers[command.type] as (command: Command) => CommandResults[C['type']];
    return handler(command);
  }

  subscribe: AgentSession['subscribe'] = (listener) => this.context.log.subscribe(shielded('subscribe', listener));
  whenLogged: AgentSession['whenLogged'] = (types, options = {}) =>
    whenLogged(this.context.log, this.deps.agent.runner.over, types, options);

  run: AgentSession['run'] = (text, options) => this.dispatch({ ...options, type: 'task', text });
  goOn: AgentSession['goOn'] = (options) => this.dispatch({ ...options, type: 'continue' });
  goal: AgentSession['goal'] = (text, options) => this.dispatch({ ...options, type: 'goal', text });
  compare: AgentSession['compare'] = (text, options) => this.dispatch({ ...options, type: 'compare', text });
  explore: AgentSession['explore'] = (text = '', options = {}) => this.dispatch({ ...options, type: 'explore', text });
  plan: AgentSession['plan'] = (text, options) => this.dispatch({ ...options, type: 'plan', text });
  improveAnswer: AgentSession['improveAnswer'] = (text) => this.dispatch({ type: 'improve-answer', text });
  leaveGoal: AgentSession['leaveGoal'] = () => this.dispatch({ type: 'abandon-goal' });
  verify: AgentSession['verify'] = (options) => this.dispatch({ ...options, type: 'verify' });
  neededHunks: AgentSession['neededHunks'] = (options) => this.dispatch({ ...options, type: 'needed-hunks' });
  runInWorkspace: AgentSession['runInWorkspace'] = (command) => this.dispatch({ type: 'run-in-workspace', command });
  stopProcess: AgentSession['stopProcess'] = (id) => this.dispatch({ type: 'stop-process', id });
  injectSteer: AgentSession['injectSteer'] = (text, focus, options) =>
    this.dispatch({ ...options, type: 'steer', text, focus });
  followUp: AgentSession['followUp'] = (text, options) => this.dispatch({ ...options, type: 'follow-up', text });
  editQueued: AgentSession['editQueued'] = (id, text) => this.dispatch({ type: 'edit-queued', id, text });
  withdraw: AgentSession['withdraw'] = (id) => this.dispatch({ type: 'edit-queued', id });
  abort: AgentSession['abort'] = () => void this.dispatch({ type: 'stop' });
  rewind: AgentSession['rewind'] = (to) => this.dispatch({ type: 'rewind', to });

  warmUp: AgentSession['warmUp'] = ({ forCheck } = {}) =>
    this.context.draft.commands.replicas.warmUp(forCheck ? 'check' : 'work');
  holdsCommits: AgentSession['holdsCommits'] = async () =>
    (await this.context.draft.commands.workReplica?.holdsCommits()) ?? false;
  devServerCommand: AgentSession['devServerCommand'] = () => devServerCommand(this.context);
  events: AgentSession['events'] = () => this.context.log.timeline.since(1);
  toolLabels: AgentSession['toolLabels'] = () => ({ ...externalLabels(), ...this.deps.tools.labels() });
  waitingPlan: AgentSession['waitingPlan'] = () => this.state.task.proposedPlan;
  lastVerdict: AgentSession['lastVerdict'] = () => this.context.verifier.latest();
  flags: AgentSession['flags'] = () => this.context.flags.open;
  reasonsToHold: AgentSession['reasonsToHold'] = (options = {}) => reasonsToHold(options, this.context);
  attachmentOf: AgentSession['attachmentOf'] = (path) => attachmentOf(path, this.context.draft.files);
  commitMessage: AgentSession['commitMessage'] = (paths) => commitMessage(paths, this.deps.agent);
  getEventLog: AgentSession['getEventLog'] = () => ({ path: this.deps.store.path });
  receipt: AgentSession['receipt'] = () => receiptOf(this.context, this.changes, this.deps.store.path);

  /** A provider's own data is left out, because it holds secrets as the provider sent them. */
  getSession: AgentSession['getSession'] = () => {
    const messages = structuredClone(this.context.log.history.messages);
    for (const message of messages) if ('opaque' in message) delete message.opaque;
    return { messages };
  };

  getThresholds(): Thresholds {
    return { ...this.context.verifier.thresholds };
  }

  updateThresholds(some: Partial<Thresholds>): void {
    this.context.verifier.thresholds = withThresholds(this.getThresholds(), some);
  }

  async getPrompt(): Promise<PromptPart[]> {
    await this.context.services.scan.read();
    return this.deps.agent.preview();
  }

  dispose(): Promise<void> {
    this.disposal ??= Promise.all([this.deps.agent.dispose(), this.deps.subagents.pool.dispose(), this.memory.settle()])
      .then(() => undefined)
      .finally(() => this.context.draft.commands.dispose())
      .finally(() => this.finishStoring());
    return this.disposal;
  }

  private finishStoring(): void {
    try {
      this.context.draft.ledger.repairStore();
      this.deps.store.flush();
    } catch (error) {
      process.emitWarning(`The end of the session ${this.runId} is not stored. ${messageOf(error)}`);
    }
  }
}

/** No rewind takes back a decision, so the folds over decisions hear of every event. */
function createReview({ cwd, log, draft, services: { forms, workspace } }: AgentContext): ChangeManager {
  const undoStack = new UndoStack();
  const unsavedWrites = new UnsavedWrites();
  for (const fold of [undoStack, unsavedWrites]) log.subscribe((event) => 'seq' in event && fold.apply(event));
  return createChangeManager({
    root: cwd,
    ledger: draft.ledger,
    forms,
    undoStack,
    unsavedWrites,
    workspace,
    events: log,
  });
}
