import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import { editedPlan, type Plan, type PlanEdit } from '../../protocol/events/plan.js';
import type { PlanItem } from '../../protocol/transcript/items.js';
import { Button, Card, Icon, ReplyBox, takeFocus } from '../controls.js';
import { answer, post } from '../host.js';
import { withVisibleControls } from './approval.js';

type View = { kind: 'reading' } | { kind: 'editing'; edit: PlanEdit; takesFocus: boolean } | { kind: 'replying' };

/** A plan that waits to be approved, as it is or edited, or to be sent back. The host keeps the edits. */
export function PlanQuestion({ id, plan }: { id: string; plan: Plan & { edit?: PlanEdit | undefined } }): JSX.Element {
  const [view, setView] = useState<View>(
    plan.edit ? { kind: 'editing', edit: plan.edit, takesFocus: false } : { kind: 'reading' },
  );
  const show = (next: View): void => {
    setView(next);
    post({ type: 'edit-plan', id, edit: next.kind === 'editing' ? next.edit : undefined });
  };
  const cancel = (): void => show({ kind: 'reading' });
  const startEditing = (): void =>
    show({ kind: 'editing', edit: { steps: plan.steps.join('\n'), check: plan.check ?? '' }, takesFocus: true });

  if (view.kind === 'editing') {
    const { edit } = view;
    const edited = editedPlan(edit);
    return (
      <Card icon="checklist" heading={l10n.t('Edit the plan')}>
        <label>
          {l10n.t('Steps, one on each line')}
          <textarea
            data-kept
            ref={view.takesFocus ? takeFocus : undefined}
            value={edit.steps}
            onInput={({ currentTarget }) => show({ ...view, edit: { ...edit, steps: currentTarget.value } })}
          />
        </label>
        <label>
          {l10n.t('Check')}
          <input
            value={edit.check}
            placeholder={l10n.t('none')}
            onInput={({ currentTarget }) => show({ ...view, edit: { ...edit, check: currentTarget.value } })}
          />
        </label>
        <div class="buttons">
          <Button primary disabled={edited.steps.length === 0} onClick={() => answer(id, edited)}>
            {l10n.t('Approve')}
          </Button>
          <Button onClick={cancel}>{l10n.t('Cancel')}</Button>
        </div>
      </Card>
    );
  }
  return (
    <Card icon="checklist" heading={l10n.t('Approve this plan?')}>
      <Steps plan={plan} />
      {view.kind === 'replying' ? (
        <ReplyBox
          label={l10n.t('What should change?')}
          button={l10n.t('Send Back')}
          onSend={(text) => answer(id, text ? { text } : 'no')}
          onCancel={cancel}
        />
      ) : (
        <div class="buttons">
          <Button primary onClick={() => answer(id, 'once')}>
            {l10n.t('Approve')}
          </Button>
          <Button onClick={startEditing}>{l10n.t('Edit')}</Button>
          <Button onClick={() => setView({ kind: 'replying' })}>{l10n.t('Send Back…')}</Button>
        </div>
      )}
    </Card>
  );
}

export function SettledPlan({ item }: { item: PlanItem }): JSX.Element {
  const tags = {
    approved: l10n.t('Plan approved'),
    automatic: l10n.t('Plan approved automatically'),
    'sent-back': l10n.t('Plan sent back'),
  };
  return (
    <div class={`settled ${item.answer}`}>
      <div class="tag">
        <Icon name="checklist" /> {tags[item.answer]}
      </div>
      <Steps plan={item} />
      {item.feedback && <div class="words answer">{item.feedback}</div>}
    </div>
  );
}

function Steps({ plan: { steps, check } }: { plan: Plan }): JSX.Element {
  return (
    <div class="plan">
      <ol>
        {steps.map((step) => (
          <li>{step}</li>
        ))}
      </ol>
      <div class="check">
        <Icon name="beaker" /> {check ? <code>{withVisibleControls(check)}</code> : l10n.t('No check')}
      </div>
    </div>
  );
}
