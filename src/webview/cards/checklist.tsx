import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { Checklist } from '../../protocol/transcript/items.js';
import { Icon } from '../controls.js';

interface StepListProps {
  list: Checklist;
  isLive?: boolean;
}

/** A task's checklist. It is above the input box while the task runs, and in the transcript afterwards. */
export function StepList({ list: { steps, done }, isLive = false }: StepListProps): JSX.Element {
  const [isOpen, setOpen] = useState(true);
  return (
    <section class="checklist">
      <button type="button" class="line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
        {l10n.t('{0} of {1} steps done', done, steps.length)}
        {!isOpen && <span class="name">{steps[done]}</span>}
      </button>
      {isOpen && (
        <ol tabIndex={isLive ? 0 : undefined}>
          {steps.map((step, at) => (
            <li class={at < done ? 'done' : undefined} aria-current={isLive && at === done ? 'step' : undefined}>
              <Icon name={at < done ? 'pass' : isLive && at === done ? 'record' : 'circle-large'} />
              <span>{step}</span>
              {at < done && <span class="unseen">{l10n.t('done')}</span>}
            </li>
          ))}
        </ol>
      )}
    </section>
  );
}
