import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { RunState } from '../../protocol/state/run.js';
import { describeActivity } from '../../protocol/transcript/activity-words.js';
import { Icon } from '../controls.js';
import { act } from '../host.js';

const TICK_MS = 250;

/** What the run waits for and how long, where no item of the transcript shows it. */
export function ActivityLine({ activity, sentAt }: { activity: RunState; sentAt: number }): JSX.Element | null {
  const now = useHostTime(sentAt, activity.kind !== 'idle' && activity.kind !== 'working');
  const words = describeActivity(activity, now);
  if (!words) return null;
  return words.isCountdown ? (
    <div class="activity">
      <Icon name="watch" /> <span role="timer">{words.text}</span>
      <button type="button" class="link" onClick={() => act('stop')}>
        {l10n.t('Stop')}
      </button>
    </div>
  ) : (
    <div class="activity">
      <Icon name="loading" spin />
      <span>
        {words.text} {words.elapsed && <span role="timer">{words.elapsed}</span>}
      </span>
    </div>
  );
}

/** The host may be a remote machine, whose clock differs from the page's. */
function useHostTime(sentAt: number, isTicking: boolean): number {
  const offset = useMemo(() => sentAt - Date.now(), [sentAt]);
  const [, redraw] = useState({});
  useEffect(() => {
    const timer = isTicking ? setInterval(() => redraw({}), TICK_MS) : undefined;
    return () => clearInterval(timer);
  }, [isTicking]);
  return Date.now() + offset;
}
