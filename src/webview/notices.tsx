import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { Button, Icon } from './controls.js';
import { act } from './host.js';
import type { Action, LeftOutItem, Obstacle, OutcomeItem, WarningItem } from './protocol.js';

interface NoticeProps {
  level: 'pass' | 'info' | 'warning' | 'error';
  title: string;
  detail?: string;
  remedies: { label: string; action: Action }[];
}

export function ObstacleNotice({ obstacle: { title, detail, remedy } }: { obstacle: Obstacle }): JSX.Element {
  return <Notice level="info" title={title} detail={detail} remedies={[remedy]} />;
}

export function LeftOutNotice({ item }: { item: LeftOutItem }): JSX.Element {
  const lines = item.paths.map(({ path, bytes, kind }) => {
    const megabytes = Math.ceil(bytes / 2 ** 20);
    return kind === 'build'
      ? l10n.t('{0} ({1} MB) starts empty.', path, megabytes)
      : l10n.t('{0} ({1} MB) is read-only or missing.', path, megabytes);
  });
  return (
    <Notice level="info" title={l10n.t('Too large to copy for commands')} detail={lines.join('\n')} remedies={[]} />
  );
}

export function WarningNotice({ item: { warning } }: { item: WarningItem }): JSX.Element {
  const remedies = [{ label: l10n.t('Open Settings'), action: 'model-settings' } as const];
  if (warning.kind === 'no-price') {
    const detail = l10n.t('The price of {0} is unknown. Set it, and its requests will count.', warning.model);
    return (
      <Notice
        level="warning"
        title={l10n.t('The budget does not hold for this model')}
        detail={detail}
        remedies={remedies}
      />
    );
  }
  const detail = l10n.t(
    "About {0} tokens were sent, and {1} read {2}. Raise the server's window (in Ollama, OLLAMA_CONTEXT_LENGTH), or set the model's context window so that Tiller compacts in time.",
    warning.sent,
    warning.model,
    warning.read,
  );
  return (
    <Notice
      level="warning"
      title={l10n.t('The server seems to drop part of the prompt')}
      detail={detail}
      remedies={remedies}
    />
  );
}

/** Only the end of the conversation can be taken up again, so only there are remedies offered. */
export function Outcome({ item, offersRemedies }: { item: OutcomeItem; offersRemedies: boolean }): JSX.Element {
  const notice = { detail: item.detail, ...noticeFor(item.outcome) };
  return <Notice {...notice} remedies={offersRemedies ? notice.remedies : []} />;
}

function Notice({ level, title, detail, remedies }: NoticeProps): JSX.Element {
  return (
    <div class={`notice ${level}`} role={level === 'error' ? 'alert' : 'status'}>
      <Icon name={level} />
      <div class="text">
        <div class="title">{title}</div>
        {detail && <div class="detail">{detail}</div>}
        {remedies.length > 0 && (
          <div class="buttons">
            {remedies.map(({ label, action }, index) => (
              <Button primary={index === 0} onClick={() => act(action)}>
                {label}
              </Button>
            ))}
          </div>
        )}
      </div>
    </div>
  );
}

function noticeFor(outcome: OutcomeItem['outcome']): NoticeProps {
  const retry = { label: l10n.t('Try Again'), action: 'go-on' } as const;
  const goOn = { label: l10n.t('Continue'), action: 'go-on' } as const;
  const setUp = { label: l10n.t('Set Up Model'), action: 'set-up-model' } as const;
  switch (outcome) {
    case 'achieved':
      return { level: 'pass', title: l10n.t('Goal achieved'), remedies: [] };
    case 'qualified':
      return {
        level: 'warning',
        title: l10n.t('The check passes only because tests or the check were changed'),
        remedies: [],
      };
    case 'blocked':
      return {
        level: 'warning',
        title: l10n.t('Out of attempts'),
        remedies: [{ label: l10n.t('Keep Trying'), action: 'go-on' }],
      };
    case 'stopped':
      return { level: 'info', title: l10n.t('Stopped'), remedies: [goOn] };
    case 'silent':
      return { level: 'info', title: l10n.t('The model ended without an answer'), remedies: [retry] };
    case 'turns':
    case 'budget':
      return { level: 'info', title: l10n.t('Paused'), remedies: [goOn] };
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
      return { level: 'error', title: l10n.t("The model's server failed"), remedies: [retry] };
    case 'request':
      return { level: 'error', title: l10n.t("The model's server refused the request"), remedies: [retry, setUp] };
    case 'refused':
    case 'internal':
      return { level: 'error', title: l10n.t('Tiller could not go on'), remedies: [retry] };
  }
}
