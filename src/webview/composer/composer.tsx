import type { JSX, TargetedKeyboardEvent } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { Completion } from '../../protocol/page/messages.js';
import type { Status } from '../../protocol/page/status.js';
import { IconButton, takeFocus } from '../controls.js';
import { act, post, useHostMessages } from '../host.js';
import { isComposing } from '../keys.js';
import { Toolbar } from '../toolbar.js';
import { useKeptFocus } from '../use-kept-focus.js';
import { Chips } from './chips.js';
import { Completions, COMPLETIONS_ID } from './completions.js';
import { useBoxText } from './use-box-text.js';
import { useCompletion } from './use-completion.js';
import { useRecall } from './use-recall.js';

export function Composer({ isRunning, status }: { isRunning: boolean; status: Status | undefined }): JSX.Element {
  const boxText = useBoxText();
  const { text } = boxText;
  /** Where the user last typed. Text that comes in any other way is not completed. */
  const [caret, setCaret] = useState(0);
  /** The focus that goes with each steer until the run ends. Undefined while its field is hidden. */
  const [focus, setFocus] = useState<string>();
  /** An Enter or Tab that was pressed before the word's completions arrived. */
  const [pendingKey, setPendingKey] = useState<string>();
  const box = useRef<HTMLTextAreaElement>(null);
  const completing = useCompletion(text, caret);
  const isListed = Boolean(completing?.options.length);

  useKeptFocus(box);
  useHostMessages((message) => {
    if (message.type === 'give-back' || message.type === 'input') setCaret(0);
  });
  useEffect(() => setFocus(undefined), [isRunning]);

  const type = (typed: string, at = 0): void => {
    boxText.type(typed);
    setCaret(at);
    setPendingKey(undefined);
  };
  const recall = useRecall(type);
  const send = (whileRunning: 'steer' | 'follow-up'): void => {
    if (!boxText.send(whileRunning, focus?.trim() || undefined)) return;
    setCaret(0);
    recall.end();
  };
  const take = ({ insert, mention }: Completion): void => {
    if (!completing || !box.current) return;
    box.current.setRangeText(`${insert} `, completing.start, completing.end, 'end');
    type(box.current.value);
    if (mention !== undefined) post({ type: 'mention', mention });
  };
  const finish = (key: string): void => {
    const option = completing?.options[key === 'Tab' ? Math.max(0, completing.active) : completing.active];
    // A command that is typed in full needs no completing.
    if (option && !(key === 'Enter' && option.mention === undefined && option.insert === text)) take(option);
    else if (key === 'Enter') send('steer');
  };
  useLayoutEffect(() => {
    if (pendingKey === undefined || completing?.isStale) return;
    setPendingKey(undefined);
    finish(pendingKey);
  });

  const onKeyDown = (event: TargetedKeyboardEvent<HTMLTextAreaElement>): void => {
    const { key, shiftKey, altKey, currentTarget } = event;
    if (isComposing(event) || shiftKey) return;
    const isArrow = key === 'ArrowUp' || key === 'ArrowDown';
    if (key === 'Enter' && altKey) send('follow-up');
    else if (key === 'Enter' || (key === 'Tab' && completing)) (completing?.isStale ? setPendingKey : finish)(key);
    else if (key === 'Escape' && completing) completing.dismiss();
    else if (isArrow && isListed) completing?.move(key === 'ArrowUp' ? -1 : 1);
    else if (!isArrow || altKey || !recall.step(key, currentTarget)) return;
    event.preventDefault();
  };

  const onChip = (request: 'show-chip' | 'remove-chip', id: string): void => {
    post({ type: request, id });
    box.current?.focus();
  };
  const hint = takesAnswer(status)
    ? l10n.t('Enter answers · Alt+Enter queues a follow-up')
    : l10n.t('Enter steers · Alt+Enter queues a follow-up');
  return (
    <div class="composer">
      {completing && isListed && <Completions completing={completing} onTake={take} />}
      {focus !== undefined && <FocusField focus={focus} onInput={setFocus} onDone={() => box.current?.focus()} />}
      <Chips
        list={status?.chips}
        onShow={({ id }) => onChip('show-chip', id)}
        onRemove={({ id }) => onChip('remove-chip', id)}
      />
      <textarea
        ref={box}
        rows={1}
        value={text}
        aria-label={l10n.t('Message to Tiller')}
        aria-describedby={isRunning ? 'hint' : undefined}
        aria-autocomplete="list"
        aria-controls={isListed ? COMPLETIONS_ID : undefined}
        aria-activedescendant={
          completing && completing.active >= 0 && isListed ? `${COMPLETIONS_ID}-${completing.active}` : undefined
        }
        placeholder={placeholderFor(isRunning, status)}
        onInput={({ currentTarget }) => type(currentTarget.value, currentTarget.selectionStart)}
        onKeyDown={onKeyDown}
        onKeyUp={({ currentTarget }) => currentTarget.selectionStart !== caret && setCaret(0)}
        onMouseDown={() => setCaret(0)}
        onBlur={() => setCaret(0)}
      />
      {isRunning && (
        <div id="hint" class="hint">
          {hint}
        </div>
      )}
      <Toolbar status={status}>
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
          disabled={!boxText.canSend}
          onClick={() => send('steer')}
        />
      </Toolbar>
    </div>
  );
}

interface FocusFieldProps {
  focus: string;
  onInput: (focus: string) => void;
  onDone: () => void;
}

function FocusField({ focus, onInput, onDone }: FocusFieldProps): JSX.Element {
  return (
    <label class="focus">
      {l10n.t('Focus')}
      <input
        ref={takeFocus}
        value={focus}
        placeholder={l10n.t('a file or a topic')}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={(event) => event.key === 'Enter' && !isComposing(event) && setTimeout(onDone)}
      />
    </label>
  );
}

function takesAnswer(status: Status | undefined): boolean {
  return status?.question?.kind === 'ask' || status?.question?.kind === 'plan';
}

function placeholderFor(isRunning: boolean, status: Status | undefined): string {
  if (takesAnswer(status))
    return status?.question?.kind === 'plan'
      ? l10n.t('Say yes, or what should change…')
      : l10n.t('Answer in your own words…');
  if (isRunning) return l10n.t('Steer Tiller…');
  return status?.moreAttempts === undefined
    ? l10n.t('Describe a task, or type @ or /')
    : l10n.t('Tell Tiller what to try next…');
}
