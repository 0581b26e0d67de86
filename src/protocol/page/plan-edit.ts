import type { Plan } from '../transcript/items.js';

/** What the two boxes of a plan's editor hold. */
export interface PlanEdit {
  /** One on each line. */
  steps: string;
  check: string;
}

export function editedPlan({ steps, check }: PlanEdit): Plan {
  return { steps: steps.split('\n').flatMap((line) => line.trim() || []), check: check.trim() };
}
