import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import { splitInstructions } from '../../protocol/transcript/instructions.js';
import type { MessageItem, RewindItem } from '../../protocol/transcript/items.js';
import { Chips } from '../composer/chips.js';
import { MessageEditor, type Rewrite } from '../composer/message-editor.js';
import { Fold, Icon, IconButton, Link } from '../controls.js';
import { post, shownSession } from '../host.js';
import { lookOfRole } from '../subagents/agent-names.js';

/** Earlier messages as they are being edited. These outlast a visit to another chat. */
const rewrites = new Map<string, Rewrite | undefined>();

export function Message({ item }: { item: MessageItem }): JSX.Element {
  const { seq, text, attached } = item;
  const { words, instructions } = splitInstructions(text);
  const key = `${String(shownSession())} ${seq}`;
  const [, redraw] = useState({});
  const rewrite = rewrites.get(key);
  const isEditing = rewrite !== undefined;
  const setRewrite = (changed: Rewrite | undefined): void => {
    rewrites.set(key, changed);
    redraw({});
  };
  return (
    <div class={isEditing ? 'turn editing' : 'turn'}>
      <div class="message">
        <Tag item={item} isQueued={false} />
        {isEditing ? <Rerun seq={seq} rewrite={rewrite} setRewrite={setRewrite} /> : <div class="words">{words}</div>}
        {!isEditing && instructions && <Fold label={l10n.t('Instructions')} text={instructions} />}
        {!isEditing && <Chips list={attached} onShow={(_, index) => post({ type: 'show-attached', seq, index })} />}
      </div>
      {!isEditing && (
        <div class="actions">
          <IconButton
            icon="edit"
            label={l10n.t('Edit and Run Again')}
            onClick={() => setRewrite({ text, removed: [] })}
          />
          <IconButton
            icon="repo-forked"
            label={l10n.t('Fork from Before This Message')}
            onClick={() => post({ type: 'fork', seq })}
          />
          <IconButton
            icon="discard"
            label={l10n.t('Rewind to Before This Message')}
            onClick={() => post({ type: 'rewind', seq })}
          />
        </div>
      )}
    </div>
  );
}

interface RerunProps {
  seq: number;
  rewrite: Rewrite;
  setRewrite: (rewrite: Rewrite | undefined) => void;
}

function Rerun({ seq, rewrite, setRewrite }: RerunProps): JSX.Element {
  const run = (final: Rewrite): void => {
    post({ type: 'rewind', seq, ...final });
    setRewrite(undefined);
  };
  return (
    <MessageEditor
      message={String(seq)}
      rewrite={rewrite}
      label={l10n.t('Earlier message')}
      button={l10n.t('Run Again')}
      onChange={setRewrite}
      onDone={run}
      onCancel={() => setRewrite(undefined)}
    >
      <div class="tag">{l10n.t('The chat and the draft go back to here. Your files stay as they are.')}</div>
    </MessageEditor>
  );
}

interface TagProps {
  item: Pick<MessageItem, 'as' | 'focus'>;
  isQueued: boolean;
}

export function Tag({ item, isQueued }: TagProps): JSX.Element | null {
  const tag = tagOf(item.as, isQueued);
  return tag ? (
    <div class="tag">
      <Icon name={tag.icon} /> {item.focus ? l10n.t('{0} · focus: {1}', tag.text, item.focus) : tag.text}
    </div>
  ) : null;
}

/** Every rewind can be undone, and so can the undoing, which may itself set messages aside. */
export function Rewound({ item }: { item: RewindItem }): JSX.Element {
  const [words, button] = wordsFor(item);
  return (
    <div class="rewound">
      <span>
        {words} <Link onClick={() => post({ type: 'rewind', seq: item.seq })}>{button}</Link>
      </span>
    </div>
  );
}

function wordsFor({ isUndo, setAside }: RewindItem): [words: string, button: string] {
  if (!isUndo) return [l10n.t('Chat and draft rewound'), l10n.t('Undo Rewind')];
  if (setAside === 0) return [l10n.t('Rewind undone'), l10n.t('Redo Rewind')];
  return setAside === 1
    ? [l10n.t('1 message is set aside, with its changes.'), l10n.t('Bring It Back')]
    : [l10n.t('{0} messages are set aside, with their changes.', setAside), l10n.t('Bring Them Back')];
}

function tagOf(as: MessageItem['as'], isQueued: boolean): { icon: string; text: string } | undefined {
  switch (as) {
    case 'task':
      return undefined;
    case 'goal':
      return { icon: 'target', text: l10n.t('Goal') };
    case 'compare':
    case 'explore':
    case 'plan':
      return { icon: lookOfRole(as).icon, text: lookOfRole(as).name };
    case 'steer':
      return { icon: 'compass', text: isQueued ? l10n.t('Steers after this step') : l10n.t('Steer') };
    case 'follow-up':
      return { icon: 'history', text: isQueued ? l10n.t('Follows when the run is done') : l10n.t('Follow-up') };
  }
}
