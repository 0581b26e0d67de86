import * as z from 'zod';
import { Refusal } from '../base/errors.js';
import type { GoalOptions } from '../protocol/commands.js';
import type { Goal } from '../protocol/events/events.js';
import type { GoalSettings } from '../runtime/config.js';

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
