import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { SessionKey, Status } from '../protocol/page/status.js';
import type { Item } from '../protocol/transcript/items.js';
import { Announcer } from './announcer.js';
import { Composer } from './composer/composer.js';
import { Footer } from './composer/footer.js';
import { DockLines } from './dock.js';
import { post, useHostMessages } from './host.js';
import { Tabs } from './tabs.js';
import { openOutcome } from './transcript/open-offers.js';
import { ToolLabels } from './transcript/steps.js';
import { Transcript } from './transcript/transcript.js';
import { SentAt } from './transcript/use-activity-words.js';
import { Welcome } from './welcome.js';

interface State {
  session: SessionKey;
  items: Item[];
  status: Status;
}

export function App(): JSX.Element {
  const [state, setState] = useState<State>();
  useHostMessages((message) => {
    if (message.type !== 'update') return;
    const { session, from, items, status } = message;
    setState((earlier) => ({ session, status, items: [...(earlier?.items.slice(0, from) ?? []), ...items] }));
  });
  useEffect(() => post({ type: 'ready' }), []);

  const status = state?.status;
  const isRunning = status !== undefined && status.activity.kind !== 'idle';
  const hasBegun = isRunning || Boolean(state?.items.length) || status?.elsewhere !== undefined;
  const hasOutcome = openOutcome(state?.items ?? []) !== undefined;
  return (
    <SentAt.Provider value={status?.sentAt ?? 0}>
      {state && <Tabs tabs={state.status.tabs} current={state.session} />}
      <div class="stage">
        {state && hasBegun && (
          <ToolLabels.Provider value={state.status.toolLabels}>
            <Transcript key={state.session} items={state.items} status={state.status} />
          </ToolLabels.Provider>
        )}
        {state && !hasBegun && <Welcome status={state.status} />}
      </div>
      <div class="dock">
        <div class="states">
          {status && <DockLines status={status} isRunning={isRunning} hasOutcome={hasOutcome} />}
        </div>
        <Composer isRunning={isRunning} status={status} />
        {status && <Footer status={status} />}
      </div>
      {state && <Announcer key={state.session} {...state} isRunning={isRunning} />}
    </SentAt.Provider>
  );
}
