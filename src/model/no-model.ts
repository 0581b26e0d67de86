import * as l10n from '@vscode/l10n';
import { ModelError } from './provider.js';
import { ModelRouter } from './router.js';

/** The router of a session that only reviews or checks, or whose work an external agent does. */
export function noModel(reason = l10n.t('No model is set up.')): ModelRouter {
  const complete = (): Promise<never> => Promise.reject(new ModelError('not-found', reason));
  return new ModelRouter([{ model: '', complete }]);
}
