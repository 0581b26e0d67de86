// The one-line states above the input box.
import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { GoalLine, ShownPhase, Status } from '../../protocol/page/status.js';
import { Button, Icon, IconButton } from '../controls.js';
import { act, post } from '../host.js';

/** A mark for each phase, and the name of the current one. */
export function Phases({ phase }: { phase: ShownPhase }): JSX.Element {
  const names: Record<ShownPhase, string> = {
    discuss: l10n.t('Discuss'),
    plan: l10n.t('Plan'),
    execute: l10n.t('Execute'),
    verify: l10n.t('Verify'),
  };
  return (
    <ol class="phases" aria-label={l10n.t('Phase')}>
      {Object.entries(names).map(([key, name]) => (
        <li aria-current={key === phase ? 'step' : undefined} title={name}>
          <span class={key === phase ? undefined : 'unseen'}>{name}</span>
        </li>
      ))}
    </ol>
  );
}

interface GoalBarProps {
  goal: GoalLine;
  isRunning: boolean;
}

export function GoalBar({ goal: { command, state, progress }, isRunning }: GoalBarProps): JSX.Element {
  return (
    <div class={`bar goal ${state}`} role="status" aria-label={l10n.t('Goal')}>
      <Icon name={state === 'running' ? 'loading' : 'target'} spin={state === 'running'} />
      <div class="text">
        <code title={command}>{command}</code>{' '}
        <span class="remark" title={progress}>
          {progress}
        </span>
      </div>
      {!isRunning && (
        <IconButton icon="debug-restart" label={l10n.t('Run the Goal Again')} onClick={() => act('resume-goal')} />
      )}
    </div>
  );
}

export function ProcessBar({ process: { id, command } }: { process: Status['processes'][number] }): JSX.Element {
  return (
    <div class="bar">
      <Icon name="server-process" />
      <div class="text">
        <code title={command}>{command}</code> <span class="remark">{l10n.t('running in the draft')}</span>
      </div>
      <Button quiet label={l10n.t('Preview {0}', command)} onClick={() => act('preview')}>
        {l10n.t('Preview')}
      </Button>
      <IconButton
        icon="debug-stop"
        label={l10n.t('Stop {0}', command)}
        onClick={() => post({ type: 'stop-process', id })}
      />
    </div>
  );
}

export function InstallBar({ command, isRunning }: { command: string; isRunning: boolean }): JSX.Element {
  return (
    <div class="bar" role="status">
      <Icon name="package" />
      <div class="text">
        <span>{l10n.t('Dependencies changed.')}</span> <code title={command}>{command}</code>
      </div>
      {!isRunning && (
        <Button
          primary
          title={l10n.t('Run this in your real workspace')}
          onClick={() => post({ type: 'install', command, runs: true })}
        >
          {l10n.t('Install')}
        </Button>
      )}
      <IconButton
        icon="close"
        label={l10n.t('Dismiss')}
        onClick={() => post({ type: 'install', command, runs: false })}
      />
    </div>
  );
}
