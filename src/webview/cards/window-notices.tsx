// What the chat says about other windows, and about the other folders of its own.
import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { ReadOnlyReason, FolderOffer } from '../../protocol/page/status.js';
import { Button } from '../controls.js';
import { post } from '../host.js';
import { NoticeFrame } from '../transcript/notices.js';

export function ElsewhereNotice({ elsewhere: { cause } }: { elsewhere: ReadOnlyReason }): JSX.Element {
  const { title, detail, button } = wordsFor(cause);
  return (
    <NoticeFrame level={cause === 'held' ? 'info' : 'warning'} title={title} detail={detail}>
      <Button primary onClick={() => post({ type: 'take-over' })}>
        {button}
      </Button>
    </NoticeFrame>
  );
}

export function FolderOffers({ own, offers }: { own: string; offers: FolderOffer[] }): JSX.Element {
  const detail = l10n.t('Another folder needs a chat of its own, which gets your request.');
  return (
    <NoticeFrame level="info" title={l10n.t('This chat changes only {0}', own)} detail={detail}>
      {offers.map(({ name, path }) => (
        <Button key={path} onClick={() => post({ type: 'ask-in-folder', path })}>
          {l10n.t('Ask in {0}', name)}
        </Button>
      ))}
    </NoticeFrame>
  );
}

function wordsFor(cause: ReadOnlyReason['cause']): { title: string; detail: string; button: string } {
  if (cause === 'changed')
    return {
      title: l10n.t("This chat's log was changed from outside"),
      detail: l10n.t('Open the chat again to go on from there.'),
      button: l10n.t('Open It Again'),
    };
  return {
    title:
      cause === 'held'
        ? l10n.t('This chat is open in another window')
        : l10n.t('This chat was moved to another window'),
    detail: l10n.t('Here you can only read it. Moving it stops its work there, and keeps its changes.'),
    button: l10n.t('Move It Here'),
  };
}
