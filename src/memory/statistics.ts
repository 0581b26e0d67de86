// 95% confidence intervals that hold for small samples.

import type { Estimate } from '../protocol/events/learning.js';

const Z = 1.96;
/** Student's t for 1 to 10 degrees of freedom. */
const T = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

/** Wilson's score interval. */
export function shareOf(hits: number, runs: number): Estimate {
  if (runs === 0) return { value: 0, low: 0, high: 1 };
  const value = hits / runs;
  const damping = Z ** 2 / runs;
  const centre = (value + damping / 2) / (1 + damping);
  const margin = (Z * Math.sqrt((value * (1 - value) + damping / 4) / runs)) / (1 + damping);
  return { value, low: Math.max(0, centre - margin), high: Math.min(1, centre + margin) };
}

/** The interval of `a` minus `b`, by Newcombe's method. */
export function differenceOfShares(a: Estimate, b: Estimate): Estimate {
  const value = a.value - b.value;
  return {
    value,
    low: value - Math.hypot(a.value - a.low, b.high - b.value),
    high: value + Math.hypot(a.high - a.value, b.value - b.low),
  };
}

/** For amounts that are never negative. Undefined with fewer than two. */
export function meanOf(sample: number[]): Estimate | undefined {
  if (sample.length < 2) return undefined;
  const { low, ...rest } = around(average(sample), varianceOfMean(sample), sample.length - 1);
  return { ...rest, low: Math.max(0, low) };
}

/** The interval of `a` minus `b`, by Welch's method. Each sample needs two values or more. */
export function differenceOfMeans(a: number[], b: number[]): Estimate {
  const ofA = varianceOfMean(a);
  const ofB = varianceOfMean(b);
  const freedom = (ofA + ofB) ** 2 / (ofA ** 2 / (a.length - 1) + ofB ** 2 / (b.length - 1));
  return around(average(a) - average(b), ofA + ofB, freedom || 1);
}

function around(value: number, variance: number, freedom: number): Estimate {
  // Beyond the table, this is within 0.02 of t.
  const margin = (T[Math.floor(freedom + 1e-9) - 1] ?? Z + 2.5 / freedom) * Math.sqrt(variance);
  return { value, low: value - margin, high: value + margin };
}

function average(sample: number[]): number {
  return sample.reduce((sum, value) => sum + value, 0) / sample.length;
}

function varianceOfMean(sample: number[]): number {
  const mean = average(sample);
  return average(sample.map((value) => (value - mean) ** 2)) / (sample.length - 1);
}
