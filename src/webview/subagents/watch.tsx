import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { Watch } from '../../protocol/state/subagents.js';
import { Button } from '../controls.js';
import { post } from '../host.js';
import { Agent } from './agent.js';

/** A watched command, and the fix that its monitor has on offer. Nothing here takes the focus. */
export function WatchBar({ watch, isRunning }: { watch: Watch; isRunning: boolean }): JSX.Element {
  const { agent, isPassing, cannotStart, offer } = watch;
  const { id, state, task } = agent;
  const note = noteOn(watch);
  const hasResult = isPassing !== undefined && state !== 'stopped';
  return (
    <section
      class={hasResult ? `panel watch ${isPassing ? 'green' : 'red'}` : 'panel watch'}
      aria-label={l10n.t('Watching {0}', task)}
    >
      <Agent
        agent={{ ...agent, latest: '' }}
        summary={summaryOf(watch)}
        isClosable
        cannotSteer={isPassing === true || cannotStart !== undefined}
      />
      <div role="status">
        {offer && (
          <p>
            <b>{l10n.t('A fix is ready: {0}', offer.files.join(', '))}</b>
          </p>
        )}
        {offer?.answer && <Note text={offer.answer} />}
        {note && <Note text={note} />}
      </div>
      {offer && (
        <div class="buttons">
          <Button
            primary
            disabled={isRunning}
            title={l10n.t('Put it in the draft, to be reviewed hunk by hunk')}
            onClick={() => post({ type: 'take-work', id })}
          >
            {l10n.t('Take')}
          </Button>
          <Button onClick={() => post({ type: 'show-work', id })}>{l10n.t('Show Diff')}</Button>
          <Button onClick={() => post({ type: 'dismiss-work', id })}>{l10n.t('Dismiss')}</Button>
        </div>
      )}
      {state === 'stopped' && (
        <div class="buttons">
          <Button onClick={() => post({ type: 'watch-again', id })}>{l10n.t('Watch Again')}</Button>
        </div>
      )}
    </section>
  );
}

function Note({ text }: { text: string }): JSX.Element {
  return (
    <p class="words" tabIndex={0}>
      {text}
    </p>
  );
}

function noteOn({ agent: { state, detail }, cannotStart, lastFix }: Watch): string | undefined {
  if (state === 'failed') return detail;
  if (state !== 'idle') return undefined;
  if (cannotStart !== undefined) return l10n.t('The command cannot start: {0}', cannotStart);
  const notes = {
    taken: l10n.t('You took the fix into the draft. The watch checks only your saved files.'),
    dismissed: l10n.t('You dismissed the fix.'),
    'not-found': l10n.t('No fix was found. {0}', detail),
  };
  return lastFix && notes[lastFix];
}

function summaryOf({ agent: { state }, isPassing, cannotStart }: Watch): string {
  if (state === 'failed') return l10n.t('failed');
  if (state === 'stopped') return l10n.t('stopped');
  if (isPassing === undefined) return l10n.t('checking');
  if (isPassing) return l10n.t('passing');
  if (cannotStart !== undefined) return l10n.t('cannot start');
  return state === 'working' ? l10n.t('fixing') : l10n.t('failing');
}
