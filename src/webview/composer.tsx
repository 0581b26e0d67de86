import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Icon, IconButton } from './controls.js';
import { act, post, useHostMessages } from './host.js';
import type { Status } from './protocol.js';

export function Composer({ isRunning, status }: { isRunning: boolean; status: Status | undefined }): JSX.Element {
  const [text, setText] = useState('');
  /** Undefined while its field is hidden. It goes with each steer until the run ends. */
  const [focus, setFocus] = useState<string>();
  const focusBox = useRef<HTMLInputElement>(null);
  const box = useRef<HTMLTextAreaElement>(null);

  useHostMessages((message) => {
    if (message.type === 'focus') box.current?.focus();
    if (message.type === 'give-back') setText((typed) => [message.text, typed].filter(Boolean).join('\n\n'));
  });
  useEffect(() => {
    // The editor gives the focus to the page, and the page has one place for it.
    const takeFocus = (): void => {
      if (document.activeElement === document.body) box.current?.focus();
    };
    if (document.hasFocus()) takeFocus();
    window.addEventListener('focus', takeFocus);
    return () => window.removeEventListener('focus', takeFocus);
  }, []);

  useEffect(() => setFocus(undefined), [isRunning]);
  useLayoutEffect(() => focusBox.current?.focus(), [focus === undefined]);

  const type = (typed: string): void => {
    setText(typed);
    post({ type: 'typed', text: typed });
  };
  const send = (whileRunning: 'steer' | 'follow-up'): void => {
    if (text.trim() === '') return;
    setText('');
    post({ type: 'send', text, whileRunning, focus: focus?.trim() || undefined });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send(event.altKey ? 'follow-up' : 'steer');
  };

  const hint = l10n.t('Enter steers · Alt+Enter queues a follow-up');
  return (
    <div class="composer">
      {focus !== undefined && (
        <label class="focus">
          {l10n.t('Focus')}
          <input
            ref={focusBox}
            value={focus}
            placeholder={l10n.t('a file or a topic')}
            onInput={(event) => setFocus(event.currentTarget.value)}
            onKeyDown={({ key, isComposing }) =>
              key === 'Enter' && !isComposing && setTimeout(() => box.current?.focus())
            }
          />
        </label>
      )}
      <textarea
        ref={box}
        rows={1}
        value={text}
        aria-label={l10n.t('Message to Tiller')}
        aria-describedby={isRunning ? 'hint' : undefined}
        placeholder={isRunning ? l10n.t('Steer Tiller…') : l10n.t('Describe a task, or type /goal')}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {isRunning && (
        <div id="hint" class="hint">
          {hint}
        </div>
      )}
      <div class="toolbar">
        <button type="button" class="model" title={l10n.t('Set Up Model')} onClick={() => act('set-up-model')}>
          {status && (status.model ?? l10n.t('No model'))}
        </button>
        {status?.folder && (
          <span class="place" title={l10n.t('This chat works in {0}', status.folder)}>
            <Icon name="folder" /> {status.folder}
          </span>
        )}
        <button
          type="button"
          class="switch"
          role="switch"
          aria-checked={status?.triesEveryRun ?? false}
          title={l10n.t('After every run, put the changes in your files on trial')}
          onClick={() => act('toggle-try')}
        >
          {l10n.t('Auto Try')}
        </button>
        {isRunning && (
          <IconButton
            icon="pin"
            label={focus === undefined ? l10n.t('Set a Focus for Steers') : l10n.t('Clear the Focus')}
            onClick={() => setFocus(focus === undefined ? '' : undefined)}
          />
        )}
        {isRunning && <IconButton icon="stop-circle" label={l10n.t('Stop')} onClick={() => act('stop')} />}
        <IconButton
          icon="arrow-up"
          label={isRunning ? l10n.t('Steer') : l10n.t('Send')}
          disabled={text.trim() === ''}
          onClick={() => send('steer')}
        />
      </div>
    </div>
  );
}
