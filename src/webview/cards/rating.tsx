import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { Rateable } from '../../protocol/page/status.js';
import { Icon, Link } from '../controls.js';
import { act, post } from '../host.js';
import { Dimensions } from './verdict.js';

const STARS = [1, 2, 3, 4, 5];

/** The stars under the latest answer or piece of work. */
export function Rating({ rateable: { seq, stars = 0, isAnswer, verdict } }: { rateable: Rateable }): JSX.Element {
  return (
    <>
      {verdict && <AnswerVerdict verdict={verdict} />}
      <div class="rating" role="group" aria-label={l10n.t('Rating')}>
        {STARS.map((count) => (
          <button
            type="button"
            class="icon-button"
            title={l10n.t('Rate {0} of 5', count)}
            aria-label={l10n.t('Rate {0} of 5', count)}
            aria-pressed={count === stars}
            onClick={() => post({ type: 'rate', seq, stars: count })}
          >
            <Icon name={count <= stars ? 'star-full' : 'star-empty'} />
          </button>
        ))}
        {isAnswer && <Link onClick={() => act('improve-answer')}>{l10n.t('Improve This Answer')}</Link>}
      </div>
    </>
  );
}

function AnswerVerdict({ verdict }: { verdict: NonNullable<Rateable['verdict']> }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const { valid, isLonger, dimensions } = verdict;
  const gains = new Map([
    ['quality', l10n.t('preferred by a reviewer')],
    ['rivals', l10n.t('ahead of the comparison models')],
    ['feedback', l10n.t('rated well')],
  ]);
  const found = [
    ...(isLonger ? [l10n.t('longer')] : []),
    ...dimensions.flatMap(({ name, status }) => (status === 'pass' && gains.get(name)) || []),
  ];
  return (
    <section
      class={valid ? 'verdict of-answer verified' : 'verdict of-answer'}
      aria-label={l10n.t('Verdict on the answer')}
    >
      <button type="button" class="line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name={valid ? 'pass-filled' : 'question'} />
        <span class="text" role="status">
          <span class="level">{valid ? l10n.t('Better than the last answer') : l10n.t('Not shown to be better')}</span>
          <span>{found.join(' · ')}</span>
        </span>
        <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
      </button>
      {isOpen && (
        <Dimensions verdict={{ ...verdict, dimensions: dimensions.filter(({ isRequired }) => !isRequired) }} />
      )}
    </section>
  );
}
