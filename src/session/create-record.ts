import type { StoredForms } from '../draft/changes/stored-forms.js';
import { TaskWork } from '../draft/work/task-work.js';
import { GoalState } from '../goal/goal-state.js';
import { Workflow } from '../goal/workflow.js';
import type { Secrets } from '../guard/secrets.js';
import { History } from '../loop/history.js';
import { StallDetector } from '../loop/stall-detector.js';
import { UserActionNotes } from '../loop/user-action-notes.js';
import { Topic } from '../memory/relevance.js';
import type { LoggedEvent } from '../protocol/events/events.js';
import { Timeline } from '../protocol/timeline.js';
import type { EventLog } from '../store/event-log.js';
import { HeldCalls } from '../tools/held-calls.js';
import { Flags } from '../verify/flags.js';
import { Recorder } from './recorder.js';
import type { SessionConfig } from './types.js';

export interface Recording {
  events: Recorder;
  timeline: Timeline;
  history: History;
  news: UserActionNotes;
  progress: StallDetector;
  held: HeldCalls;
  state: GoalState;
  workflow: Workflow;
  taskWork: TaskWork;
  flags: Flags;
  topic: Topic;
}

/** One agent's events, and the folds over them. `listeners` hear of every event, whatever is rewound. */
export function wireRecord(
  log: Pick<EventLog, 'append'>,
  { secrets, forms }: { secrets: Secrets; forms: StoredForms },
  listeners: ((event: LoggedEvent) => void)[],
  host: Pick<SessionConfig, 'onEvent' | 'persist'>,
): Recording {
  const folds = {
    history: new History(),
    news: new UserActionNotes(),
    progress: new StallDetector(),
    held: new HeldCalls(),
    state: new GoalState(),
    workflow: new Workflow(),
    taskWork: new TaskWork(forms),
    flags: new Flags(forms),
    topic: new Topic(),
  };
  const timeline = new Timeline(Object.values(folds));
  return {
    ...folds,
    timeline,
    events: new Recorder(log, secrets, [(event) => timeline.append(event), ...listeners], host),
  };
}
