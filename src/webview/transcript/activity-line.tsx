import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { RunState } from '../../protocol/state/run.js';
import { Icon } from '../controls.js';
import { act } from '../host.js';

/** What the run is doing, where no item of the transcript shows it. */
export function ActivityLine({ activity }: { activity: RunState }): JSX.Element | null {
  const seconds = useSecondsUntil(activity.kind === 'retrying' ? activity.until : 0);
  if (seconds > 0) return <Countdown seconds={seconds} />;
  const text = describe(activity);
  return text ? (
    <div class="activity">
      <Icon name="loading" spin /> <span>{text}</span>
    </div>
  ) : null;
}

function Countdown({ seconds }: { seconds: number }): JSX.Element {
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  return (
    <div class="activity">
      <Icon name="watch" /> <span role="timer">{l10n.t('Asking again in {0}', clock)}</span>
      <button type="button" class="link" onClick={() => act('stop')}>
        {l10n.t('Stop')}
      </button>
    </div>
  );
}

function useSecondsUntil(time: number): number {
  const [, setTick] = useState(0);
  const left = time - Date.now();
  useEffect(() => {
    const timer = left > 0 ? setTimeout(() => setTick((tick) => tick + 1), left % 1000 || 1000) : undefined;
    return () => clearTimeout(timer);
  });
  return Math.ceil(left / 1000);
}

function describe(activity: RunState): string | undefined {
  switch (activity.kind) {
    case 'waiting':
    case 'retrying':
      return l10n.t('Waiting for the model…');
    case 'summarising':
      return l10n.t('Summarising earlier steps…');
    case 'consulting':
      return l10n.t('Consulting the model…');
    case 'narrowing':
      return l10n.t('Finding the needed hunks: run {0} of at most {1}', activity.run, activity.maxRuns);
    case 'awaiting-baseline':
      return l10n.t('Checking your files without the changes…');
    case 'copying':
      return l10n.t('Copying the workspace: {0} of {1} files', activity.done, activity.total);
    default:
      return undefined;
  }
}
