import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { RemarkItem } from '../../protocol/transcript/items.js';
import { Step } from './steps.js';

type Look = { icon: string; verb: string; subject?: string; body?: string };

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

function lookOf({ about }: RemarkItem): Look {
  const compacted = { icon: 'fold', verb: l10n.t('Compacted') };
  const nudged = { icon: 'megaphone', verb: l10n.t('Nudged') };
  const looks: Record<RemarkItem['about'], Look> = {
    retry: { icon: 'refresh', verb: l10n.t('Retry') },
    fallback: { icon: 'arrow-swap', verb: l10n.t('Switched to') },
    context: { icon: 'attach', verb: l10n.t('Attached') },
    pruned: {
      ...compacted,
      subject: l10n.t('old tool output'),
      body: l10n.t(
        "The model's window was nearly full, so it now gets less of the tools' output. Your messages are kept word for word.",
      ),
    },
    summarised: { ...compacted, subject: l10n.t('earlier steps, into a summary') },
    dropped: { ...compacted, subject: l10n.t('earlier steps; the summary failed') },
    errors: { ...nudged, subject: l10n.t('several calls failed in a row') },
    circle: { ...nudged, subject: l10n.t('it is repeating itself') },
    markup: { ...nudged, subject: l10n.t('it wrote a call as text') },
    hook: { icon: 'symbol-event', verb: l10n.t('Hook') },
    'hook-failed': { icon: 'warning', verb: l10n.t('Hook failed') },
    trusted: { icon: 'workspace-trusted', verb: l10n.t('Trusted') },
    distrusted: { icon: 'workspace-untrusted', verb: l10n.t('Left out') },
    improve: {
      icon: 'sparkle',
      verb: l10n.t('Improve'),
      subject: l10n.t('the last answer'),
      body: l10n.t('The model was asked to write its last answer anew.'),
    },
    'sent-back': { icon: 'reply', verb: l10n.t('Sent back') },
    test: { icon: 'beaker', verb: l10n.t('A/B test') },
    'cut-off': { ...nudged, subject: l10n.t('its reply reached the token limit') },
  };
  return looks[about];
}
