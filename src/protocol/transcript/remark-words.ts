// What the chat and the export say of the things that Tiller does by itself.
import * as l10n from '@vscode/l10n';
import type { RequestFailure } from '../events/request-failure.js';
import { describeWait } from './describe-wait.js';
import type { RemarkItem, RetryItem } from './items.js';

/** A whole sentence, or a verb that stands before the remark's subject. */
export type RemarkWords = { icon: string } & ({ sentence: string } | { verb: string });

export function wordsOfRemark(item: RemarkItem | RetryItem): RemarkWords {
  switch (item.about) {
    case 'retry':
      return { icon: item.next === undefined ? 'refresh' : 'arrow-swap', sentence: describeRetry(item) };
    case 'pruned':
      return { icon: 'fold', sentence: l10n.t('Tiller shortened old tool output to make room.') };
    case 'images-dropped':
      return { icon: 'fold', sentence: l10n.t('Tiller left out old images to make room.') };
    case 'summarised':
      return { icon: 'fold', sentence: l10n.t('Tiller summarised earlier steps to make room.') };
    case 'dropped':
      return { icon: 'fold', sentence: l10n.t('The summary failed, so Tiller left out earlier steps to make room.') };
    case 'errors':
      return { icon: 'megaphone', sentence: l10n.t('Tiller asked the model why its calls keep failing.') };
    case 'circle':
      return { icon: 'megaphone', sentence: l10n.t('Tiller told the model that it is repeating itself.') };
    case 'markup':
      return { icon: 'megaphone', sentence: l10n.t('The model wrote a call as text, so Tiller asked again.') };
    case 'cut-off':
      return { icon: 'megaphone', sentence: l10n.t('The reply reached the token limit, so Tiller asked again.') };
    case 'improve':
      return { icon: 'sparkle', sentence: l10n.t('The model was asked to write its last answer anew.') };
    case 'context':
      return { icon: 'attach', verb: l10n.t('Attached') };
    case 'hook':
      return { icon: 'symbol-event', verb: l10n.t('Hook') };
    case 'hook-failed':
      return { icon: 'warning', verb: l10n.t('Hook failed') };
    case 'trusted':
      return { icon: 'workspace-trusted', verb: l10n.t('Trusted') };
    case 'distrusted':
      return { icon: 'workspace-untrusted', verb: l10n.t('Left out') };
    case 'sent-back':
      return { icon: 'reply', verb: l10n.t('Sent back') };
    case 'new-errors':
      return { icon: 'error', verb: l10n.t('New errors') };
    case 'test':
      return { icon: 'beaker', verb: l10n.t('A/B test') };
  }
}

function describeRetry(item: RetryItem): string {
  const repeats = item.times > 1 ? [l10n.t('That is {0} times in a row.', item.times)] : [];
  return [describeFailure(item.failure), ...repeats, ...describeFallback(item)].join(' ');
}

/** A retry of the same model is told by the countdown alone, since the user may stop the run before it happens. */
function describeFallback({ next }: RetryItem): string[] {
  return next === undefined ? [] : [l10n.t('Tiller asks {0} instead.', next)];
}

export function describeFailure(failure: RequestFailure | undefined): string {
  switch (failure?.kind) {
    case 'rate-limit':
      return l10n.t("The server's rate limit was reached.");
    case 'unreachable':
      return l10n.t('The server could not be reached.');
    case 'status':
      return l10n.t('The server answered with error {0}.', failure.status);
    case 'broke-off':
      return l10n.t("The model's reply broke off.");
    case 'no-start':
      return l10n.t('The model did not begin its reply within {0}.', describeWait(failure.ms));
    case 'silence':
      return l10n.t('The model sent nothing for {0} in the middle of its reply.', describeWait(failure.ms));
    case 'key':
      return l10n.t('The API key is wrong or missing.');
    case 'not-found':
      return l10n.t('The model was not found.');
    case 'request':
      return l10n.t('The server refused the request.');
    case 'quota':
      return l10n.t("The model's quota or credit is used up.");
    case 'overflow':
      return l10n.t('The conversation is too long for the model.');
    case undefined:
      return l10n.t('The request to the model failed.');
  }
}
