import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { act } from './host.js';
import type { Spending } from './protocol.js';

const short = new Intl.NumberFormat(undefined, { notation: 'compact', maximumFractionDigits: 1 });

/** What the chat has taken so far. */
export function SpendingLine({ spending }: { spending: Spending }): JSX.Element {
  const { requests, input, cached, output, estimated } = spending;
  const details = [
    l10n.t('Requests: {0}', requests),
    l10n.t('Tokens in: {0}, of which cached: {1}', input.toLocaleString(), cached.toLocaleString()),
    l10n.t('Tokens out: {0}', output.toLocaleString()),
    estimated > 0 && l10n.t('Requests with estimated tokens: {0}', estimated),
    l10n.t('Click to see the prompt.'),
  ];
  return (
    <button
      type="button"
      class="spending"
      title={details.filter(Boolean).join('\n')}
      onClick={() => act('show-prompt')}
    >
      {l10n.t('{0} tokens', (estimated > 0 ? '~' : '') + short.format(input + output))} · {costOf(spending)}
    </button>
  );
}

function costOf({ costUsd, unpriced, requests }: Spending): string {
  if (unpriced === requests) return l10n.t('cost unknown');
  const dollars = `$${costUsd.toFixed(costUsd > 0 && costUsd < 0.01 ? 4 : 2)}`;
  return unpriced > 0 ? l10n.t('{0} and an unknown cost', dollars) : dollars;
}
