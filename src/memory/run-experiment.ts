// A/B tests: past goals are replayed with and without a lesson.

import * as l10n from '@vscode/l10n';
import { replay } from '../agents/replay.js';
import type { Subagents } from '../agents/subagent.js';
import { Refusal } from '../base/errors.js';
import type { Experiment, Replay, Variant } from '../protocol/events/learning.js';
import { limitReached, type Run } from '../protocol/run.js';
import type { Home } from '../store/home.js';
import { experimentResult } from './experiment.js';
import { recordedGoals, startOf, type RecordedGoal } from './recorded-goals.js';

const MAX_GOALS = 6;
const MAX_RUNS = 50;

/** The goal of each pair of replays. The latest goals take turns. */
export async function scheduleOf(home: Home, runs = MAX_GOALS): Promise<RecordedGoal[]> {
  if (!Number.isInteger(runs) || runs < 1 || runs > MAX_RUNS)
    throw new Refusal(`An A/B test has from 1 to ${MAX_RUNS} runs a side, and not ${runs}.`);
  const goals = (await recordedGoals(home)).slice(0, MAX_GOALS);
  if (goals.length === 0)
    throw new Refusal(
      l10n.t('An A/B test replays your goals, and none has been recorded here. Run one with /goal first.'),
    );
  return Array.from({ length: runs }, (_, index) => goals[index % goals.length] ?? []).flat();
}

/** One replay at a time, and each side first in turn. A stop or the budget ends it with what has been counted. */
export async function runExperiment(
  variant: Variant,
  schedule: RecordedGoal[],
  subagents: Subagents,
  run: Run,
): Promise<Experiment> {
  const { config, services, draft } = subagents.parent;
  const sides: Record<'with' | 'without', (Replay | undefined)[]> = { with: [], without: [] };
  const isOver = (): boolean =>
    run.signal.aborted ||
    limitReached(run, Infinity, config.router.budgetUsd, services.policy().maxCostUsd) !== undefined;
  for (const [index, recorded] of schedule.entries()) {
    if (isOver()) break;
    const ownDraft = await startOf(recorded, services.home).catch((error: unknown) => {
      if (error instanceof Refusal) return undefined;
      throw error;
    });
    for (const isPresent of index % 2 === 0 ? [false, true] : [true, false]) {
      if (isOver()) break;
      const ordinal = { place: sides.with.length + sides.without.length + 1, count: 2 * schedule.length };
      const replayed =
        ownDraft &&
        (await draft.commands.replicas.lending(() =>
          replay({ goal: recorded.goal, ownDraft, ordinal, variant: { ...variant, isPresent } }, subagents, run),
        ));
      sides[isPresent ? 'with' : 'without'].push(replayed);
    }
  }
  return experimentResult(variant, sides);
}
