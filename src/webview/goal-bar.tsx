import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { Icon, IconButton } from './controls.js';
import { act } from './host.js';
import type { GoalLine } from './protocol.js';

const ICONS = { running: 'loading', passed: 'pass-filled', failed: 'error', open: 'target' };

export function GoalBar({
  goal: { command, state, progress },
  isRunning,
}: {
  goal: GoalLine;
  isRunning: boolean;
}): JSX.Element {
  return (
    <div class={`goal ${state}`} role="status" aria-label={l10n.t('Goal')}>
      <Icon name={ICONS[state]} spin={state === 'running'} />
      <div class="text">
        <code title={command}>{command}</code> <span class="progress">{progress}</span>
      </div>
      {!isRunning && (
        <IconButton icon="debug-restart" label={l10n.t('Run the Goal Again')} onClick={() => act('resume-goal')} />
      )}
    </div>
  );
}
