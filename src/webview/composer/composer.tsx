import type { JSX, TargetedKeyboardEvent } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { Status } from '../../protocol/page/status.js';
import { IconButton, takeFocus } from '../controls.js';
import { act, post, useHostMessages } from '../host.js';
import { isComposing } from '../keys.js';
import { Toolbar } from '../toolbar.js';
import { useKeptFocus } from '../use-kept-focus.js';
import { Chips } from './chips.js';
import { Completions, COMPLETIONS_ID } from './completions.js';
import { Help } from './help.js';
import { KeyQueue, type KeyTarget, type Press } from './key-queue.js';
import { useBoxText } from './use-box-text.js';
import { useCompletion } from './use-completion.js';
import { useRecall } from './use-recall.js';

export function Composer({ isRunning, status }: { isRunning: boolean; status: Status | undefined }): JSX.Element {
  const boxText = useBoxText();
  const { text } = boxText;
  /** Where in the unsent text the user last typed. Text that comes in any other way is not completed. */
  const [caret, setCaret] = useState(0);
  /** The focus that goes with each steer until the run ends. Undefined while its field is hidden. */
  const [focus, setFocus] = useState<string>();
  const [showsHelp, setShowsHelp] = useState(false);
  const box = useRef<HTMLTextAreaElement>(null);
  const completing = useCompletion(boxText.unsent(), caret);
  const isListed = Boolean(completing?.options.length);

  useKeptFocus(box);
  useHostMessages((message) => {
    if (message.type === 'give-back' || message.type === 'input') setCaret(0);
    if (message.type === 'help' || message.type === 'input') setShowsHelp(message.type === 'help');
  });
  useEffect(() => setFocus(undefined), [isRunning]);

  const caretIn = ({ value, selectionStart }: HTMLTextAreaElement): number =>
    Math.max(0, selectionStart - (value.length - boxText.unsent().length));
  const type = (typed: string, field?: HTMLTextAreaElement): void => {
    boxText.type(typed);
    setCaret(field ? caretIn(field) : 0);
  };
  const recall = useRecall(type);
  const keyTarget: KeyTarget = {
    unsent: boxText.unsent,
    send(whileRunning, length) {
      if (!boxText.send(whileRunning, focus?.trim() || undefined, length)) return false;
      setCaret(0);
      setShowsHelp(false);
      if (boxText.unsent() === '') recall.end();
      return true;
    },
    take({ insert, mention }, start, end) {
      const before = boxText.unsent();
      const fromEnd = box.current ? box.current.value.length - box.current.selectionEnd : 0;
      const whole = boxText.typeUnsent(`${before.slice(0, start)}${insert} ${before.slice(end)}`);
      // Set here, since a redraw would move the caret to the end.
      if (box.current) box.current.value = whole;
      box.current?.setSelectionRange(whole.length - fromEnd, whole.length - fromEnd);
      setCaret(0);
      if (mention !== undefined) post({ type: 'mention', mention });
    },
  };
  // A key that has waited acts on the latest state.
  const target = useRef(keyTarget);
  target.current = keyTarget;
  const [keys] = useState(() => new KeyQueue(() => target.current));
  const press = (option: Press['option'], sends?: Press['sends']): void => {
    const at = completing ? caret : boxText.unsent().length;
    void keys.add({ word: completing?.word ?? '', caret: at, option, sends });
  };

  const onKeyDown = (event: TargetedKeyboardEvent<HTMLTextAreaElement>): void => {
    const { key, shiftKey, altKey, currentTarget } = event;
    if (isComposing(event) || shiftKey) return;
    const isArrow = key === 'ArrowUp' || key === 'ArrowDown';
    if (key === 'Enter' && altKey) press(undefined, 'follow-up');
    else if (key === 'Enter') press(completing?.optionFor(key), 'steer');
    else if (key === 'Tab' && completing) press(completing.optionFor(key));
    else if (key === 'Escape' && completing) completing.dismiss();
    else if (key === 'Escape' && showsHelp) setShowsHelp(false);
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
      {completing && isListed && <Completions completing={completing} onTake={press} />}
      {showsHelp && !isListed && <Help onClose={() => setShowsHelp(false)} />}
      {focus !== undefined && <FocusField focus={focus} onInput={setFocus} onDone={() => box.current?.focus()} />}
      <Chips
        list={status?.chips}
        unknown={status?.unknownMentions.filter(({ word }) => !isListed || !completing?.word.startsWith(word))}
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
        onInput={({ currentTarget }) => type(currentTarget.value, currentTarget)}
        onKeyDown={onKeyDown}
        onKeyUp={({ currentTarget }) => caretIn(currentTarget) !== caret && setCaret(0)}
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
          onClick={() => press(undefined, 'steer')}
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
