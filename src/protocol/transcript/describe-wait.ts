import * as l10n from '@vscode/l10n';

/** In whole seconds, and with minutes from 60 s on. */
export function describeWait(ms: number): string {
  const total = Math.max(1, Math.round(ms / 1000));
  const minutes = Math.floor(total / 60);
  const seconds = total % 60;
  if (minutes === 0) return l10n.t('{0} s', seconds);
  return seconds === 0 ? l10n.t('{0} min', minutes) : l10n.t('{0} min {1} s', minutes, seconds);
}
