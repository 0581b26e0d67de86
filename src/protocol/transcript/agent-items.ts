// What the work of other agents adds to a transcript.
import type { Attempt } from '../events/agents.js';
import { canWin, resultOfAttempt } from '../events/attempts.js';
import type { SessionEvent } from '../events/events.js';
import { experimentIn } from '../events/learning.js';
import { reduceRun } from '../state/run.js';
import type { AgentLine, AttemptRow, ComparisonItem } from './agents.js';
import type { Item } from './items.js';
import { findLast, type Pages } from './pages.js';

export type AgentsEvent = Extract<
  SessionEvent,
  { type: 'agent-state' | 'agent-step' | 'agent-progress' | 'agent-steered' }
>;

/** The item that an event makes, and the earlier one whose place it takes. A monitor is shown above the input box. */
export function agentItemFor(event: SessionEvent, pages: Pages): [item: Item, replacing?: Item] | undefined {
  const revised = (id: string, revise: (old: ComparisonItem) => Partial<ComparisonItem>): [Item, Item] | undefined => {
    const old = findLast(pages, (item) => item.kind === 'comparison' && item.id === id);
    return old?.kind === 'comparison' ? [{ ...old, ...revise(old) }, old] : undefined;
  };
  switch (event.type) {
    case 'agent':
      if (event.role === 'monitor') return undefined;
      return [{ kind: 'agent', ...firstLine(event), hasOwnTask: isOwnTask(event.task, pages) }];
    case 'question': {
      const id = 'agent' in event ? event.agent?.id : undefined;
      const old = id === undefined ? undefined : findLast(pages, (item) => item.kind === 'agent' && item.id === id);
      return old?.kind === 'agent' ? [{ ...old, isAsking: true }, old] : undefined;
    }
    case 'question-closed': {
      const old = findLast(pages, (item) => item.kind === 'agent' && item.isAsking === true);
      return old?.kind === 'agent' ? [{ ...old, isAsking: false }, old] : undefined;
    }
    case 'agent-state':
    case 'agent-step':
    case 'agent-steered':
    case 'agent-progress': {
      const old = findLast(pages, (item) => item.kind === 'agent' && item.id === event.id);
      return old?.kind === 'agent' ? [{ kind: 'agent', ...lineAfter(old, event) }, old] : undefined;
    }
    case 'comparison': {
      const { id, check, attempts, winner, review } = event;
      const suggestion = review?.suggestion ? ({ text: review.suggestion, status: 'open' } as const) : undefined;
      const about = { id, command: check?.command, winner, remark: review?.remark, suggestion };
      return [{ kind: 'comparison', ...about, attempts: attempts.map(rowOf) }];
    }
    case 'taken':
      return revised(event.comparison, () => ({ taken: event.id, isTakenInPart: false }));
    case 'decision': {
      // An attempt of which something has been rejected can be taken again.
      const old = findLast(pages, (item) => item.kind === 'comparison');
      return old?.kind === 'comparison' && old.taken && event.decision === 'reject'
        ? [{ ...old, isTakenInPart: true }, old]
        : undefined;
    }
    case 'suggestion':
      return revised(event.comparison, ({ suggestion }) => ({
        suggestion: suggestion && { ...suggestion, status: event.answer },
      }));
    case 'proposals':
      return [{ kind: 'proposals', seq: event.seq, goals: event.goals }];
    case 'experiment':
      return [{ kind: 'experiment', experiment: experimentIn(event) }];
    default:
      return undefined;
  }
}

function isOwnTask(task: string, pages: Pages): boolean {
  const message = findLast(pages, (item) => item.kind === 'message' && item.as !== 'steer');
  const isForAgents = message?.kind === 'message' && ['compare', 'explore', 'plan'].includes(message.as);
  return task !== '' && !(isForAgents && message.text === task);
}

export function firstLine(event: Extract<SessionEvent, { type: 'agent' }>): AgentLine {
  const { id, role, task, model, side, ordinal } = event;
  const progress = { activity: { kind: 'idle' }, latest: '', detail: '', lastSeq: 0, liveSteps: 0 } as const;
  return { id, role, task, model, side, ordinal, state: 'working', ...progress };
}

export function lineAfter(earlier: AgentLine, event: AgentsEvent): AgentLine {
  if (event.type === 'agent-progress')
    return { ...earlier, activity: reduceRun(earlier.activity, event.event), liveSteps: earlier.liveSteps + 1 };
  if (event.type === 'agent-steered') return { ...earlier, steer: { text: event.message, isRead: false } };
  const line = { ...earlier, lastSeq: event.seq, liveSteps: 0 };
  if (event.type === 'agent-state') {
    const { state, outcome = 'done', detail = '' } = event;
    if (state === 'shut-down') return line;
    return {
      ...line,
      detail,
      latest: '',
      state: state === 'completed' ? outcome : state === 'idle' ? state : 'working',
    };
  }
  const step = event.event;
  line.activity = reduceRun(earlier.activity, { ...event, ...step });
  if (step.type === 'steer' && step.message === line.steer?.text) line.steer = { ...line.steer, isRead: true };
  if (step.type === 'retry') line.failure = step.failure;
  if (step.type === 'tool-start') return { ...line, latest: step.subject || step.name };
  return step.type === 'check-start' ? { ...line, latest: step.command } : line;
}

function rowOf(attempt: Attempt): AttemptRow {
  const { id, model, outcome, detail, tests, ms, costUsd } = attempt;
  return {
    id,
    model,
    outcome,
    detail,
    tests,
    ms,
    costUsd,
    result: resultOfAttempt(attempt),
    canWin: canWin(attempt),
    check: attempt.evidence?.outcome,
    files: attempt.changes.length,
    added: attempt.addedLines,
    removed: attempt.removedLines,
  };
}
