import type { StoredForms } from '../draft/changes/stored-forms.js';
import type { DraftCommands } from '../draft/commands/draft-commands.js';
import type { DraftFiles } from '../draft/files/draft-files.js';
import { finishTask, type TaskParts } from '../goal/task.js';
import type { PlanParts } from '../goal/tools/plan.js';
import type { ProjectFiles } from '../loop/prompt/project-files.js';
import type { RunOutcome, Run } from '../loop/run.js';
import type { AgentEnd } from '../protocol/events/agents.js';
import type { Timeline } from '../protocol/timeline.js';
import type { Staff } from './subagent.js';

/** The main agent's parts, as those who work for it need them. */
export type ParentAgent = TaskParts &
  PlanParts &
  Staff & {
    timeline: Timeline;
    commands: DraftCommands;
    files: DraftFiles;
    forms: StoredForms;
    project: () => Promise<ProjectFiles>;
  };

/** Ends a run that other agents have done. What the user has said meanwhile goes to the main one. */
export async function carryOn(lead: ParentAgent, run: Run): Promise<RunOutcome> {
  if (run.signal.aborted) return { status: 'aborted' };
  if (await lead.inbox.offerMore()) return finishTask(lead, run);
  if (lead.workflow.phase === 'execute') lead.events.record({ type: 'phase', phase: 'done' });
  return { status: 'done' };
}

/** An agent's answer takes the place of the main agent's in the conversation. */
export function answerWith({ outcome, detail }: AgentEnd, { events }: ParentAgent, run: Run): void {
  if (outcome !== 'done' || detail.trim() === '') return;
  run.answer = detail;
  events.record({ type: 'reply', text: detail, calls: [] });
}
