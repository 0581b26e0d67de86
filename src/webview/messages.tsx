import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { Icon, IconButton } from './controls.js';
import { post } from './host.js';
import { renderMarkdown } from './markdown.js';
import type { MessageItem, ReplyItem, RewindItem } from './protocol.js';
import { Reasoning } from './remarks.js';

export function Message({ item }: { item: MessageItem }): JSX.Element {
  return (
    <div class="turn">
      <IconButton
        icon="discard"
        label={l10n.t('Rewind to Before This Message')}
        onClick={() => post({ type: 'rewind', seq: item.seq })}
      />
      <div class="message">
        <Tag item={item} isQueued={false} />
        <div class="words">{item.text}</div>
      </div>
    </div>
  );
}

export function Tag({
  item,
  isQueued,
}: {
  item: Pick<MessageItem, 'as' | 'focus'>;
  isQueued: boolean;
}): JSX.Element | null {
  const tag = tagOf(item.as, isQueued);
  return tag ? (
    <div class="tag">
      <Icon name={tag.icon} /> {item.focus ? l10n.t('{0} · focus: {1}', tag.text, item.focus) : tag.text}
    </div>
  ) : null;
}

export function Rewound({ item: { seq, isUndo } }: { item: RewindItem }): JSX.Element {
  return (
    <div class="rewound">
      {isUndo ? l10n.t('Rewind undone') : l10n.t('Chat and draft rewound')}
      {!isUndo && (
        <button type="button" class="link" onClick={() => post({ type: 'rewind', seq })}>
          {l10n.t('Undo Rewind')}
        </button>
      )}
    </div>
  );
}

export function Reply({ item }: { item: ReplyItem }): JSX.Element {
  return (
    <>
      {item.reasoning && <Reasoning text={item.reasoning} isStreaming={item.state === 'streaming' && !item.text} />}
      {item.text.trim() && (
        <div class="reply">
          <div class="markdown" dangerouslySetInnerHTML={{ __html: renderMarkdown(item.text) }} />
          {item.state === 'cut' && <div class="tag">{l10n.t('Cut short')}</div>}
        </div>
      )}
    </>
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
