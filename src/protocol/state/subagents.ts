import type { SessionEvent } from '../events/events.js';
import { firstLine, lineAfter } from '../transcript/agent-items.js';
import type { AgentLine } from '../transcript/agents.js';
import { EMPTY_TRANSCRIPT, reduceTranscript, type Transcript } from '../transcript/transcript.js';

export interface Watch {
  /** The monitor. Its task is the watched command. */
  agent: AgentLine;
  /** Absent until the check has run once. */
  isPassing?: boolean | undefined;
  /** The line in which the command says why it cannot start. */
  cannotStart?: string | undefined;
  /** What became of the latest try at a fix, until the check's result changes. */
  lastFix?: 'taken' | 'dismissed' | 'not-found' | undefined;
  offer?: { answer: string; files: string[] } | undefined;
  /** The user has stopped the watch, which stays only for its offer. */
  isUsersStop?: true | undefined;
  /** The watch had ended when the session was last opened. */
  isFromEarlier?: true;
}

/** The steps of the sub-agents, and the watched commands. No rewind ends a watch, and a reload does. */
export interface SubagentViews {
  /** By the agents' ids. */
  readonly transcripts: ReadonlyMap<string, Transcript>;
  /** A watch that the user did not stop stays here until they have seen that it has ended. */
  readonly watches: readonly Watch[];
}

export const NO_SUBAGENTS: SubagentViews = { transcripts: new Map(), watches: [] };

export function reduceSubagents({ transcripts, watches }: SubagentViews, event: SessionEvent): SubagentViews {
  return { transcripts: reduceTranscripts(transcripts, event), watches: reduceWatches(watches, event) };
}

function reduceTranscripts(all: SubagentViews['transcripts'], event: SessionEvent): SubagentViews['transcripts'] {
  if (event.type !== 'agent-step' && event.type !== 'agent-progress') return all;
  const step = event.type === 'agent-step' ? { ...event, ...event.event } : event.event;
  return new Map(all).set(event.id, reduceTranscript(all.get(event.id) ?? EMPTY_TRANSCRIPT, step));
}

function reduceWatches(watches: readonly Watch[], event: SessionEvent): readonly Watch[] {
  if (event.type === 'session') return watches.flatMap(afterReload);
  if (event.type === 'agent' && event.role === 'monitor')
    return [...watches.filter(({ agent, offer }) => agent.task !== event.task || offer), { agent: firstLine(event) }];

  const watch = 'id' in event && watches.find(({ agent }) => agent.id === event.id);
  if (!watch) return watches;
  const next = { ...watch, ...changeTo(watch, event) };
  const isGone = event.type === 'dismissed' || (next.isUsersStop && !next.offer);
  return watches.toSpliced(watches.indexOf(watch), 1, ...(isGone ? [] : [next]));
}

/** A watch is shown as stopped until the session is opened once more, or for as long as its fix is on offer. */
function afterReload(watch: Watch): Watch[] {
  if (!watch.offer && (watch.isFromEarlier ?? watch.agent.state === 'failed')) return [];
  return [{ ...watch, agent: { ...watch.agent, state: 'stopped' }, isFromEarlier: true }];
}

function changeTo({ agent, offer, isUsersStop }: Watch, event: SessionEvent): Partial<Watch> {
  switch (event.type) {
    case 'agent-state': {
      // A monitor comes to rest with an outcome only after it has tried a fix.
      const hasFoundNone = event.state === 'idle' && event.outcome !== undefined && !offer;
      return {
        agent: lineAfter(agent, event),
        lastFix: hasFoundNone ? 'not-found' : undefined,
        isUsersStop: isUsersStop ?? event.isUsersStop,
      };
    }
    case 'agent-step':
    case 'agent-steered':
    case 'agent-progress':
      return { agent: lineAfter(agent, event) };
    case 'watched':
      return { isPassing: event.isPassing, cannotStart: event.cannotStart, lastFix: undefined };
    case 'offer':
      return { offer: { answer: event.answer, files: event.changes.map(({ path }) => path) } };
    case 'offer-closed':
      return { offer: undefined, lastFix: event.answer === 'outdated' ? undefined : event.answer };
    default:
      return {};
  }
}
