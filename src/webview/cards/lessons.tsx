import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { Experiment, ProposedLesson } from '../../protocol/events/learning.js';
import { Button, Chevron, Icon, IconButton, takeFocus } from '../controls.js';
import { act, post } from '../host.js';
import { withVisibleControls } from './approval.js';
import { ExperimentResult } from './experiment.js';

interface LessonProps {
  lesson: ProposedLesson;
  /** How many lessons wait for review, including this lesson. */
  waiting: number;
  isRunning: boolean;
}

/** A proposed lesson. It has no effect until the user keeps it, which they can do only with all its text in sight. */
export function LessonCard({ lesson: { id, text, problem }, waiting, isRunning }: LessonProps): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const [edited, setEdited] = useState<string>();
  const words = (edited ?? text).trim();
  const answer = (given: 'keep' | 'dismiss' | 'test'): void =>
    post({ type: 'answer-lesson', id, answer: given, text: words });
  return (
    <section class="lesson" aria-label={l10n.t('Proposed lesson')}>
      <header>
        <button type="button" class="line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon name="mortar-board" />
          <span role="status">
            {waiting === 1 ? l10n.t('Proposed lesson') : l10n.t('Proposed lesson, 1 of {0}', waiting)}
          </span>
          <span class="subject remark">{!isOpen && withVisibleControls(words)}</span>
          <Chevron isOpen={isOpen} />
        </button>
        <IconButton icon="close" label={l10n.t('Dismiss')} onClick={() => answer('dismiss')} />
      </header>
      <div class="panel" hidden={!isOpen}>
        {edited === undefined ? (
          <p>
            <b>{withVisibleControls(text)}</b>
          </p>
        ) : (
          <textarea
            ref={takeFocus}
            value={edited}
            aria-label={l10n.t('Lesson')}
            onInput={({ currentTarget }) => setEdited(currentTarget.value)}
          />
        )}
        <p class="reason">{problem}</p>
        <div class="buttons">
          <Button
            primary
            disabled={!words}
            title={l10n.t('Add it to .tiller/lessons.md')}
            onClick={() => answer('keep')}
          >
            {l10n.t('Keep')}
          </Button>
          {edited === undefined && <Button onClick={() => setEdited(text)}>{l10n.t('Edit')}</Button>}
          <Button
            disabled={!words || isRunning}
            title={l10n.t('Replay your past goals with it and without')}
            onClick={() => answer('test')}
          >
            {l10n.t('Test…')}
          </Button>
        </div>
      </div>
    </section>
  );
}

export function ExperimentCard({ experiment }: { experiment: Experiment }): JSX.Element {
  const { kind, text } = experiment.variant;
  return (
    <section class="panel" aria-label={l10n.t('A/B test')}>
      <p class="words" tabIndex={0}>
        {text}
      </p>
      <ExperimentResult experiment={experiment} />
      <div class="buttons">
        {kind === 'lesson' && experiment.outcome === 'harmful' && (
          <Button primary onClick={() => post({ type: 'remove-lesson', text })}>
            {l10n.t('Remove the Lesson')}
          </Button>
        )}
        <Button onClick={() => act('insights')}>{l10n.t('Show Insights')}</Button>
      </div>
    </section>
  );
}
