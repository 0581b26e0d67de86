import * as l10n from '@vscode/l10n';
import { hasCode } from '../base/errors.js';
import { isUntrusted } from './certificates.js';

/** What the user can do about a connection that failed. `proxy` is the one that it went through. */
export function remedyFor(error: unknown, proxy?: string): string | undefined {
  if (isUntrusted(error))
    return l10n.t("To trust your company's certificate, set NODE_EXTRA_CA_CERTS to its PEM file and start again.");
  if (proxy !== undefined) return l10n.t('The proxy in use is {0}. Check HTTPS_PROXY and NO_PROXY.', proxy);
  return hasCode(error, 'ENOTFOUND', 'EAI_AGAIN', 'ETIMEDOUT', 'ENETUNREACH')
    ? l10n.t('Behind a proxy, set HTTPS_PROXY, or in the editor the setting http.proxy.')
    : undefined;
}

export function proxyRefusal(status: number): string {
  return status === 407
    ? l10n.t('the proxy wants a login: put "name:password@" before its host in HTTPS_PROXY')
    : l10n.t('the proxy answered {0}', status);
}
