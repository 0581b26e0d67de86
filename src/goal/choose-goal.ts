import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import proposePrompt from '../../prompts/propose-check.md';
import { Refusal } from '../base/errors.js';
import type { Policy } from '../guard/policy.js';
import type { Run } from '../loop/run.js';
import type { Goal } from '../protocol/events/events.js';
import type { Approvals } from '../tools/approvals.js';
import { limitsOf, parsedOptions, type GoalOptions } from './goal-options.js';
import { projectChecks } from './project-checks.js';
import type { RepairParts } from './repair-loop.js';
import { readGoal } from './resolve-goal.js';

export interface ChoiceParts extends Pick<RepairParts, 'cwd' | 'state' | 'settings' | 'consultFor'> {
  approvals: Approvals;
  policy: () => Policy;
  /** The project's files, in words for a model. */
  overview: () => Promise<string>;
}

/** The goal that these words ask for. Undefined if no command is found, or the user does not want the model's. */
export async function newGoal(
  text: string | undefined,
  given: GoalOptions,
  parts: ChoiceParts,
  run: Run,
): Promise<Goal | undefined> {
  const options = parsedOptions(given);
  const command =
    options.command ?? readGoal(text ?? '', parts.cwd)?.command ?? (await proposedCheck(text ?? '', parts, run));
  return command === undefined
    ? undefined
    : {
        text: text ?? `\`${command}\` passes`,
        command,
        allowsOldFailures: options.allowsOldFailures,
        isOffline: options.isOffline,
        continuesTask: options.continuesTask,
        ...limitsOf(parts.settings.goal, options),
      };
}

/** The session's latest goal, with the attempts that it has left, or with as many again if it has none. */
export function resumedGoal(given: GoalOptions, { state, settings }: Pick<ChoiceParts, 'state' | 'settings'>): Goal {
  const { maxAttempts, timeoutMs } = parsedOptions(given);
  const { goal, checkedAttempts: attempts } = state;
  if (!goal) throw new Refusal(l10n.t('This session has no goal to resume.'));
  const more = maxAttempts ?? (goal.maxAttempts - attempts || limitsOf(settings.goal).maxAttempts);
  return { ...goal, maxAttempts: attempts + more, timeoutMs: timeoutMs ?? goal.timeoutMs };
}

async function proposedCheck(text: string, parts: ChoiceParts, run: Run): Promise<string | undefined> {
  if (text.trim() === '') return undefined;
  const known = projectChecks(parts.cwd).map(({ command, source }) => `${command} (${source})`);
  const question = `<goal>\n${text}\n</goal>\n${await parts.overview()}\n<commands>\n${known.join('\n')}\n</commands>`;
  const answer = await parts.consultFor(run)(proposePrompt.trim(), question);
  const [, fenced, inline] = /```\w*\n(.+)\n```|`([^`\n]+)`/.exec(answer) ?? [];
  const command = (fenced ?? inline)?.trim();
  if (!command || command.toLowerCase() === 'none') return undefined;
  // Once confirmed, it is the user's own check.
  const action = { kind: 'check', command, isUnseen: true } as const;
  const wish = { callId: randomUUID(), tool: 'check', subject: command, action };
  const asks = parts.policy().requireApproval ? 'always' : undefined;
  return (await parts.approvals.isAllowed(wish, run.signal, { asks })) ? command : undefined;
}
