import type { ComponentChildren, JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { Blocker, PageAction } from '../../protocol/page/status.js';
import type { LeftOutItem, OutcomeItem, WarningItem } from '../../protocol/transcript/items.js';
import { wordsOfLeftOut, wordsOfOutcome, wordsOfWarning } from '../../protocol/transcript/notice-words.js';
import { Button, Fold, Icon } from '../controls.js';
import { act } from '../host.js';

interface NoticeProps {
  level: 'pass' | 'info' | 'warning' | 'error';
  title: string;
  detail?: string;
  output?: string;
  remedies?: { label: string; action: PageAction }[];
}

type NoticeFrameProps = Omit<NoticeProps, 'remedies'> & { children: ComponentChildren };

export function BlockerNotice({ blocker: { title, detail, remedy } }: { blocker: Blocker }): JSX.Element {
  return <Notice level="info" title={title} detail={detail} remedies={[remedy]} />;
}

export function LeftOutNotice({ item }: { item: LeftOutItem }): JSX.Element {
  return <Notice level="info" {...wordsOfLeftOut(item)} />;
}

export function WarningNotice({ item }: { item: WarningItem }): JSX.Element {
  const openSettings = { label: l10n.t('Open Settings'), action: 'model-settings' } as const;
  const remedies: Partial<Record<WarningItem['warning']['kind'], NoticeProps['remedies']>> = {
    'no-images': [{ label: l10n.t('Pick Model'), action: 'pick-model' }],
    'no-price': [openSettings],
    'prompt-cut': [openSettings],
  };
  return <Notice level="warning" {...wordsOfWarning(item)} remedies={remedies[item.warning.kind]} />;
}

interface OutcomeProps {
  item: OutcomeItem;
  canContinue: boolean;
  moreAttempts: number | undefined;
}

/** Only the last item of a conversation can be continued, so only that item offers remedies. */
export function Outcome({ item, canContinue, moreAttempts }: OutcomeProps): JSX.Element {
  const { title, detail } = wordsOfOutcome(item);
  const notice = { title, ...noticeFor(item.outcome, moreAttempts) };
  // At the end, some notices hide the event's detail, because the verdict below has the figures.
  return canContinue ? <Notice detail={detail} {...notice} /> : <Notice {...notice} detail={detail} remedies={[]} />;
}

function Notice({ remedies = [], ...frame }: NoticeProps): JSX.Element {
  return (
    <NoticeFrame {...frame}>
      {remedies.length > 0 &&
        remedies.map(({ label, action }, index) => (
          <Button primary={index === 0 && action !== 'leave-goal'} onClick={() => act(action)}>
            {label}
          </Button>
        ))}
    </NoticeFrame>
  );
}

/** `children` are the notice's buttons. */
export function NoticeFrame({ level, title, detail, output, children }: NoticeFrameProps): JSX.Element {
  return (
    <div class={`notice ${level}`} role={level === 'error' ? 'alert' : 'status'}>
      <Icon name={level} />
      <div class="text">
        <div class="title">{title}</div>
        {detail && <div class="detail">{detail}</div>}
        {output && <Fold label={l10n.t('Output')} text={output} />}
        {children && <div class="buttons">{children}</div>}
      </div>
    </div>
  );
}

function noticeFor(outcome: OutcomeItem['outcome'], moreAttempts: number | undefined): Omit<NoticeProps, 'title'> {
  const retry = { label: l10n.t('Try Again'), action: 'go-on' } as const;
  const goOn = { label: l10n.t('Continue'), action: 'go-on' } as const;
  const setUp = { label: l10n.t('Set Up Model'), action: 'set-up-model' } as const;
  const abandon = { label: l10n.t('Abandon Goal'), action: 'leave-goal' } as const;
  switch (outcome) {
    case 'achieved':
      return { level: 'pass', detail: '' };
    case 'met-already':
      return {
        level: 'pass',
        detail: l10n.t('If there is work to do all the same, it can run as a task with this check.'),
        remedies: [{ label: l10n.t('Run as a Task'), action: 'run-as-task' }],
      };
    case 'qualified':
      return { level: 'warning', detail: '', remedies: [{ label: l10n.t('Send It Back'), action: 'go-on' }] };
    case 'blocked': {
      if (moreAttempts === undefined)
        return { level: 'warning', detail: '', remedies: [{ label: l10n.t('Keep Trying'), action: 'go-on' }] };
      const label = moreAttempts === 1 ? l10n.t('1 More Attempt') : l10n.t('{0} More Attempts', moreAttempts);
      return {
        level: 'warning',
        detail: l10n.t('What should Tiller try next? Say it below.'),
        remedies: [{ label, action: 'go-on' }, abandon],
      };
    }
    case 'impasse':
      return {
        level: 'warning',
        detail: l10n.t('The model says above why this cannot be done honestly. Answer it below.'),
        remedies: moreAttempts === undefined ? [] : [abandon],
      };
    case 'not-run':
      return { level: 'warning', detail: '' };
    case 'no-check':
      return { level: 'info', remedies: [{ label: l10n.t('Pick a Command…'), action: 'run-goal' }] };
    case 'set-up':
      return { level: 'error', remedies: [retry, { label: l10n.t('Pick Another Command…'), action: 'run-goal' }] };
    case 'stopped':
      return { level: 'info', remedies: [goOn] };
    case 'silent':
      return { level: 'info', remedies: [retry] };
    case 'turns':
    case 'budget':
    case 'cap':
      return { level: 'info', remedies: [goOn] };
    case 'policy':
      return { level: 'error', remedies: [{ label: l10n.t('Open Policy…'), action: 'open-policy' }, retry] };
    case 'stalled':
      return { level: 'warning', remedies: [goOn] };
    case 'overflow':
      return { level: 'error', remedies: [setUp, retry, { label: l10n.t('New Chat'), action: 'new-chat' }] };
    case 'key':
      return { level: 'error', remedies: [setUp, retry] };
    case 'unreachable':
      return { level: 'error', remedies: [retry, setUp] };
    case 'not-found':
      return { level: 'error', remedies: [setUp, retry] };
    case 'server':
      return { level: 'error', remedies: [retry, { label: l10n.t('Pick Model'), action: 'pick-model' }] };
    case 'quota':
      return { level: 'error', remedies: [{ label: l10n.t('Pick Model'), action: 'pick-model' }, retry] };
    case 'request':
      return { level: 'error', remedies: [retry, setUp] };
    case 'agent-missing':
    case 'agent-sign-in':
    case 'agent-failed':
      return { level: 'error', remedies: [retry, { label: l10n.t('Pick Model'), action: 'pick-model' }] };
    case 'refused':
    case 'internal':
      return { level: 'error', remedies: [retry, { label: l10n.t('Show Log'), action: 'show-log' }] };
  }
}
