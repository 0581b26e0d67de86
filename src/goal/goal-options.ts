import * as z from 'zod';
import { Refusal } from '../base/errors.js';
import type { Goal } from '../protocol/events/events.js';

export interface GoalOptions {
  command?: string;
  /** Repair rounds. For a goal that is resumed, how many more. */
  maxAttempts?: number;
  /** For each run of the check. */
  timeoutMs?: number;
  /** What fails without the changes too then stands in no one's way, as for a plan. */
  allowsOldFailures?: boolean;
  /** The check gets no network, and does not ask for it. */
  isOffline?: boolean;
  /** Goes on with the latest task's work and judges that too, as to repair what it broke. */
  continuesTask?: boolean;
}

/** For every check of a session, also those of plans. */
export interface GoalSettings extends Pick<GoalOptions, 'maxAttempts' | 'timeoutMs'> {
  /** A check that takes this long reruns its failing tests first, and is not run a second time to confirm a proof. */
  slowMs?: number;
}

const optionsSchema = z.object({
  command: z.string().trim().min(1).optional(),
  maxAttempts: z.int().min(0).optional(),
  timeoutMs: z.number().positive().optional(),
  allowsOldFailures: z.boolean().optional(),
  isOffline: z.boolean().optional(),
  continuesTask: z.boolean().optional(),
});

export function parsedOptions(options: GoalOptions): GoalOptions {
  const parsed = optionsSchema.safeParse(options);
  if (!parsed.success) throw new Refusal(`Wrong options for the check:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

export function limitsOf(
  settings: GoalSettings = {},
  options: GoalOptions = {},
): Pick<Goal, 'maxAttempts' | 'timeoutMs'> {
  return {
    maxAttempts: options.maxAttempts ?? settings.maxAttempts ?? 3,
    timeoutMs: options.timeoutMs ?? settings.timeoutMs ?? 120_000,
  };
}

export function slowMsOf(settings: GoalSettings = {}): number {
  return settings.slowMs ?? 5000;
}
