import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { GoalBar, InstallBar, ProcessBar, UndoLine } from './bars.js';
import { ChangedFiles } from './changed-files.js';
import { Composer } from './composer.js';
import { post, useHostMessages } from './host.js';
import { ObstacleNotice } from './notices.js';
import type { Item, SessionKey, Status } from './protocol.js';
import { SpendingLine } from './spending.js';
import { Transcript } from './transcript.js';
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
  return (
    <>
      <div class="stage">
        {state && state.items.length > 0 && (
          <Transcript key={state.session} items={state.items} status={state.status} />
        )}
        {state?.items.length === 0 && <Welcome canStart={!status?.obstacle} />}
      </div>
      <div class="dock">
        {status && <States status={status} isRunning={isRunning} />}
        <Composer isRunning={isRunning} status={status} />
        {status?.spending && <SpendingLine spending={status.spending} />}
      </div>
    </>
  );
}

function States({ status, isRunning }: { status: Status; isRunning: boolean }): JSX.Element {
  const { obstacle, goal, processes, installs, files, undoable } = status;
  return (
    <>
      {obstacle && <ObstacleNotice obstacle={obstacle} />}
      {processes.map((process) => (
        <ProcessBar key={process.id} process={process} />
      ))}
      {installs.map((command) => (
        <InstallBar key={command} command={command} isRunning={isRunning} />
      ))}
      {goal && <GoalBar goal={goal} isRunning={isRunning} />}
      {undoable && <UndoLine decision={undoable} />}
      <ChangedFiles layer="trial" all={files} />
      <ChangedFiles layer="draft" all={files} />
    </>
  );
}
