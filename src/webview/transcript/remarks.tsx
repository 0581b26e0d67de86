import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { RemarkItem, RetryItem } from '../../protocol/transcript/items.js';
import { wordsOfRemark } from '../../protocol/transcript/remark-words.js';
import { Icon, Prose } from '../controls.js';
import { Step } from './steps.js';

export function Remark({ item }: { item: RemarkItem | RetryItem }): JSX.Element {
  const words = wordsOfRemark(item);
  const body =
    item.about === 'pruned'
      ? l10n.t(
          "The model's window was nearly full, so it now gets less of the tools' output. Your messages are kept word for word.",
        )
      : item.body;
  if ('sentence' in words) return <Sentence icon={words.icon} text={words.sentence} detail={body} />;
  return (
    <Step state="unused" icon={words.icon} verb={words.verb} subject={'subject' in item ? item.subject : ''} summary="">
      <Prose text={body} />
    </Step>
  );
}

/** A row that wraps, so that a narrow sidebar cuts off none of it. */
function Sentence({ icon, text, detail }: { icon: string; text: string; detail: string }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const words = (
    <>
      <Icon name={icon} />
      <span class="text">{text}</span>
    </>
  );
  return (
    <div class="step sentence">
      {detail ? (
        <button type="button" class="line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {words}
          <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
        </button>
      ) : (
        <div class="line">{words}</div>
      )}
      {isOpen && <Prose text={detail} />}
    </div>
  );
}

/** Folded, also while it streams. Its latest line shows that the model is at work. */
export function Reasoning({ text, isStreaming }: { text: string; isStreaming: boolean }): JSX.Element {
  const plain = text.replace(/^\*\*(.*)\*\*$/gm, '$1');
  const lines = plain.trim().split('\n');
  return (
    <Step
      state="unused"
      icon="lightbulb"
      verb={isStreaming ? l10n.t('Thinking') : l10n.t('Thought')}
      subject={lines.at(isStreaming ? -1 : 0) ?? ''}
      summary=""
    >
      <Prose text={plain} />
    </Step>
  );
}
