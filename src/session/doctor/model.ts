import * as l10n from '@vscode/l10n';
import { messageOf } from '../../base/errors.js';
import { callsTools } from '../../model/probe.js';
import { ModelError } from '../../model/provider.js';
import type { ModelRouter } from '../../model/router.js';
import type { Outcome } from './diagnosis.js';

/** A local server may first have to load the model. */
const TIME_LIMIT_S = 120;

/** Asks the main model for one tool call. `setUp` tells how a model is set up in this host. */
export async function tryModel(router: ModelRouter, setUp: string, stopped: AbortSignal): Promise<Outcome> {
  const [provider] = router.providers;
  const timedOut = AbortSignal.timeout(TIME_LIMIT_S * 1000);
  const failure = (detail: string, remedy: string): Outcome => ({
    status: 'failed',
    detail,
    remedy,
    action: 'set-up-model',
  });
  try {
    if (provider && (await callsTools(provider, AbortSignal.any([stopped, timedOut]))))
      return { status: 'ok', detail: l10n.t('{0} answers with a tool call.', provider.model) };
    const detail = l10n.t('{0} answers, but makes no tool call.', provider?.model ?? '');
    return failure(detail, `${l10n.t('Choose a model that can call tools.')} ${setUp}`);
  } catch (error) {
    const detail = timedOut.aborted ? l10n.t('The model did not answer in {0} s.', TIME_LIMIT_S) : messageOf(error);
    const isServers =
      timedOut.aborted || (error instanceof ModelError && ['unreachable', 'server'].includes(error.fault));
    return failure(detail, isServers ? `${l10n.t('Check that the server runs at that address.')} ${setUp}` : setUp);
  }
}
