// All that was said and done in a chat: its transcript, and what the chat shows elsewhere or only for a while.
import { directSteersIn, type DirectSteer } from '../agents/direct-steers.js';
import type { LoggedEvent } from '../protocol/events/events.js';
import type { Evidence } from '../protocol/events/verdicts.js';
import { INITIAL_STATE, reduce, type SessionState } from '../protocol/state/state.js';
import { Timeline } from '../protocol/timeline.js';
import type { Item } from '../protocol/transcript/items.js';

/** Words of the user's that are no message of the transcript. */
export type Comment = { kind: 'comment'; text: string } & (
  | { as: 'watch' | 'agreement' | 'refusal' | 'queued' | 'kept-lesson' | 'dismissed-lesson' }
  | { as: 'to-agent'; role: string; task: string }
);

export type RecordEntry = Item | Comment | { kind: 'monitor'; id: string } | { kind: 'verdict'; evidence: Evidence };

export interface ChatRecord {
  entries: RecordEntry[];
  /** What each sub-agent said and did, by its id. */
  steps: ReadonlyMap<string, Item[]>;
}

export function chatRecordOf(events: readonly LoggedEvent[]): ChatRecord {
  const timeline = new Timeline();
  for (const event of events) timeline.append(event);
  const inForce = new Set(timeline.inForce());
  const steers = new Map(directSteersIn(events).map((steer) => [steer.seq, steer]));

  let state = INITIAL_STATE;
  const added: { place: number; entry: RecordEntry }[] = [];
  for (const event of events) {
    state = reduce(state, event);
    if (!inForce.has(event)) continue;
    const steer = steers.get(event.seq);
    for (const entry of steer ? commentToAgent(steer, events) : entriesFor(event))
      added.push({ place: state.transcript.pages.flat().filter(staysInPlace).length, entry });
  }

  const entries: RecordEntry[] = [];
  let place = 0;
  for (const item of state.transcript.pages.flat()) {
    while (added[0] && added[0].place <= place) entries.push(...added.splice(0, 1).map(({ entry }) => entry));
    entries.push(item);
    if (staysInPlace(item)) place++;
  }
  const queued = state.queue.waiting.map(({ message }): Comment => ({ kind: 'comment', as: 'queued', text: message }));
  return { entries: [...entries, ...added.map(({ entry }) => entry), ...queued], steps: stepsIn(state) };
}

/** The words of the user and of the models, in order. Reasoning and the output of tools are not among them. */
export function wordsSaidIn({ entries, steps }: ChatRecord): string[] {
  const wordsIn = (entry: RecordEntry): (string | undefined)[] => {
    const ofAgent = (id: string): (string | undefined)[] => steps.get(id)?.flatMap(wordsIn) ?? [];
    switch (entry.kind) {
      case 'message':
        return [entry.text, entry.focus];
      case 'reply':
      case 'comment':
        return [entry.text];
      case 'answer':
        return [entry.question, entry.answer];
      case 'plan':
        return [...entry.steps, entry.check, entry.feedback];
      case 'checklist':
        return entry.steps;
      // A question or a plan that got no answer is the subject of its call.
      case 'tool':
        return [entry.subject];
      case 'check':
        return [entry.command];
      case 'remark':
        return entry.about === 'improve' || entry.about === 'test' ? [entry.subject] : [];
      case 'agent':
        return [entry.task, ...ofAgent(entry.id), entry.detail];
      case 'monitor':
        return ofAgent(entry.id);
      case 'comparison':
        return [entry.remark, entry.suggestion?.text];
      case 'proposals':
        return entry.goals.flatMap(({ text, command }) => [text, command]);
      case 'outcome':
        return entry.outcome === 'impasse' ? [entry.detail] : [];
      default:
        return [];
    }
  };
  return [...new Set(entries.flatMap(wordsIn).flatMap((text) => text || []))];
}

/** A checklist moves down as the work goes on. */
function staysInPlace({ kind }: Item): boolean {
  return kind !== 'checklist';
}

function entriesFor(event: LoggedEvent): RecordEntry[] {
  const step = event.type === 'agent-step' ? event.event : event;
  if (step.type === 'approval' && step.feedback) return [{ kind: 'comment', as: 'refusal', text: step.feedback }];
  switch (event.type) {
    case 'verdict':
      return [{ kind: 'verdict', evidence: event.evidence }];
    case 'plan-agreed':
      return [{ kind: 'comment', as: 'agreement', text: event.text }];
    case 'lesson':
      return [{ kind: 'comment', as: `${event.answer}-lesson`, text: event.text }];
    case 'agent': {
      const command = { kind: 'comment', as: 'watch', text: `/watch ${event.task}` } as const;
      return event.role === 'monitor' ? [command, { kind: 'monitor', id: event.id }] : [];
    }
    default:
      return [];
  }
}

function commentToAgent({ agent: id, message: text }: DirectSteer, events: readonly LoggedEvent[]): Comment[] {
  const agent = events.filter((event) => event.type === 'agent').find((event) => event.id === id);
  return agent ? [{ kind: 'comment', as: 'to-agent', role: agent.role, task: agent.task, text }] : [];
}

/** A sub-agent's task, its steers and its outcome are told by entries of their own. */
function stepsIn({ subagents }: SessionState): ChatRecord['steps'] {
  const all = [...subagents.transcripts];
  return new Map(
    all.map(([id, { pages }]) => [id, pages.flat().filter(({ kind }) => kind !== 'message' && kind !== 'outcome')]),
  );
}
