import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { Icon, IconButton } from './controls.js';
import { post } from './host.js';
import { renderMarkdown } from './markdown.js';
import type { MessageItem, ReplyItem, RewindItem } from './protocol.js';

export function Message({ item: { as, text, seq } }: { item: MessageItem }): JSX.Element {
  const tag = tagOf(as, seq === undefined);
  return (
    <div class="turn">
      {seq !== undefined && (
        <IconButton
          icon="discard"
          label={l10n.t('Rewind to Before This Message')}
          onClick={() => post({ type: 'rewind', seq })}
        />
      )}
      <div class={seq === undefined ? 'message queued' : 'message'}>
        {tag && (
          <div class="tag">
            <Icon name={tag.icon} /> {tag.text}
          </div>
        )}
        <div class="words">{text}</div>
      </div>
    </div>
  );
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
