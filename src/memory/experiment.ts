// The result of an A/B test, from the replays with and without a variant.

import type { Arm, Estimate, Experiment, Replay, Variant } from '../protocol/events/learning.js';
import { differenceOfMeans, differenceOfShares, meanOf, shareOf } from './statistics.js';

/** The minimum for each side. With fewer runs, no outcome is claimed. */
const MIN_RUNS = 5;

export function experimentResult(
  variant: Variant,
  sides: Record<'with' | 'without', (Replay | undefined)[]>,
): Experiment {
  const counted = (side: 'with' | 'without'): Replay[] => sides[side].filter((replay) => replay !== undefined);
  const present = counted('with');
  const absent = counted('without');
  const uncounted = sides.with.length + sides.without.length - present.length - absent.length;
  const summary = { variant, with: armOf(present), without: armOf(absent), uncounted };
  if (Math.min(present.length, absent.length) < MIN_RUNS) return { ...summary, outcome: 'too-few' };

  const passes = differenceOfShares(summary.with.passRate, summary.without.passRate);
  if (signOf(passes) !== 0)
    return { ...summary, outcome: passes.value > 0 ? 'helpful' : 'harmful', measure: 'pass-rate' };

  // Attempts count only for passing runs, and only if the pass rate agrees, since giving up sooner is no gain.
  const before = attemptsToPass(absent);
  const after = attemptsToPass(present);
  if (Math.min(before.length, after.length) < MIN_RUNS) return { ...summary, outcome: 'inconclusive' };
  const saved = differenceOfMeans(before, after);
  if (signOf(saved) !== 0 && signOf(saved) * passes.value >= 0)
    return { ...summary, outcome: saved.value > 0 ? 'helpful' : 'harmful', measure: 'attempts' };
  return { ...summary, outcome: 'inconclusive' };
}

function attemptsToPass(replays: Replay[]): number[] {
  return replays.filter(({ passed }) => passed).map(({ attempts }) => attempts);
}

function armOf(replays: Replay[]): Arm {
  const passed = replays.filter((replay) => replay.passed).length;
  const costs = replays.flatMap(({ costUsd }) => costUsd ?? []);
  return {
    runs: replays.length,
    passed,
    passRate: shareOf(passed, replays.length),
    attempts: meanOf(replays.map(({ attempts }) => attempts)),
    costUsd: costs.length === replays.length ? meanOf(costs) : undefined,
  };
}

/** 0 unless the whole interval lies on one side of zero. */
function signOf({ low, high }: Estimate): number {
  return low > 0 ? 1 : high < 0 ? -1 : 0;
}
