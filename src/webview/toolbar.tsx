import type { ComponentChildren, JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { Effort } from '../protocol/effort.js';
import type { Status } from '../protocol/page/status.js';
import { ModePicker } from './composer/mode-picker.js';
import { Icon, IconButton } from './controls.js';
import { act } from './host.js';

interface ToolbarProps {
  status: Status | undefined;
  children: ComponentChildren;
}

/** The row under the input box. `children` go at its end. */
export function Toolbar({ status, children }: ToolbarProps): JSX.Element {
  return (
    <div class="toolbar">
      <IconButton icon="attach" label={l10n.t('Attach a File or Image')} onClick={() => act('attach-file')} />
      {status?.activity.kind === 'idle' && <ModePicker mode={status.mode} />}
      {status && (
        <span class="model-choice">
          <button type="button" class="model" title={l10n.t('Pick Model')} onClick={() => act('pick-model')}>
            {status.model ?? l10n.t('No model')}
          </button>
          {status.model && !status.agent && <EffortButton effort={status.effort} />}
          {status.agent?.options && <AgentOptionsButton names={status.agent.options} />}
        </span>
      )}
      {status?.folder && (
        <span class="place" title={l10n.t('This chat works in {0}', status.folder)}>
          <Icon name="folder" /> {status.folder}
        </span>
      )}
      {children}
    </div>
  );
}

function EffortButton({ effort }: { effort: Effort | undefined }): JSX.Element {
  const names = { off: l10n.t('Off'), low: l10n.t('Low'), medium: l10n.t('Medium'), high: l10n.t('High') };
  const label = l10n.t('Reasoning effort: {0}', effort ? names[effort] : l10n.t('Default'));
  return (
    <button type="button" class="effort" title={label} aria-label={label} onClick={() => act('pick-effort')}>
      <Icon name="thinking" />
      {effort && names[effort]}
    </button>
  );
}

function AgentOptionsButton({ names }: { names: string[] }): JSX.Element {
  const label = [l10n.t("Pick the Agent's Mode or Model"), ...names].join(' · ');
  return (
    <button
      type="button"
      class="effort agent-options"
      title={label}
      aria-label={label}
      onClick={() => act('pick-agent-option')}
    >
      <Icon name="settings" />
      <span class="name">{names.join(' · ')}</span>
    </button>
  );
}
