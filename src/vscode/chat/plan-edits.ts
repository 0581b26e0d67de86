import * as l10n from '@vscode/l10n';
import { isPlainAgreement } from '../../goal/agreement.js';
import { editedPlan, type Answer, type Plan, type PlanEdit } from '../../protocol/page.js';

/** Keeps one chat's edit across a reload, with the key of the plan that it is an edit of. */
export interface PlanEditStore {
  get(): { key: string; edit: PlanEdit } | undefined;
  set(kept: { key: string; edit: PlanEdit } | undefined): void;
}

export function keyOfPlan({ steps, check = '' }: Plan): string {
  return JSON.stringify([steps, check]);
}

/** What typed words say to a plan. A yes is no answer while the plan's editor holds no step to approve. */
export function answerToPlan(text: string, plan: Plan & { edit?: PlanEdit | undefined }): Answer | undefined {
  const edited = plan.edit && editedPlan(plan.edit);
  const isAgreement = isPlainAgreement(text);
  if (edited?.steps.length === 0) return isAgreement ? undefined : { text };
  if (!edited || keyOfPlan(edited) === keyOfPlan(plan)) return isAgreement ? 'once' : { text };
  return isAgreement ? edited : { text: `${text}\n\n${describeEdited(edited)}` };
}

function describeEdited({ steps, check }: Plan): string {
  return [
    l10n.t('My edit of the plan:'),
    ...steps.map((step, index) => `${index + 1}. ${step}`),
    check ? l10n.t('Check: {0}', check) : l10n.t('No check'),
  ].join('\n');
}
