import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { SessionKey, Tab } from '../protocol/page/status.js';
import { Icon, IconButton } from './controls.js';
import { post } from './host.js';

const ICONS = { asking: 'bell-dot', running: 'loading', elsewhere: 'multiple-windows' };

/** The open chats, where there is more than one. They share one row, which scrolls. */
export function Tabs({ tabs, current }: { tabs: Tab[]; current: SessionKey }): JSX.Element | null {
  const row = useRef<HTMLElement>(null);
  useEffect(() => {
    row.current?.querySelector('[aria-current="true"]')?.parentElement?.scrollIntoView({ block: 'nearest' });
  }, [current, tabs.length]);
  if (tabs.length < 2) return null;
  return (
    <nav class="tabs" ref={row} aria-label={l10n.t('Open chats')}>
      {tabs.map((tab) => {
        const { session: chat, title, state, hunks } = tab;
        return (
          <div key={chat} class={`tab ${state}`}>
            <button
              type="button"
              aria-current={chat === current}
              aria-label={describe(tab)}
              title={describe(tab)}
              onClick={() => post({ type: 'show-chat', chat })}
            >
              {state !== 'idle' && <Icon name={ICONS[state]} spin={state === 'running'} />}
              <span class="name">{title}</span>
              {hunks > 0 && <span class="badge" data-count={hunks} />}
            </button>
            <IconButton
              icon="close"
              label={l10n.t('Close {0}', title)}
              onClick={() => post({ type: 'close-chat', chat })}
            />
          </div>
        );
      })}
    </nav>
  );
}

export function hunksToReview(count: number): string {
  return count === 1 ? l10n.t('1 hunk to review') : l10n.t('{0} hunks to review', count);
}

function describe({ title, state, hunks }: Tab): string {
  const states = {
    asking: l10n.t('waiting for you'),
    running: l10n.t('working'),
    elsewhere: l10n.t('in another window'),
    idle: undefined,
  };
  return [title, states[state], hunks > 0 && hunksToReview(hunks)].filter(Boolean).join(', ');
}
