import * as l10n from '@vscode/l10n';
import { editedPlan, keyOfPlan, type Plan, type PlanEdit } from '../protocol/events/plan.js';
import type { Answer } from '../protocol/questions.js';
import { isPlainAgreement } from '../protocol/agreement.js';

/** What typed words say to a plan. A yes is no answer while the plan's editor holds no step to approve. */
export function answerToPlan(text: string, plan: Plan, edit?: PlanEdit): Answer | undefined {
  const edited = edit && editedPlan(edit);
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
