import type { ComponentChildren, JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { Blocker, PageAction } from '../../protocol/page/status.js';
import type { LeftOutItem, OutcomeItem, WarningItem } from '../../protocol/transcript/items.js';
import { Button, Icon } from '../controls.js';
import { act } from '../host.js';

interface NoticeProps {
  level: 'pass' | 'info' | 'warning' | 'error';
  title: string;
  detail?: string;
  remedies?: { label: string; action: PageAction }[];
}

type NoticeFrameProps = Omit<NoticeProps, 'remedies'> & { children: ComponentChildren };

export function BlockerNotice({ blocker: { title, detail, remedy } }: { blocker: Blocker }): JSX.Element {
  return <Notice level="info" title={title} detail={detail} remedies={[remedy]} />;
}

export function LeftOutNotice({ item }: { item: LeftOutItem }): JSX.Element {
  const lines = item.paths.map(({ path, bytes, kind }) => {
    const megabytes = Math.ceil(bytes / 2 ** 20);
    return kind === 'build'
      ? l10n.t('{0} ({1} MB) starts empty.', path, megabytes)
      : l10n.t('{0} ({1} MB) is read-only or missing.', path, megabytes);
  });
  return <Notice level="info" title={l10n.t('Too large to copy for commands')} detail={lines.join('\n')} />;
}

export function WarningNotice({ item }: { item: WarningItem }): JSX.Element {
  return <Notice level="warning" {...describeWarning(item.warning)} />;
}

function describeWarning(warning: WarningItem['warning']): Omit<NoticeProps, 'level'> {
  const openSettings = { label: l10n.t('Open Settings'), action: 'model-settings' } as const;
  switch (warning.kind) {
    case 'mcp-file':
      return { title: l10n.t('Some MCP servers are left out'), detail: warning.message };
    case 'mcp-start':
      return { title: l10n.t('The MCP server {0} failed to start', warning.server), detail: warning.message };
    case 'role-file':
      return { title: l10n.t('A role has an error'), detail: warning.message };
    case 'damaged-content':
      return { title: l10n.t('Part of this chat is damaged'), detail: warning.message };
    case 'idle-policy':
      return { title: l10n.t('Part of the policy has no effect'), detail: warning.message };
    case 'no-images':
      return {
        title: l10n.t('Images are left out'),
        detail: l10n.t('{0} did not take the images, so it got the conversation without them.', warning.model),
        remedies: [{ label: l10n.t('Pick Model'), action: 'pick-model' }],
      };
    case 'log-gap':
      return {
        title: l10n.t('The audit log has a gap'),
        detail: l10n.t('It did not end where it should have when this chat was opened. Its latest events may be lost.'),
      };
    case 'no-price':
      return {
        title: l10n.t('The budget does not hold for this model'),
        detail: l10n.t('The price of {0} is unknown. Set it, and its requests will count.', warning.model),
        remedies: [openSettings],
      };
    case 'prompt-cut':
      return {
        title: l10n.t('The server seems to drop part of the prompt'),
        detail: l10n.t(
          "About {0} tokens were sent, and {1} read {2}. Raise the server's window, or set the model's context window so that Tiller compacts in time.",
          warning.sent,
          warning.model,
          warning.read,
        ),
        remedies: [openSettings],
      };
  }
}

interface OutcomeProps {
  item: OutcomeItem;
  canContinue: boolean;
  moreAttempts: number | undefined;
}

/** Only the last item of a conversation can be continued, so only that item offers remedies. */
export function Outcome({ item: { outcome, detail }, canContinue, moreAttempts }: OutcomeProps): JSX.Element {
  const notice = noticeFor(outcome, moreAttempts);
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
export function NoticeFrame({ level, title, detail, children }: NoticeFrameProps): JSX.Element {
  return (
    <div class={`notice ${level}`} role={level === 'error' ? 'alert' : 'status'}>
      <Icon name={level} />
      <div class="text">
        <div class="title">{title}</div>
        {detail && <div class="detail">{detail}</div>}
        {children && <div class="buttons">{children}</div>}
      </div>
    </div>
  );
}

function noticeFor(outcome: OutcomeItem['outcome'], moreAttempts: number | undefined): NoticeProps {
  const retry = { label: l10n.t('Try Again'), action: 'go-on' } as const;
  const goOn = { label: l10n.t('Continue'), action: 'go-on' } as const;
  const setUp = { label: l10n.t('Set Up Model'), action: 'set-up-model' } as const;
  const abandon = { label: l10n.t('Abandon Goal'), action: 'leave-goal' } as const;
  switch (outcome) {
    case 'achieved':
      return { level: 'pass', title: l10n.t('Goal achieved'), detail: '' };
    case 'met-already':
      return {
        level: 'pass',
        title: l10n.t('The check passes already'),
        detail: l10n.t('If there is work to do all the same, it can run as a task with this check.'),
        remedies: [{ label: l10n.t('Run as a Task'), action: 'run-as-task' }],
      };
    case 'qualified':
      return {
        level: 'warning',
        title: l10n.t('It passes, with findings'),
        detail: '',
        remedies: [{ label: l10n.t('Send It Back'), action: 'go-on' }],
      };
    case 'blocked': {
      const title = l10n.t('Out of attempts');
      if (moreAttempts === undefined)
        return { level: 'warning', title, detail: '', remedies: [{ label: l10n.t('Keep Trying'), action: 'go-on' }] };
      const label = moreAttempts === 1 ? l10n.t('1 More Attempt') : l10n.t('{0} More Attempts', moreAttempts);
      return {
        level: 'warning',
        title,
        detail: l10n.t('What should Tiller try next? Say it below.'),
        remedies: [{ label, action: 'go-on' }, abandon],
      };
    }
    case 'impasse':
      return {
        level: 'warning',
        title: l10n.t('Blocked'),
        detail: l10n.t('The model says above why this cannot be done honestly. Answer it below.'),
        remedies: moreAttempts === undefined ? [] : [abandon],
      };
    case 'not-run':
      return { level: 'warning', title: l10n.t('The work is not checked'), detail: '' };
    case 'no-check':
      return {
        level: 'info',
        title: l10n.t('The goal needs a check'),
        remedies: [{ label: l10n.t('Pick a Command…'), action: 'run-goal' }],
      };
    case 'set-up':
      return {
        level: 'error',
        title: l10n.t('The check cannot start'),
        remedies: [retry, { label: l10n.t('Pick Another Command…'), action: 'run-goal' }],
      };
    case 'stopped':
      return { level: 'info', title: l10n.t('Stopped'), remedies: [goOn] };
    case 'silent':
      return { level: 'info', title: l10n.t('The model ended without an answer'), remedies: [retry] };
    case 'turns':
    case 'budget':
    case 'cap':
      return { level: 'info', title: l10n.t('Paused'), remedies: [goOn] };
    case 'policy':
      return {
        level: 'error',
        title: l10n.t('The policy has an error'),
        remedies: [{ label: l10n.t('Open Policy…'), action: 'open-policy' }, retry],
      };
    case 'stalled':
      return { level: 'warning', title: l10n.t('Paused: it needs your steer'), remedies: [goOn] };
    case 'overflow':
      return {
        level: 'error',
        title: l10n.t("The conversation does not fit the model's window, even compacted"),
        remedies: [setUp, retry, { label: l10n.t('New Chat'), action: 'new-chat' }],
      };
    case 'key':
      return { level: 'error', title: l10n.t('The API key is wrong or missing'), remedies: [setUp, retry] };
    case 'unreachable':
      return { level: 'error', title: l10n.t("The model's server cannot be reached"), remedies: [retry, setUp] };
    case 'not-found':
      return { level: 'error', title: l10n.t('The model was not found'), remedies: [setUp, retry] };
    case 'server':
      return {
        level: 'error',
        title: l10n.t("The model's server failed"),
        remedies: [retry, { label: l10n.t('Pick Model'), action: 'pick-model' }],
      };
    case 'quota':
      return {
        level: 'error',
        title: l10n.t('The quota or credit for this model is used up'),
        remedies: [{ label: l10n.t('Pick Model'), action: 'pick-model' }, retry],
      };
    case 'request':
      return { level: 'error', title: l10n.t("The model's server refused the request"), remedies: [retry, setUp] };
    case 'refused':
    case 'internal':
      return {
        level: 'error',
        title: l10n.t('Tiller could not go on'),
        remedies: [retry, { label: l10n.t('Show Log'), action: 'show-log' }],
      };
  }
}
