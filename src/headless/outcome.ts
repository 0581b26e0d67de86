import { describeFinding } from '../goal/evidence.js';
import type { GoalResult } from '../goal/runs.js';
import type { Cause } from '../protocol/events/events.js';
import type { Spending } from '../protocol/spending.js';
import type { RunResult } from '../runtime/runner.js';
import type { AgentSession } from '../session/types.js';
import { isWarning, type Verdict } from '../verify/verdict.js';

/** The result of a task or goal, as the command line, the server and a batch all report it. */
export interface Outcome {
  runId: string;
  status: RunResult['status'] | GoalResult['status'];
  /** A task's answer, a goal's figures, or why either has ended. */
  message: string;
  cause?: Cause | undefined;
  attempts?: number;
  turns?: number;
  toolCalls?: number;
  verdict?: (Verdict & { stale: boolean }) | undefined;
  /** The files with pending changes. */
  files: string[];
  /** The warnings on those changes. */
  warnings: string[];
  spending: Spending;
  /** Steers and follow-ups that the model never got. */
  unsent: string[];
}

export async function outcomeOf(session: AgentSession, result: RunResult | GoalResult): Promise<Outcome> {
  const { status, cause, spending, unsent } = result;
  return {
    runId: session.runId,
    status,
    ...('achieved' in result
      ? { message: result.message, attempts: result.attempts }
      : { message: result.reason ?? result.answer, turns: result.iterations, toolCalls: result.toolCalls }),
    cause,
    verdict: await session.lastVerdict(),
    files: (await session.changes.list()).map(({ path }) => path),
    warnings: session.flags().filter(isWarning).map(describeFinding),
    spending,
    unsent: unsent.map(({ message }) => message),
  };
}

export function hasSucceeded({ status }: { status: string }): boolean {
  return status === 'done' || status === 'achieved';
}
