import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { Status } from '../protocol/page/status.js';
import type { Item } from '../protocol/transcript/items.js';
import { hunksToReview } from './tabs.js';

interface AnnouncerProps {
  items: Item[];
  status: Status;
  isRunning: boolean;
}

/** Tells a screen reader when a run starts and how it ends. Reading out the stream would drown that. */
export function Announcer({ items, status, isRunning }: AnnouncerProps): JSX.Element {
  const [text, setText] = useState('');
  const wasRunning = useRef(isRunning);
  useEffect(() => {
    if (wasRunning.current === isRunning) return;
    wasRunning.current = isRunning;
    const last = items.findLast(({ kind }) => kind === 'reply' || kind === 'message');
    const hunks = status.files.reduce((sum, file) => sum + file.hunks.length, 0);
    const parts = [
      l10n.t('The run is over.'),
      hunks > 0 && `${hunksToReview(hunks)}.`,
      last?.kind === 'reply' && last.text,
    ];
    setText(isRunning ? l10n.t('Tiller is working.') : parts.filter(Boolean).join(' '));
  }, [isRunning]);
  // The text is a label, so that it is read out but does not appear twice in a search or selection.
  return (
    <div class="unseen" aria-live="polite" aria-atomic="true">
      {text && <span key={text} role="img" aria-label={text} />}
    </div>
  );
}
