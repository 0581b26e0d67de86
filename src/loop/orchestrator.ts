import type { ToolExecution, ToolPipeline } from '../tools/pipeline.js';
import { askModel, type ConversationParts } from './conversation.js';
import { correct, isAnswer } from './corrections.js';
import type { Inbox } from './inbox.js';
import type { PromptBuilder } from './prompt/prompt-builder.js';
import { limitReached, type RunOutcome, type Run } from './run.js';
import type { StallDetector } from './stall-detector.js';
import type { UserActionNotes } from './user-action-notes.js';

export interface OrchestratorParts extends ConversationParts {
  inbox: Inbox;
  news: UserActionNotes;
  promptBuilder: PromptBuilder;
  progress: StallDetector;
  pipeline: ToolPipeline;
  /** What the policy lets a run cost. */
  maxCostUsd: () => number;
  /** Read at each turn. */
  settings: { maxIterations?: number; toolExecution?: ToolExecution };
}

const DEFAULT_MAX_TURNS = 50;
const MAX_RESULT_CHARACTERS = 40_000;
const MIN_RESULT_CHARACTERS = 2000;

/** Lets the model work until it has nothing more to do and no steer waits. Throws if the model cannot be had. */
export async function orchestrate(parts: OrchestratorParts, run: Run): Promise<RunOutcome> {
  const { inbox, news, promptBuilder, router, pipeline, progress, events, settings } = parts;
  const { signal } = run;
  const tools = parts.request().tools.map(({ name }) => name);
  for (;;) {
    if (signal.aborted) return { status: 'aborted' };
    const limit = limitReached(run, settings.maxIterations ?? DEFAULT_MAX_TURNS, router.budgetUsd, parts.maxCostUsd());
    if (limit) return limit;

    news.deliver(events);
    await promptBuilder.update({ hasUserSpoken: await inbox.hasSteer() });
    await inbox.deliverSteers(++run.turns);
    const reply = await inbox.untilSteered((steered) => askModel(parts, run, AbortSignal.any([signal, steered])));
    if (!reply) continue;
    run.answer = reply.text;
    if (isAnswer(reply, tools) && !(await inbox.hasSteer())) return { status: 'done' };

    await pipeline.run(reply.calls, {
      signal,
      execution: settings.toolExecution ?? 'parallel',
      isSteered: () => inbox.isInterrupted(),
      maxCharacters: shareOf(router.roomFor(), reply.calls.length),
    });
    run.toolCalls += reply.calls.length;

    const stall = !run.signal.aborted && !(await inbox.hasSteer()) && correct(reply, tools, progress, events);
    if (stall) return stall;
  }
}

/** The results of one reply share a character for each token of the window, which is about a quarter of it. */
function shareOf(room: number, calls: number): number {
  return Math.max(MIN_RESULT_CHARACTERS, Math.min(room / calls, MAX_RESULT_CHARACTERS));
}
