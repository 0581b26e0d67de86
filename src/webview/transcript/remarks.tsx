import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { RemarkItem } from '../../protocol/transcript/items.js';
import { Step } from './steps.js';

export function Remark({ item }: { item: RemarkItem }): JSX.Element {
  const { icon, verb, subject = item.subject, body = item.body } = lookOf(item);
  return (
    <Step
      state="unused"
      icon={icon}
      verb={verb}
      subject={subject}
      summary={item.seconds && l10n.t('after {0} s', item.seconds)}
    >
      <Prose text={body} />
    </Step>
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

function Prose({ text }: { text: string }): JSX.Element {
  return (
    <div class="prose" tabIndex={0}>
      {text.trim()}
    </div>
  );
}

function lookOf({ about }: RemarkItem): { icon: string; verb: string; subject?: string; body?: string } {
  const compacted = { icon: 'fold', verb: l10n.t('Compacted') };
  const nudged = { icon: 'megaphone', verb: l10n.t('Nudged') };
  switch (about) {
    case 'retry':
      return { icon: 'refresh', verb: l10n.t('Retry') };
    case 'fallback':
      return { icon: 'arrow-swap', verb: l10n.t('Switched to') };
    case 'context':
      return { icon: 'attach', verb: l10n.t('Attached') };
    case 'pruned':
      return {
        ...compacted,
        subject: l10n.t('old tool output'),
        body: l10n.t(
          "The model's window was nearly full, so it now gets less of the tools' output. Your messages are kept word for word.",
        ),
      };
    case 'summarised':
      return { ...compacted, subject: l10n.t('earlier steps, into a summary') };
    case 'dropped':
      return { ...compacted, subject: l10n.t('earlier steps; the summary failed') };
    case 'errors':
      return { ...nudged, subject: l10n.t('several calls failed in a row') };
    case 'circle':
      return { ...nudged, subject: l10n.t('it is repeating itself') };
    case 'markup':
      return { ...nudged, subject: l10n.t('it wrote a call as text') };
    case 'hook':
      return { icon: 'symbol-event', verb: l10n.t('Hook') };
    case 'hook-failed':
      return { icon: 'warning', verb: l10n.t('Hook failed') };
    case 'trusted':
      return { icon: 'workspace-trusted', verb: l10n.t('Trusted') };
    case 'distrusted':
      return { icon: 'workspace-untrusted', verb: l10n.t('Left out') };
    case 'improve':
      return {
        icon: 'sparkle',
        verb: l10n.t('Improve'),
        subject: l10n.t('the last answer'),
        body: l10n.t('The model was asked to write its last answer anew.'),
      };
    case 'sent-back':
      return { icon: 'reply', verb: l10n.t('Sent back') };
    case 'test':
      return { icon: 'beaker', verb: l10n.t('A/B test') };
    case 'cut-off':
      return { ...nudged, subject: l10n.t('its reply reached the token limit') };
  }
}
