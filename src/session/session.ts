import type { ChangeManager } from '../draft/change-manager.js';
import type { Ledger } from '../draft/ledger.js';
import { chooseGoal, type GoalOptions } from '../goal/choose-goal.js';
import { pursue, type GoalEnding, type RepairParts } from '../goal/repair-loop.js';
import type { Loop } from '../loop/create-loop.js';
import type { History } from '../loop/history.js';
import type { PromptPart } from '../loop/prompt/layers.js';
import type { Ending, Run } from '../loop/run.js';
import type { SteerSource } from '../loop/steer-source.js';
import type { Message } from '../model/provider.js';
import { Refusal } from '../store/errors.js';
import type { GoalStatus, Mode } from '../store/events.js';
import type { Timeline } from '../store/timeline.js';
import { HANDOFF_TIMEOUT_MS } from '../tools/handoff.js';
import { warn, type Recorder } from './recorder.js';
import type { Finished, Runner } from './runner.js';
import type { AgentSession, GoalResult, RunResult } from './types.js';

export interface SessionParts extends RepairParts, Loop {
  runId: string;
  cwd: string;
  logPath: string;
  changes: ChangeManager;
  history: History;
  runner: Runner;
  ledger: Ledger;
  timeline: Timeline;
  events: Recorder;
}

const REWIND_POINTS = new Set<string | undefined>(['task', 'steer', 'follow-up', 'goal-start', 'rewind']);

/** The calls of a host, put to parts that are already wired. */
export class Session implements AgentSession {
  readonly runId: string;
  readonly steer: SteerSource;
  readonly changes: ChangeManager;
  private disposal: Promise<void> | undefined;

  constructor(private readonly parts: SessionParts) {
    this.runId = parts.runId;
    this.steer = parts.inbox;
    this.changes = parts.changes;
  }

  async run(task: string, { mode }: { mode?: Mode } = {}): Promise<RunResult> {
    if (task.trim() === '') throw new Refusal('A task needs some text.');
    return this.runTask(task, mode);
  }

  async goOn(): Promise<RunResult> {
    if (this.parts.history.messages.length === 0) throw new Refusal('This session has nothing to go on with.');
    return this.runTask(undefined, undefined);
  }

  async goal(text?: string, options: GoalOptions = {}): Promise<GoalResult> {
    const { runner, events, state, cwd } = this.parts;
    const earlier = state.goal;
    const hasStarted = (): boolean => state.goal !== earlier;
    const body = async (run: Run): Promise<GoalEnding> => {
      const goal = await chooseGoal(text, options, state, cwd);
      events.record({ type: 'goal-start', ...goal });
      return pursue(goal, this.parts, run);
    };
    const onEnding = (ending: GoalEnding): void => {
      if (hasStarted()) events.record({ type: 'goal-end', attempts: state.attempts, ...outcomeOf(ending) });
    };

    const { ending, run, unsent } = await runner.start<GoalEnding>(body, { onEnding });
    const outcome = outcomeOf(ending);
    const cause = 'cause' in ending ? { cause: ending.cause } : {};
    const attempts = hasStarted() ? state.attempts : 0;
    return { ...outcome, ...cause, achieved: outcome.status === 'achieved', attempts, spending: run.spending, unsent };
  }

  async runInWorkspace(command: string): Promise<RunResult> {
    const { runner, events, commands } = this.parts;
    const body = async ({ signal }: Run): Promise<Ending> => {
      events.record({ type: 'user-command-start', command });
      const { end, output } = await commands.runInWorkspace(command, { timeoutMs: HANDOFF_TIMEOUT_MS, signal });
      events.record({ type: 'user-command-end', command, end, output });
      return { status: signal.aborted ? 'aborted' : 'done' };
    };
    return resultOf(await runner.start(body));
  }

  stopProcess(id: number): Promise<void> {
    return this.parts.commands.background.stop(id);
  }

  injectSteer(message: string, focus?: string): void {
    Promise.resolve(this.steer.push({ message, focus })).catch((error: unknown) => warn('steerSource', error));
  }

  followUp(message: string): void {
    this.parts.inbox.followUp(message);
  }

  editQueued(id: string, message: string): Promise<boolean> {
    return this.parts.inbox.change(id, message);
  }

  withdraw(id: string): Promise<boolean> {
    return this.parts.inbox.change(id, undefined);
  }

  abort(): void {
    this.parts.runner.abort();
  }

  rewind(to: number): Promise<number> {
    const { ledger, timeline, runner, events } = this.parts;
    return ledger.lock.runExclusive(() => {
      runner.requireIdle();
      if (!REWIND_POINTS.has(timeline.at(to)?.type))
        throw new Refusal(`Event ${to} is neither a message nor a rewind.`);
      const { seq } = events.record({ type: 'rewind', to });
      ledger.rewind(timeline.inForce(), timeline.since(to));
      return seq;
    });
  }

  getSession(): { messages: Message[] } {
    return { messages: structuredClone(this.parts.history.messages) };
  }

  getPrompt(): Promise<PromptPart[]> {
    return this.parts.preview();
  }

  getEventLog(): { path: string } {
    return { path: this.parts.logPath };
  }

  dispose(): Promise<void> {
    this.disposal ??= this.parts.runner.dispose().then(() => this.parts.commands.dispose());
    return this.disposal;
  }

  private async runTask(task: string | undefined, mode: Mode | undefined): Promise<RunResult> {
    const { runner, events, inbox, work } = this.parts;
    const body = async (run: Run): Promise<Ending> => {
      if (task !== undefined) events.record({ type: 'task', message: task });
      for (;;) {
        const ending = await work(run);
        if (ending.status !== 'done') return ending;
        if (run.signal.aborted) return { status: 'aborted' };
        if (!(await inbox.offerMore())) return ending;
      }
    };
    return resultOf(await runner.start(body, { mode }));
  }
}

function resultOf({ ending, run, unsent }: Finished<Ending>): RunResult {
  return {
    ...ending,
    answer: run.answer,
    iterations: run.turns,
    toolCalls: run.toolCalls,
    spending: run.spending,
    unsent,
  };
}

function outcomeOf(ending: GoalEnding): { status: GoalStatus; message: string } {
  if (ending.status === 'done') return { status: ending.passed ? 'achieved' : 'blocked', message: ending.summary };
  return { status: ending.status, message: ending.status === 'aborted' ? 'The goal was stopped.' : ending.reason };
}
