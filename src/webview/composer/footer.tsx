import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { Status } from '../../protocol/page/status.js';
import type { Spending } from '../../protocol/spending.js';
import { dollars } from '../format.js';
import { act } from '../host.js';

const short = new Intl.NumberFormat(undefined, { notation: 'compact', maximumFractionDigits: 1 });

/** The one line under the input box. What is unknown takes no room there, and is told in a tooltip. */
export function Footer({ status: { triesEveryRun, context, spending, agent } }: { status: Status }): JSX.Element {
  return (
    <div class="footer">
      <button
        type="button"
        class="switch"
        role="switch"
        aria-checked={triesEveryRun}
        title={l10n.t('After every run, apply the changes to your files temporarily')}
        onClick={() => act('toggle-try')}
      >
        {l10n.t('Auto Try')}
      </button>
      {context?.window !== undefined && (
        <ContextMeter tokens={context.tokens} window={context.window} isAgents={agent !== undefined} />
      )}
      {spending && <SpendingLine spending={spending} context={context} />}
    </div>
  );
}

function ContextMeter({
  tokens,
  window,
  isAgents,
}: {
  tokens: number;
  window: number;
  isAgents: boolean;
}): JSX.Element {
  const percent = Math.min(100, Math.round((100 * tokens) / window));
  const counts = [short.format(tokens), short.format(window)];
  const text = isAgents
    ? l10n.t('The agent says that it has filled {0} of {1} tokens.', ...counts)
    : l10n.t('The last request filled about {0} of {1} tokens. From 80%, Tiller compacts.', ...counts);
  return (
    <span class="context" role="img" aria-label={text} title={text}>
      <svg viewBox="0 0 100 24">
        <rect width="100" height="24" />
        <rect width={percent} height="24" />
      </svg>
      {percent}%
    </span>
  );
}

/** What the chat has taken so far. */
function SpendingLine({ spending, context }: { spending: Spending; context: Status['context'] }): JSX.Element {
  const { requests, input, cached, output, estimated, unpriced, costUsd } = spending;
  const details = [
    l10n.t('Requests: {0}', requests),
    l10n.t('Tokens in: {0}, of which cached: {1}', input.toLocaleString(), cached.toLocaleString()),
    l10n.t('Tokens out: {0}', output.toLocaleString()),
    estimated > 0 && l10n.t('Requests with estimated tokens: {0}', estimated),
    unpriced > 0 && l10n.t('Requests with an unknown cost: {0}', unpriced),
    context &&
      context.window === undefined &&
      l10n.t("The last request held about {0} tokens. The model's window is unknown.", short.format(context.tokens)),
    l10n.t('Click to see the prompt.'),
  ];
  return (
    <button
      type="button"
      class="spending"
      title={details.filter(Boolean).join('\n')}
      onClick={() => act('show-prompt')}
    >
      <span class="name">
        {l10n.t('{0} tokens', (estimated > 0 ? '~' : '') + short.format(input + output))}
        {unpriced < requests && ` · ${unpriced > 0 ? '≥' : ''}${dollars(costUsd)}`}
      </span>
    </button>
  );
}
