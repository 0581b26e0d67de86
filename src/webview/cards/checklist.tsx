import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { Checklist } from '../../protocol/transcript/items.js';
import { Chevron, Icon } from '../controls.js';

interface StepListProps {
  list: Checklist;
  isLive?: boolean;
  /** They go at the end of its line. */
  children?: ComponentChildren;
}

/** A task's checklist. It is above the input box while the task runs, and in the transcript afterwards. */
export function StepList({ list: { steps, done }, isLive = false, children }: StepListProps): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const progress = l10n.t('{0} of {1} steps done', done, steps.length);
  const current = isLive && !isOpen ? steps[done] : undefined;
  return (
    <section class="checklist">
      <header>
        <button
          type="button"
          class="line"
          aria-expanded={isOpen}
          title={[progress, current].filter(Boolean).join('\n')}
          onClick={() => setOpen(!isOpen)}
        >
          <Chevron isOpen={isOpen} />
          {current === undefined ? (
            progress
          ) : (
            <>
              <span class="remark" role="img" aria-label={progress}>
                {done}/{steps.length}
              </span>
              <span class="name">{current}</span>
            </>
          )}
        </button>
        {children}
      </header>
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
