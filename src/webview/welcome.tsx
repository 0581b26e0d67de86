import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { Starters } from '../protocol/page/messages.js';
import type { Status } from '../protocol/page/status.js';
import { NoSandbox } from './cards/no-sandbox.js';
import { Icon, Link } from './controls.js';
import { act, lookUp, post } from './host.js';

const SANDBOX_POLL_MS = 5000;

/** An empty chat, which offers a next step: a model, a first task, or an earlier chat. */
export function Welcome({ status: { blocker, customAgents, model, tabs } }: { status: Status }): JSX.Element {
  const [{ offers, check, lack, recent }, setStarters] = useState<Starters>({ offers: [], recent: [] });
  const refresh = (): void => void lookUp('starters').then((found) => found && setStarters(found));
  useEffect(() => {
    refresh();
    // The user may have gone to start a server, or to delete a chat.
    window.addEventListener('focus', refresh);
    return () => window.removeEventListener('focus', refresh);
  }, [model, blocker?.title, tabs.length, customAgents.join()]);

  useEffect(() => {
    const timer = lack && setInterval(refresh, SANDBOX_POLL_MS);
    return () => clearInterval(timer);
  }, [lack !== undefined]);

  const send = (text: string) => () => post({ type: 'send', text, whileRunning: 'steer' });
  return (
    <div class="welcome">
      <h1>Tiller</h1>
      <p>{l10n.t('Tiller works in a draft. Your files change only when you accept.')}</p>
      {blocker?.remedy.action === 'set-up-model' && offers.length > 0 && <h2>{l10n.t('Ready to use')}</h2>}
      {blocker?.remedy.action === 'set-up-model' &&
        offers.map(({ label, description }) => (
          <Starter
            icon="plug"
            label={l10n.t('Use {0}', label)}
            detail={description}
            onClick={() => post({ type: 'take-offer', offer: `${label} ${description}` })}
          />
        ))}
      {!blocker && (
        <>
          <h2>{l10n.t('Start with')}</h2>
          {check && (
            <Starter icon="target" label={l10n.t('Make {0} pass', check)} onClick={send(`/goal \`${check}\``)} />
          )}
          <Starter
            icon="bug"
            label={l10n.t('Find and fix one bug')}
            onClick={send(l10n.t('Find one real bug in this project, and fix it with a small change.'))}
          />
          <Starter
            icon="book"
            label={l10n.t('Explain this project')}
            onClick={send(l10n.t('Explain how this project is organised.'))}
          />
          <Starter icon="beaker" label={l10n.t('Run Goal…')} onClick={() => act('run-goal')} />
        </>
      )}
      {!blocker && lack && (
        <>
          <h2>{l10n.t('Set up the sandbox')}</h2>
          <NoSandbox lack={lack} />
        </>
      )}
      {recent.length > 0 && <h2>{l10n.t('Recent chats')}</h2>}
      {recent.map(({ session, title, age }) => (
        <Starter icon="comment" label={title} detail={age} onClick={() => post({ type: 'show-chat', chat: session })} />
      ))}
      <Link onClick={() => act(recent.length > 0 ? 'history' : 'walkthrough')}>
        {recent.length > 0 ? l10n.t('All Chats…') : l10n.t('Take the Tour')}
      </Link>
    </div>
  );
}

interface StarterProps {
  icon: string;
  label: string;
  detail?: string;
  onClick: () => void;
}

function Starter({ icon, label, detail, onClick }: StarterProps): JSX.Element {
  return (
    <button type="button" class="line starter" title={[label, detail].filter(Boolean).join('\n')} onClick={onClick}>
      <Icon name={icon} /> <span class="name">{label}</span> <span class="detail">{detail}</span>
    </button>
  );
}
