// An A/B test: what the replays with and without a variant come to.

import type { Arm, Estimate, Experiment, Replay, Variant } from '../protocol/events/learning.js';
import { differenceOfMeans, differenceOfShares, meanOf, shareOf } from './statistics.js';

/** For each side. With fewer, no outcome is claimed. */
export const MIN_RUNS = 5;

export function concluded(variant: Variant, sides: Record<'with' | 'without', (Replay | undefined)[]>): Experiment {
  const counted = (side: 'with' | 'without'): Replay[] => sides[side].filter((replay) => replay !== undefined);
  const present = counted('with');
  const absent = counted('without');
  const uncounted = sides.with.length + sides.without.length - present.length - absent.length;
  const figures = { variant, with: armOf(present), without: armOf(absent), uncounted };
  if (Math.min(present.length, absent.length) < MIN_RUNS) return { ...figures, outcome: 'too-few' };

  const passes = differenceOfShares(figures.with.passRate, figures.without.passRate);
  if (signOf(passes) !== 0)
    return { ...figures, outcome: passes.value > 0 ? 'helpful' : 'harmful', measure: 'pass-rate' };

  // To give up sooner is no gain, and neither are fewer attempts that come with fewer passes.
  const before = attemptsToPass(absent);
  const after = attemptsToPass(present);
  if (Math.min(before.length, after.length) < MIN_RUNS) return { ...figures, outcome: 'inconclusive' };
  const saved = differenceOfMeans(before, after);
  if (signOf(saved) !== 0 && signOf(saved) * passes.value >= 0)
    return { ...figures, outcome: saved.value > 0 ? 'helpful' : 'harmful', measure: 'attempts' };
  return { ...figures, outcome: 'inconclusive' };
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
