import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { QueuedItem } from '../../protocol/transcript/items.js';
import { Icon, IconButton } from '../controls.js';
import { post } from '../host.js';
import { Tag } from '../transcript/messages.js';
import { Chips } from './chips.js';
import { MessageEditor, type Rewrite } from './message-editor.js';

/** A message that the model has not had yet. */
export function Queued({ item }: { item: QueuedItem }): JSX.Element {
  const [isEditing, setEditing] = useState(false);
  if (isEditing) return <QueuedEditor item={item} onDone={() => setEditing(false)} />;
  return (
    <div class="turn waiting">
      <IconButton icon="edit" label={l10n.t('Edit This Message')} onClick={() => setEditing(true)} />
      <IconButton
        icon="close"
        label={l10n.t('Withdraw This Message')}
        onClick={() => post({ type: 'withdraw-queued', id: item.id })}
      />
      <div class="message queued">
        <Tag item={item} isQueued />
        <div class="words">{item.text}</div>
        <Chips list={item.attached} />
      </div>
    </div>
  );
}

/** The host holds the message back meanwhile. It gets every key, since the page can be gone at any time. */
function QueuedEditor({ item: { id, text }, onDone }: { item: QueuedItem; onDone: () => void }): JSX.Element {
  const [rewrite, setRewrite] = useState<Rewrite>({ text, removed: [] });
  /** What the host is told when the editor goes. */
  const last = useRef<Rewrite & { step: 'save' | 'leave' }>({ ...rewrite, step: 'leave' });
  useLayoutEffect(() => {
    post({ type: 'edit-queued', id, step: 'begin', text });
    return () => post({ type: 'edit-queued', id, ...last.current });
  }, []);
  const change = (changed: Rewrite): void => {
    last.current = { ...changed, step: 'leave' };
    setRewrite(changed);
    post({ type: 'edit-queued', id, step: 'type', ...changed });
  };
  const end = (step: 'save' | 'leave', final: Rewrite): void => {
    last.current = { ...final, step };
    onDone();
  };
  return (
    <div class="turn waiting editing" data-kept>
      <div class="message queued">
        <div class="tag">
          <Icon name="debug-pause" /> {l10n.t('Waits while you edit it')}
        </div>
        <MessageEditor
          message={id}
          rewrite={rewrite}
          label={l10n.t('Queued message')}
          button={l10n.t('Save')}
          onChange={change}
          onDone={(final) => end('save', final)}
          onCancel={() => end('leave', { text, removed: [] })}
        />
      </div>
    </div>
  );
}
