import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { ShownChips } from '../../protocol/page/chips.js';
import { Button } from '../controls.js';
import { lookUp } from '../host.js';
import { onEnterOrEscape } from '../keys.js';
import { Chips } from './chips.js';

/** A message as it is being edited. */
export interface Rewrite {
  text: string;
  /** The ids of the chips that have been removed. */
  removed: string[];
}

interface MessageEditorProps {
  /** The message's id in the queue, or its number in the log. */
  message: string;
  rewrite: Rewrite;
  label: string;
  button: string;
  onChange: (rewrite: Rewrite) => void;
  onDone: (rewrite: Rewrite) => void;
  onCancel: () => void;
  children?: ComponentChildren;
}

/** Edits a message in its place, with the chips that its new text gives it. */
export function MessageEditor(props: MessageEditorProps): JSX.Element {
  const { message, rewrite, label, button, onChange, onDone, onCancel, children } = props;
  const { text, removed } = rewrite;
  const box = useRef<HTMLTextAreaElement>(null);
  const [shown, setShown] = useState<ShownChips>();
  useLayoutEffect(() => {
    box.current?.focus();
    box.current?.setSelectionRange(text.length, text.length);
  }, []);
  useEffect(() => {
    const cancelled = new AbortController();
    void lookUp('chips', message, text).then((found) => cancelled.signal.aborted || setShown(found));
    return () => cancelled.abort();
  }, [message, text]);

  const finish = (): void => {
    const typed = box.current?.value ?? text;
    if (typed.trim() !== '') onDone({ text: typed, removed });
  };
  const remove = ({ id }: { id: string }): void => {
    onChange({ text, removed: [...removed, id] });
    box.current?.focus();
  };
  return (
    <>
      <textarea
        ref={box}
        rows={1}
        value={text}
        aria-label={label}
        onInput={({ currentTarget }) => onChange({ text: currentTarget.value, removed })}
        onKeyDown={onEnterOrEscape(finish, onCancel)}
      />
      <Chips
        list={shown?.chips.filter(({ id }) => !removed.includes(id))}
        unknown={shown?.unknownMentions}
        onRemove={remove}
      />
      {children}
      <div class="buttons">
        <Button primary disabled={text.trim() === ''} onClick={finish}>
          {button}
        </Button>
        <Button onClick={onCancel}>{l10n.t('Cancel')}</Button>
      </div>
    </>
  );
}
