import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import proposePrompt from '../../prompts/propose-check.md';
import { Refusal } from '../base/errors.js';
import { overviewOf } from '../loop/prompt/context.js';
import type { GoalOptions } from '../protocol/commands.js';
import type { Goal } from '../protocol/events/events.js';
import type { Run } from '../protocol/run.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { projectChecks } from '../verify/project/project-checks.js';
import { limitsOf, parsedOptions } from './goal-options.js';
import { parseGoal } from './resolve-goal.js';

/** The goal that these words ask for. Undefined if no command is found, or the user does not want the model's. */
export async function newGoal(
  text: string | undefined,
  given: GoalOptions,
  context: AgentContext,
  run: Run,
): Promise<Goal | undefined> {
  const options = parsedOptions(given);
  const command =
    options.command ?? parseGoal(text ?? '', context)?.command ?? (await proposedCheck(text ?? '', context, run));
  return command === undefined
    ? undefined
    : {
        text: text ?? `\`${command}\` passes`,
        command,
        allowsOldFailures: options.allowsOldFailures,
        isOffline: options.isOffline,
        continuesTask: options.continuesTask,
        ...limitsOf(context.config.goal, options),
      };
}

/** The session's latest goal, with the attempts that it has left, or with as many again if it has none. */
export function resumedGoal(given: GoalOptions, { log, config }: AgentContext): Goal {
  const { maxAttempts, timeoutMs } = parsedOptions(given);
  const { goal, checkedAttempts: attempts } = log.state.goal;
  if (!goal) throw new Refusal(l10n.t('This session has no goal to resume.'));
  const more = maxAttempts ?? (goal.maxAttempts - attempts || limitsOf(config.goal).maxAttempts);
  return { ...goal, maxAttempts: attempts + more, timeoutMs: timeoutMs ?? goal.timeoutMs };
}

async function proposedCheck(text: string, context: AgentContext, run: Run): Promise<string | undefined> {
  if (text.trim() === '') return undefined;
  const known = projectChecks(context).map(({ command, source }) => `${command} (${source})`);
  const question = `<goal>\n${text}\n</goal>\n${overviewOf(await context.project())}\n<commands>\n${known.join('\n')}\n</commands>`;
  const answer = await context.consultFor(run)(proposePrompt.trim(), question);
  const [, fenced, inline] = /```\w*\n(.+)\n```|`([^`\n]+)`/.exec(answer) ?? [];
  const command = (fenced ?? inline)?.trim();
  if (!command || command.toLowerCase() === 'none') return undefined;
  // Once confirmed, it is the user's own check.
  const action = { kind: 'check', command, isUnseen: true } as const;
  const request = { callId: randomUUID(), tool: 'check', subject: command, action };
  const asks = context.services.policy().requireApproval ? 'always' : undefined;
  return (await context.approvals.isAllowed(request, run.signal, { asks })) ? command : undefined;
}
