import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { Icon } from './controls.js';
import { renderMarkdown } from './markdown.js';
import type { MessageItem, ReplyItem } from './protocol.js';

export function Message({ item, isQueued = false }: { item: MessageItem; isQueued?: boolean }): JSX.Element {
  const tag = tagOf(item.as, isQueued);
  return (
    <div class={isQueued ? 'message queued' : 'message'}>
      {tag && (
        <div class="tag">
          <Icon name={tag.icon} /> {tag.text}
        </div>
      )}
      <div class="words">{item.text}</div>
    </div>
  );
}

export function Reply({ item }: { item: ReplyItem }): JSX.Element {
  return (
    <div class="reply">
      <div class="markdown" dangerouslySetInnerHTML={{ __html: renderMarkdown(item.text) }} />
      {item.state === 'cut' && <div class="tag">{l10n.t('Cut short')}</div>}
    </div>
  );
}

function tagOf(as: MessageItem['as'], isQueued: boolean): { icon: string; text: string } | undefined {
  switch (as) {
    case 'task':
      return undefined;
    case 'goal':
      return { icon: 'target', text: l10n.t('Goal') };
    case 'steer':
      return { icon: 'compass', text: isQueued ? l10n.t('Steers after this step') : l10n.t('Steer') };
    case 'follow-up':
      return { icon: 'history', text: isQueued ? l10n.t('Follows when the run is done') : l10n.t('Follow-up') };
  }
}
