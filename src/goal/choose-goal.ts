import * as z from 'zod';
import { Refusal } from '../store/errors.js';
import type { Goal, GoalState } from './goal-state.js';
import { resolveGoal } from './resolve-goal.js';

export interface GoalOptions {
  command?: string;
  /** Repair rounds. For a goal that is resumed, how many more. */
  maxAttempts?: number;
  /** For each run of the check. */
  timeoutMs?: number;
}

const DEFAULT_ATTEMPTS = 3;
const DEFAULT_TIMEOUT_MS = 120_000;

const optionsSchema = z.object({
  command: z.string().trim().min(1).optional(),
  maxAttempts: z.int().min(0).optional(),
  timeoutMs: z.number().positive().optional(),
});

/** The goal that a call asks for: a new one, or with neither text nor command the session's latest. */
export async function chooseGoal(
  text: string | undefined,
  options: GoalOptions,
  state: GoalState,
  cwd: string,
): Promise<Goal & { resumed: boolean }> {
  const parsed = optionsSchema.safeParse(options);
  if (!parsed.success) throw new Refusal(`Wrong options for the goal:\n${z.prettifyError(parsed.error)}`);
  const { command: given, maxAttempts, timeoutMs } = parsed.data;

  if (text === undefined && given === undefined) {
    const { goal, checkedAttempts: attempts } = state;
    if (!goal) throw new Refusal('This session has no goal to resume.');
    const more = maxAttempts ?? (goal.maxAttempts - attempts || DEFAULT_ATTEMPTS);
    return { ...goal, maxAttempts: attempts + more, timeoutMs: timeoutMs ?? goal.timeoutMs, resumed: true };
  }
  const command = given ?? (await resolveGoal(text ?? '', cwd));
  if (!command) throw new Refusal('No command decides this goal. Name one, as in "`npm test` passes".');
  return {
    text: text ?? `\`${command}\` passes`,
    command,
    maxAttempts: maxAttempts ?? DEFAULT_ATTEMPTS,
    timeoutMs: timeoutMs ?? DEFAULT_TIMEOUT_MS,
    resumed: false,
  };
}
