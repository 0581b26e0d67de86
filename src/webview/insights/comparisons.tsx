import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { ComparisonInsight } from '../../protocol/insights.js';
import { nameOfResult, nameOfState } from '../../protocol/transcript/result-words.js';
import { dollars, duration } from '../format.js';
import { BarTable, type Column } from './table.js';

export function PastComparison({ comparison }: { comparison: ComparisonInsight }): JSX.Element {
  const { at, task, attempts, winner, usersChoice, suggestion } = comparison;
  const statuses = { open: l10n.t('open'), applied: l10n.t('applied'), dismissed: l10n.t('dismissed') };
  const columns: Column<ComparisonInsight['attempts'][number]>[] = [
    {
      name: l10n.t('Model'),
      text: ({ id, model }) => (
        <>
          {model} {id === winner && <span class="mark">{l10n.t('winner')}</span>}{' '}
          {id === usersChoice && <span class="mark">{l10n.t('your choice')}</span>}
        </>
      ),
    },
    { name: l10n.t('Verdict'), text: ({ result, outcome }) => (result ? nameOfResult(result) : nameOfState(outcome)) },
    { name: l10n.t('Lines changed'), text: ({ lines }) => lines, value: ({ lines }) => lines },
    { name: l10n.t('Time'), text: ({ ms }) => duration(ms), value: ({ ms }) => ms },
    { name: l10n.t('Cost'), text: ({ costUsd }) => dollars(costUsd), value: ({ costUsd }) => costUsd },
  ];
  return (
    <article>
      <h3>{task}</h3>
      <p>{new Date(at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}</p>
      <BarTable columns={columns} rows={attempts} />
      {suggestion && (
        <p>
          {l10n.t('Suggestion: {0}', suggestion.text)} <span class="mark">{statuses[suggestion.status]}</span>
        </p>
      )}
    </article>
  );
}
