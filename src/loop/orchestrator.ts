import type { ModelRouter } from '../model/router.js';
import { limitReached, type Run, type RunOutcome } from '../protocol/run.js';
import type { ToolExecution, ToolPipeline } from '../tools/pipeline.js';
import type { AgentLog } from './agent-log.js';
import type { Conversation } from './conversation.js';
import { correct, isAnswer } from './corrections.js';
import type { Inbox } from './inbox.js';
import type { PromptBuilder } from './prompt/prompt-builder.js';

/** Lets the model work until it is done. Tasks, goals, comparisons and watches know nothing else of the loop. */
export interface AgentLoop {
  work(run: Run): Promise<RunOutcome>;
}

interface Dependencies {
  log: AgentLog;
  inbox: Inbox;
  promptBuilder: PromptBuilder;
  conversation: Conversation;
  pipeline: ToolPipeline;
  router: ModelRouter;
  toolNames: string[];
  /** What the policy lets a run cost. */
  maxCostUsd: () => number;
  /** Read at each turn. */
  settings: { maxIterations?: number; toolExecution?: ToolExecution };
}

export const DEFAULT_MAX_TURNS = 50;
const MAX_RESULT_CHARACTERS = 40_000;
const RESULT_CHARACTERS_STEP = 1000;
const MIN_RESULT_CHARACTERS = 2000;

/** Tiller's own loop: asks the model, runs its calls, and repeats. */
export class Orchestrator implements AgentLoop {
  constructor(private readonly deps: Dependencies) {}

  /** Ends when the model has nothing more to do and no steer waits. Throws if no model can be reached. */
  async work(run: Run): Promise<RunOutcome> {
    const { log, inbox, promptBuilder, conversation, pipeline, router, toolNames, maxCostUsd, settings } = this.deps;
    const { signal } = run;
    for (;;) {
      if (signal.aborted) return { status: 'aborted' };
      const limit = limitReached(run, settings.maxIterations ?? DEFAULT_MAX_TURNS, router.budgetUsd, maxCostUsd());
      if (limit) return limit;

      log.userActions.deliver(log);
      await promptBuilder.update({ hasUserSpoken: await inbox.hasSteer() });
      await inbox.deliverSteers(++run.turns);
      const reply = await inbox.untilSteered((steered) => conversation.ask(run, AbortSignal.any([signal, steered])));
      if (!reply) continue;
      run.answer = reply.text;
      if (isAnswer(reply, toolNames) && !(await inbox.hasSteer())) return { status: 'done' };

      await pipeline.run(reply.calls, {
        run,
        toolsInReply: reply.calls.map(({ name }) => name),
        execution: settings.toolExecution ?? 'parallel',
        isSteered: () => inbox.isInterrupted(),
        maxCharacters: shareOf(router.tokenLimitFor(), reply.calls.length),
      });
      run.toolCalls += reply.calls.length;

      const stall = !run.signal.aborted && !(await inbox.hasSteer()) && correct(reply, toolNames, log.stalls, log);
      if (stall) return stall;
    }
  }
}

/**
 * The results of one reply share a character for each token of the window, which is about a quarter of it. The share
 * is rounded, since `room` is an estimate that drifts, and a repeated read must give the same page to count as a repeat.
 */
function shareOf(room: number, calls: number): number {
  const share = Math.floor(room / calls / RESULT_CHARACTERS_STEP) * RESULT_CHARACTERS_STEP;
  return Math.max(MIN_RESULT_CHARACTERS, Math.min(share, MAX_RESULT_CHARACTERS));
}
