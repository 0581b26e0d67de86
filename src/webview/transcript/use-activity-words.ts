import { createContext } from 'preact';
import { useContext, useEffect, useMemo, useState } from 'preact/hooks';
import type { RunState } from '../../protocol/state/run.js';
import { describeActivity, type ActivityWords } from '../../protocol/transcript/activity-words.js';

/** When the host sent the latest status, by its own clock. The host may be a remote machine, whose clock differs. */
export const SentAt = createContext(0);

const TICK_MS = 250;

/** What a run waits for and how long. The component is drawn again as the time passes. */
export function useActivityWords(activity: RunState): ActivityWords | undefined {
  const sentAt = useContext(SentAt);
  const offset = useMemo(() => sentAt - Date.now(), [sentAt]);
  const isTicking = activity.kind !== 'idle' && activity.kind !== 'working';
  const [, redraw] = useState({});
  useEffect(() => {
    const timer = isTicking ? setInterval(() => redraw({}), TICK_MS) : undefined;
    return () => clearInterval(timer);
  }, [isTicking]);
  return describeActivity(activity, Date.now() + offset);
}
