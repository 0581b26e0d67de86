import type { ComponentChildren, JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { InsightsReport, ModelInsight } from '../../protocol/insights.js';
import { Button, Link } from '../controls.js';
import { dollars, duration, percent } from '../format.js';
import { PastComparison } from './comparisons.js';
import { post } from './host.js';
import { Lessons } from './lessons.js';
import { BarTable, type Column } from './table.js';

const MAX_COMPARISONS = 50;
const MAX_FILES = 30;

export function Insights({ report }: { report: InsightsReport }): JSX.Element {
  const { folder, models, comparisons, lessons, focus, tracksFocus } = report;
  return (
    <>
      <header>
        <div>
          <h1>{l10n.t('Insights for {0}', folder)}</h1>
          <p>{l10n.t('Worked out from the logs of your chats. Nothing here leaves this machine.')}</p>
        </div>
        <Button onClick={() => post({ type: 'delete' })}>{l10n.t('Delete Insights…')}</Button>
      </header>
      <Section title={l10n.t('Models')} emptyText={models.length === 0 && l10n.t('No model has been asked yet.')}>
        <BarTable columns={modelColumns()} rows={models} />
      </Section>
      <Section
        title={l10n.t('Lessons')}
        emptyText={
          lessons.length === 0 &&
          l10n.t('None yet. Tiller proposes one when you steer it, rate it poorly, or reject a hunk with a comment.')
        }
      >
        <Lessons report={report} />
      </Section>
      <Section
        title={l10n.t('Comparisons')}
        emptyText={comparisons.length === 0 && l10n.t('None yet. Start one with /compare in the chat.')}
      >
        {comparisons.slice(0, MAX_COMPARISONS).map((comparison) => (
          <PastComparison key={comparison.id} comparison={comparison} />
        ))}
        {comparisons.length > MAX_COMPARISONS && <p>{l10n.t('and {0} more', comparisons.length - MAX_COMPARISONS)}</p>}
      </Section>
      <Section
        title={l10n.t('Focus in review')}
        emptyText={tracksFocus && focus.length === 0 && l10n.t('You have not looked at a hunk yet.')}
      >
        {focus.length > 0 && <BarTable columns={focusColumns()} rows={focus.slice(0, MAX_FILES)} />}
        {!tracksFocus && (
          <p>
            {l10n.t(
              'If you opt in, Tiller notes which hunks you look at, so that Accept All can tell you of those you have not seen.',
            )}{' '}
            <Link onClick={() => post({ type: 'focus-setting' })}>{l10n.t('Open Settings')}</Link>
          </p>
        )}
      </Section>
    </>
  );
}

interface SectionProps {
  title: string;
  emptyText: string | false;
  children: ComponentChildren;
}

function Section({ title, emptyText, children }: SectionProps): JSX.Element {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {emptyText ? <p>{emptyText}</p> : children}
    </section>
  );
}

function modelColumns(): Column<ModelInsight>[] {
  return [
    { name: l10n.t('Model'), text: ({ model }) => model },
    { name: l10n.t('Requests'), text: ({ requests }) => requests, value: ({ requests }) => requests },
    {
      name: l10n.t('Median latency'),
      text: ({ latencyMs }) => (latencyMs === undefined ? '–' : duration(latencyMs)),
      value: ({ latencyMs }) => latencyMs,
    },
    { name: l10n.t('Cost'), text: ({ costUsd }) => dollars(costUsd), value: ({ costUsd }) => costUsd },
    shareColumn(l10n.t('Comparisons won'), ({ contests }) => [contests.won, contests.entered]),
    shareColumn(l10n.t('Hunks accepted'), ({ hunks }) => [hunks.accepted, hunks.decided]),
  ];
}

function shareColumn(name: string, counts: (model: ModelInsight) => [number, number]): Column<ModelInsight> {
  return {
    name,
    full: 1,
    text: (model) => {
      const [hits, tries] = counts(model);
      return tries === 0 ? '–' : `${percent(hits / tries)} (${hits}/${tries})`;
    },
    value: (model) => {
      const [hits, tries] = counts(model);
      return tries === 0 ? undefined : hits / tries;
    },
  };
}

function focusColumns(): Column<InsightsReport['focus'][number]>[] {
  return [
    { name: l10n.t('File'), text: ({ path }) => path },
    { name: l10n.t('Hunks seen'), text: ({ hunks }) => hunks, value: ({ hunks }) => hunks },
    { name: l10n.t('Hunks clicked'), text: ({ clicked }) => clicked, value: ({ clicked }) => clicked },
    { name: l10n.t('Time in view'), text: ({ ms }) => duration(ms), value: ({ ms }) => ms },
  ];
}
