import type { StoredForms } from '../draft/stored-forms.js';
import { TaskWork } from '../draft/task-work.js';
import { GoalState } from '../goal/goal-state.js';
import { Workflow } from '../goal/workflow.js';
import type { Secrets } from '../guard/secrets.js';
import { History } from '../loop/history.js';
import { News } from '../loop/news.js';
import { Progress } from '../loop/progress.js';
import { Topic } from '../memory/relevance.js';
import type { EventLog } from '../store/event-log.js';
import type { LoggedEvent } from '../store/events.js';
import { Timeline } from '../store/timeline.js';
import { HeldCalls } from '../tools/held-calls.js';
import { Flags } from '../verify/flags.js';
import { Recorder } from './recorder.js';
import type { SessionConfig } from './types.js';

export interface Recording {
  events: Recorder;
  timeline: Timeline;
  history: History;
  news: News;
  progress: Progress;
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
    news: new News(),
    progress: new Progress(),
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
