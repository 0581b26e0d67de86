import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import { nameOf } from '../external/find-agents.js';
import type { Agent } from '../goal/agent.js';
import { isRunning } from '../protocol/state/state.js';
import { resultOf, type RunResult } from '../runtime/runner.js';

/** A compaction that the user asks for, as a run. Throws at once if the session is busy, or has nothing to compact. */
export function runCompaction(
  focus: string | undefined,
  { context: { log, config }, runner, compact }: Agent,
): Promise<RunResult> {
  runner.requireIdle();
  if (config.agent) throw new Refusal(l10n.t('{0} compacts its own conversation.', nameOf(config.agent)));
  if (!log.history.messages.some(({ role }) => role === 'assistant'))
    throw new Refusal(l10n.t('There is nothing to compact yet.'));
  const finished = runner.start(async (run) => {
    await compact(run, focus);
    return { status: 'done' };
  });
  // Logged before the run's first wait, so that no message is taken for a steer of this run.
  if (isRunning(log.state)) log.record({ type: 'compact', focus });
  return finished.then(resultOf);
}
