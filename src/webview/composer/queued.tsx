import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { QueuedItem } from '../../protocol/transcript/items.js';
import { IconButton } from '../controls.js';
import { post } from '../host.js';
import { onEnterOrEscape } from '../keys.js';
import { Tag } from '../transcript/messages.js';
import { Chips } from './chips.js';

/** A message that the model has not had yet. */
export function Queued({ item }: { item: QueuedItem }): JSX.Element {
  const [isEditing, setEditing] = useState(false);
  return (
    <div class="turn waiting">
      {!isEditing && <IconButton icon="edit" label={l10n.t('Edit This Message')} onClick={() => setEditing(true)} />}
      <IconButton
        icon="close"
        label={l10n.t('Withdraw This Message')}
        onClick={() => post({ type: 'change-queued', id: item.id })}
      />
      <div class="message queued">
        <Tag item={item} isQueued />
        {isEditing ? <Editor item={item} onDone={() => setEditing(false)} /> : <div class="words">{item.text}</div>}
        <Chips list={item.attached} />
      </div>
    </div>
  );
}

/** Any exit but Escape sends the edit. If the message was delivered meanwhile, the host returns the text. */
function Editor({ item, onDone }: { item: QueuedItem; onDone: () => void }): JSX.Element {
  const box = useRef<HTMLTextAreaElement>(null);
  const typed = useRef(item.text);
  useLayoutEffect(() => {
    box.current?.focus();
    box.current?.setSelectionRange(item.text.length, item.text.length);
    return () => {
      if (typed.current !== item.text)
        post({ type: 'change-queued', id: item.id, text: typed.current.trim() || undefined });
    };
  }, []);
  const cancel = (): void => {
    typed.current = item.text;
    onDone();
  };
  return (
    <textarea
      ref={box}
      rows={1}
      aria-label={l10n.t('Queued message')}
      defaultValue={item.text}
      onInput={(event) => (typed.current = event.currentTarget.value)}
      onKeyDown={onEnterOrEscape(onDone, cancel)}
      onBlur={onDone}
    />
  );
}
