import type { Charge } from './events/events.js';

/** What some requests took together. */
export interface Spending {
  requests: number;
  input: number;
  cached: number;
  output: number;
  /** Of the requests whose price is known. It is the whole cost only if `unpriced` is 0. */
  costUsd: number;
  unpriced: number;
  /** Requests for which the server gave no count, so that Tiller's estimate stands in. */
  estimated: number;
}

export const NOTHING_SPENT: Spending = {
  requests: 0,
  input: 0,
  cached: 0,
  output: 0,
  costUsd: 0,
  unpriced: 0,
  estimated: 0,
};

export function plus(sum: Spending, { usage, costUsd, isEstimate }: Charge): Spending {
  return {
    requests: sum.requests + 1,
    input: sum.input + usage.input,
    cached: sum.cached + (usage.cached ?? 0),
    output: sum.output + usage.output,
    costUsd: sum.costUsd + (costUsd ?? 0),
    unpriced: sum.unpriced + Number(costUsd === undefined),
    estimated: sum.estimated + Number(isEstimate ?? false),
  };
}

/** Undefined unless every request has a price. */
export function knownCost({ costUsd, unpriced }: Spending): number | undefined {
  return unpriced === 0 ? costUsd : undefined;
}
