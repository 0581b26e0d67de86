// What the main model is told of a sub-agent besides its answer: how the user stepped in, and what the agent left.
import steppedInPrompt from '../../prompts/agents/stepped-in.md';
import steeredPrompt from '../../prompts/agents/user-steered.md';
import stoppedPrompt from '../../prompts/agents/user-stopped.md';
import withdrewPrompt from '../../prompts/agents/user-withdrew.md';
import type { AgentLog } from '../loop/agent-log.js';
import { shortened } from '../loop/history.js';
import type { LoggedEvent, RecordedEvent } from '../protocol/events/events.js';
import { abridged } from '../text/abridge.js';
import { fill } from '../text/template.js';
import { directSteersIn } from './direct-steers.js';

const MAX_FILES_NAMED = 30;
const MAX_CALLS_NAMED = 8;
const MAX_SUBJECT_CHARACTERS = 200;
const MAX_WORDS_CHARACTERS = 1500;

/** For an agent in the main draft. Empty if it finished its task undisturbed. */
export function accountOf(id: string, events: LoggedEvent[]): string {
  const actions = userActionsOn(id, events);
  const isFinished = endOf(id, events)?.outcome === 'done';
  if (isFinished && actions.length === 0) return '';
  const files = abridged(filesChangedBy(id, events), MAX_FILES_NAMED).join(', ');
  const changes = files ? `Its changes stay in the draft, in: ${files}` : 'It changed no file.';
  return [...actions, changes, ...(isFinished ? [] : progressOf(stepsOf(id, events)))].join('\n');
}

/** For an agent that the main model did not start, and so gets no report from. Logs nothing unless the user stepped in. */
export function noteUserActions(id: string, log: AgentLog, { hasOwnDraft }: { hasOwnDraft: boolean }): void {
  const events = log.timeline.since(1);
  const actions = userActionsOn(id, events);
  const agent = events.filter((event) => event.type === 'agent').findLast((event) => event.id === id);
  if (!agent || actions.length === 0) return;
  const account = hasOwnDraft ? [...actions, 'It worked in a draft of its own.'].join('\n') : accountOf(id, events);
  const task = JSON.stringify(agent.task);
  log.record({ type: 'note', text: fill(steppedInPrompt, { role: agent.role, task, account }) });
}

/** The main agent reads its own steers itself, so those count here only if they were withdrawn. */
function userActionsOn(id: string, events: LoggedEvent[]): string[] {
  const steps = stepsOf(id, events);
  const withdrawn = new Set(events.flatMap((event) => (event.type === 'withdrawn' ? event.id : [])));
  const own = directSteersIn(events).flatMap(({ agent, message }) => (agent === id ? message : []));
  const read = steps.filter((step) => step.type === 'steer');
  const regretted = read.filter((steer) => withdrawn.has(steer.id)).map(({ message }) => message);
  const listing = (prompt: string, texts: string[]): string[] =>
    texts.length > 0 ? [fill(prompt, { steers: texts.map((text) => `<steer>${text}</steer>`).join('\n') })] : [];
  return [
    ...listing(steeredPrompt, own),
    ...listing(withdrewPrompt, regretted),
    ...(wasStoppedByUser(id, events) ? [stoppedPrompt.trim()] : []),
  ];
}

/** A monitor is stopped once it is not needed any more, which says nothing of its fix. */
function wasStoppedByUser(id: string, events: LoggedEvent[]): boolean {
  const end = endOf(id, events);
  const hasOffered = events.some((event) => event.type === 'offer' && event.id === id);
  return end?.isUsersStop === true && end.outcome === 'stopped' && !hasOffered;
}

/** The shared draft's changes name no agent. A change is this agent's if it came during its edit or its command. */
function filesChangedBy(id: string, events: LoggedEvent[]): string[] {
  const files = new Set<string>();
  const calls = new Map<string, { agent: string; paths: string[]; isCommand: boolean }>();
  for (const [at, event] of events.entries()) {
    if (event.type === 'agent-step' && 'callId' in event.event) {
      const step = event.event;
      const key = `${event.id} ${step.callId}`;
      const call = calls.get(key);
      if (step.type === 'tool-start') calls.set(key, { agent: event.id, paths: step.paths ?? [], isCommand: false });
      else if (step.type === 'tool-result') calls.delete(key);
      // Only a call that is neither a read nor an edit gets a permit or an approval.
      else if (call && ['permit', 'approval'].includes(step.type)) call.isCommand = true;
    }
    if (event.type !== 'change' || event.layer !== 'draft' || event.followsWorkspace) continue;
    if (isUsersChange(event.path, events[at - 1], events[at + 1])) continue;
    const naming = [...calls.values()].filter(({ paths }) => paths.some((path) => isSameFile(path, event.path)));
    const writers = naming.length > 0 ? naming : [...calls.values()].filter(({ isCommand }) => isCommand);
    if (writers.some(({ agent }) => agent === id)) files.add(event.path);
  }
  return [...files];
}

/** A model may name a file by its absolute path, or with `./`. */
function isSameFile(named: string, path: string): boolean {
  return `/${named.replaceAll('\\', '/')}`.endsWith(`/${path}`);
}

function isUsersChange(path: string, before: LoggedEvent | undefined, after: LoggedEvent | undefined): boolean {
  return (before?.type === 'decision' && before.path === path) || (after?.type === 'edited' && after.path === path);
}

/** How far an agent got that gave no answer. */
function progressOf(steps: RecordedEvent[]): string[] {
  const calls = steps.flatMap((step, at) => {
    if (step.type !== 'tool-start') return [];
    const result = steps.slice(at).find((later) => later.type === 'tool-result' && later.callId === step.callId);
    const subject = step.subject.replace(/\s+/g, ' ').slice(0, MAX_SUBJECT_CHARACTERS).toWellFormed();
    return `- ${step.name} ${subject}: ${result?.type === 'tool-result' ? statusOf(result) : 'not finished'}`;
  });
  const words = steps.filter((step) => step.type === 'reply').findLast(({ text }) => text.trim() !== '')?.text;
  return [
    ...(calls.length > 0 ? ['Its last calls:', ...calls.slice(-MAX_CALLS_NAMED)] : []),
    ...(words ? [`Its last words: ${shortened(words.trim(), MAX_WORDS_CHARACTERS)}`] : []),
  ];
}

function statusOf({ status, display }: Extract<RecordedEvent, { type: 'tool-result' }>): string {
  if (display?.kind !== 'exit') return status;
  return display.end.kind === 'exited' ? `exit code ${display.end.code}` : display.end.kind;
}

function stepsOf(id: string, events: LoggedEvent[]): RecordedEvent[] {
  return events.flatMap((event) => (event.type === 'agent-step' && event.id === id ? event.event : []));
}

function endOf(id: string, events: LoggedEvent[]): Extract<LoggedEvent, { type: 'agent-state' }> | undefined {
  return events
    .filter((event) => event.type === 'agent-state')
    .find((event) => event.id === id && event.state === 'completed');
}
