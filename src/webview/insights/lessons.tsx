import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { InsightsReport, LessonInsight } from '../../protocol/insights.js';
import { ExperimentResult } from '../cards/experiment.js';
import { Button, Link } from '../controls.js';
import { percent } from '../format.js';
import { post } from './host.js';

/** What calls for a decision comes first. */
const ORDER: LessonInsight['status'][] = ['flagged', 'proposed', 'kept', 'tested', 'removed', 'dismissed'];

export function Lessons({ report: { lessons, ineffective } }: { report: InsightsReport }): JSX.Element {
  const { found, stopped } = ineffective;
  return (
    <>
      <p>
        {found > 0 &&
          l10n.t(
            'Lessons that a test found of no help: {0}. Stopped: {1} ({2}).',
            found,
            stopped,
            percent(stopped / found),
          )}{' '}
        <Link onClick={() => post({ type: 'open-lessons' })}>{l10n.t('Open the Lessons File')}</Link>
      </p>
      {ORDER.flatMap((status) => lessons.filter((lesson) => lesson.status === status)).map((lesson) => (
        <Lesson key={lesson.text} lesson={lesson} />
      ))}
    </>
  );
}

function Lesson({ lesson: { kind, text, problem, status, experiment } }: { lesson: LessonInsight }): JSX.Element {
  const statuses = {
    proposed: l10n.t('proposed'),
    kept: l10n.t('kept'),
    flagged: l10n.t('flagged for removal'),
    dismissed: l10n.t('dismissed'),
    removed: l10n.t('removed'),
    tested: l10n.t('only tested'),
  };
  const variant = { kind, text };
  return (
    <article class={status}>
      <header>
        <div>
          <h3>
            {text} <span class="mark">{statuses[status]}</span>
          </h3>
          {problem && <p>{problem}</p>}
        </div>
        <div class="buttons">
          <Button onClick={() => post({ type: 'test', variant })}>{l10n.t('Test…')}</Button>
          {(status === 'kept' || status === 'flagged') && (
            <Button primary={status === 'flagged'} onClick={() => post({ type: 'remove', variant })}>
              {l10n.t('Remove')}
            </Button>
          )}
        </div>
      </header>
      {experiment && <ExperimentResult experiment={experiment} />}
    </article>
  );
}
