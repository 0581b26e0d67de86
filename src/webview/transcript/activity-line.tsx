import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { RunState } from '../../protocol/state/run.js';
import { Icon } from '../controls.js';
import { act } from '../host.js';
import { useActivityWords } from './use-activity-words.js';

/** What the run waits for and how long, where no item of the transcript shows it. */
export function ActivityLine({ activity }: { activity: RunState }): JSX.Element | null {
  const words = useActivityWords(activity);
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
