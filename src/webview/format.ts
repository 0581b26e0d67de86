import * as l10n from '@vscode/l10n';

export function dollars(amount: number | undefined): string {
  return amount === undefined ? l10n.t('unknown') : `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return l10n.t('{0} ms', Math.round(ms));
  return ms < 120_000
    ? l10n.t('{0} s', (ms / 1000).toFixed(ms < 10_000 ? 1 : 0))
    : l10n.t('{0} min', Math.round(ms / 60_000));
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}
