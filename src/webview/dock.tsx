import type { JSX } from 'preact';
import type { Status } from '../protocol/page/status.js';
import { GoalBar, InstallBar, Phases, ProcessBar } from './cards/bars.js';
import { Changes } from './cards/changed-files.js';
import { StepList } from './cards/checklist.js';
import { LessonCard } from './cards/lessons.js';
import { FindingErrors, NewErrors } from './cards/new-errors.js';
import { FirstResult, Verdict } from './cards/verdict.js';
import { ElsewhereNotice } from './cards/window-notices.js';
import { WatchBar } from './subagents/watch.js';
import { BlockerNotice } from './transcript/notices.js';

interface DockProps {
  status: Status;
  isRunning: boolean;
  /** The transcript ends with a notice of how the run ended, which offers the next step. */
  hasOutcome: boolean;
}

/** What stands above the input box. Each state takes one line, and most open to show their details. */
export function DockLines({ status, isRunning, hasOutcome }: DockProps): JSX.Element {
  const { blocker, phase, goal, verdict, firstResult, processes, installs, checklist } = status;
  const [lesson] = status.lessons;
  const showsGoal = goal && (isRunning || !hasOutcome);
  const phases = isRunning && phase && !goal && <Phases phase={phase} />;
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
      {checklist ? (
        <StepList list={checklist} isLive>
          {phases}
        </StepList>
      ) : (
        phases
      )}
      {firstResult ? (
        <FirstResult result={firstResult} command={goal?.command} />
      ) : (
        showsGoal && <GoalBar goal={goal} isRunning={isRunning} />
      )}
      {verdict && <Verdict verdict={verdict} />}
      {status.errors.length > 0 && <NewErrors errors={status.errors} />}
      {status.isFindingErrors && <FindingErrors />}
      <Changes status={status} />
    </>
  );
}
