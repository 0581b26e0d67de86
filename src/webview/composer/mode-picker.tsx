import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { ModePick, Status } from '../../protocol/page/status.js';
import { post } from '../host.js';

/** Shows how the message in the input box would be taken, and lets the user overrule that. */
export function ModePicker({ mode: { picked, next } }: { mode: Status['mode'] }): JSX.Element {
  const names = { quick: l10n.t('Quick'), normal: l10n.t('Normal') };
  if (next === 'goal') return <span class="place">{l10n.t('Goal')}</span>;
  return (
    <select
      class="mode"
      aria-label={l10n.t('Mode')}
      title={l10n.t('Normal changes nothing before a plan is approved, and verifies the work. Quick does neither.')}
      value={picked}
      onChange={({ currentTarget }) => post({ type: 'pick-mode', pick: currentTarget.value as ModePick })}
    >
      <option value="auto">{picked === 'auto' && next ? l10n.t('Auto: {0}', names[next]) : l10n.t('Auto')}</option>
      <option value="quick">{names.quick}</option>
      <option value="normal">{names.normal}</option>
    </select>
  );
}
