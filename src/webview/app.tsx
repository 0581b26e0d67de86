import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { SessionKey, Status } from '../protocol/page/status.js';
import type { Item } from '../protocol/transcript/items.js';
import { Announcer } from './announcer.js';
import { GoalBar, InstallBar, Phases, ProcessBar, UndoLine } from './cards/bars.js';
import { ChangedFiles } from './cards/changed-files.js';
import { StepList } from './cards/checklist.js';
import { LessonCard } from './cards/lessons.js';
import { FirstResult, Verdict } from './cards/verdict.js';
import { ElsewhereNotice } from './cards/window-notices.js';
import { Composer } from './composer/composer.js';
import { Footer } from './composer/footer.js';
import { post, useHostMessages } from './host.js';
import { WatchBar } from './subagents/watch.js';
import { Tabs } from './tabs.js';
import { BlockerNotice } from './transcript/notices.js';
import { ToolLabels } from './transcript/steps.js';
import { Transcript } from './transcript/transcript.js';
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
  return (
    <>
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
        <div class="states">{status && <States status={status} isRunning={isRunning} />}</div>
        <Composer isRunning={isRunning} status={status} />
        {status && <Footer status={status} />}
      </div>
      {state && <Announcer key={state.session} {...state} isRunning={isRunning} />}
    </>
  );
}

function States({ status, isRunning }: { status: Status; isRunning: boolean }): JSX.Element {
  const { blocker, phase, goal, verdict, processes, installs, files, undoable, checklist, canCommit } = status;
  const [lesson] = status.lessons;
  return (
    <>
      {blocker && <BlockerNotice blocker={blocker} />}
      {status.elsewhere && <ElsewhereNotice elsewhere={status.elsewhere} />}
      {status.watches.map((watch) => (
        <WatchBar key={watch.agent.id} watch={watch} isRunning={isRunning} />
      ))}
      {lesson && <LessonCard key={lesson.id} lesson={lesson} waiting={status.lessons.length} isRunning={isRunning} />}
      {processes.map((process) => (
        <ProcessBar key={process.id} process={process} />
      ))}
      {installs.map((command) => (
        <InstallBar key={command} command={command} isRunning={isRunning} />
      ))}
      {phase && <Phases phase={phase} />}
      {checklist && <StepList list={checklist} isLive />}
      {goal && <GoalBar goal={goal} isRunning={isRunning} />}
      {status.firstResult && <FirstResult result={status.firstResult} />}
      {verdict && <Verdict verdict={verdict} />}
      {undoable && <UndoLine decision={undoable} canCommit={canCommit} />}
      <ChangedFiles layer="trial" all={files} />
      <ChangedFiles layer="draft" all={files} />
    </>
  );
}
