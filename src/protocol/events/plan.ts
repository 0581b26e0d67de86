export interface Plan {
  steps: string[];
  /** The command that verifies the work. */
  check?: string | undefined;
}

/** What the two boxes of a plan's editor hold. */
export interface PlanEdit {
  /** One step on each line. */
  steps: string;
  check: string;
}

export function editedPlan({ steps, check }: PlanEdit): Plan {
  return { steps: steps.split('\n').flatMap((line) => line.trim() || []), check: check.trim() };
}

/** The same for two plans with the same steps and the same check. */
export function keyOfPlan({ steps, check = '' }: Plan): string {
  return JSON.stringify([steps, check]);
}
