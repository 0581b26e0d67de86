import * as l10n from '@vscode/l10n';
import type { RunState } from '../state/run.js';
import { describeWait } from './describe-wait.js';

export interface ActivityWords {
  text: string;
  /** How long the wait has lasted, once that is worth telling. */
  elapsed?: string | undefined;
  /** The text counts down to the next request. */
  isCountdown?: true;
}

/** A shorter wait is ordinary, and a clock on it would only flicker. */
const NOTICEABLE_MS = 3000;
/** Some servers send a reply in bursts. */
const SILENCE_MS = 5000;

/** What a run waits for at the time `now`. Undefined while the transcript's last item shows what is going on. */
export function describeActivity(run: RunState, now: number): ActivityWords | undefined {
  const timed = (text: string, since: number): ActivityWords => ({
    text,
    elapsed: now - since < NOTICEABLE_MS ? undefined : describeWait(now - since),
  });
  switch (run.kind) {
    case 'waiting':
      return timed(l10n.t('Waiting for the model to begin…'), run.since);
    case 'retrying':
      if (run.until <= now) return describeActivity({ kind: 'waiting', since: run.until }, now);
      return { text: l10n.t('Asking again in {0}', describeWait(run.until - now)), isCountdown: true };
    case 'replying':
      if (now - run.heardAt >= SILENCE_MS) return timed(l10n.t('Waiting for the rest of the reply…'), run.heardAt);
      return run.callSince === undefined
        ? undefined
        : timed(l10n.t('The model is writing a tool call…'), run.callSince);
    case 'summarising':
      return timed(l10n.t('Summarising earlier steps…'), run.since);
    case 'consulting':
      return timed(l10n.t('Consulting the model…'), run.since);
    case 'awaiting-baseline':
      return timed(l10n.t('Checking your files without the changes…'), run.since);
    case 'awaiting-errors':
      return timed(l10n.t('Waiting for the language server…'), run.since);
    case 'narrowing':
      return { text: l10n.t('Finding the needed hunks: run {0} of at most {1}', run.run, run.maxRuns) };
    case 'copying':
      if (run.total === undefined) return { text: l10n.t('Reading the workspace') };
      return {
        text: l10n.t('Copying the workspace: {0} of {1} files', run.done.toLocaleString(), run.total.toLocaleString()),
      };
    case 'idle':
    case 'working':
      return undefined;
  }
}
