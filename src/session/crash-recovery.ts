import type { AgentState } from '../protocol/events/agents.js';
import type { RecordedEvent, ToolCall } from '../protocol/events/events.js';
import { isRunning, type SessionState } from '../protocol/state/state.js';

/** The events that close what a killed process left open, so that the history is valid and no message is lost. */
export function crashRecoveryEvents(events: RecordedEvent[], state: SessionState): RecordedEvent[] {
  const calls = new Map<string, ToolCall>();
  const started = new Set<string>();
  const agents = new Map<string, AgentState>();
  for (const event of events) {
    if (event.type === 'reply') for (const call of event.calls) calls.set(call.id, call);
    if (event.type === 'tool-start') started.add(event.callId);
    if (event.type === 'tool-result') for (const open of [calls, started]) open.delete(event.callId);
    if (event.type === 'agent') agents.set(event.id, 'spawned');
    if (event.type === 'agent-state') agents.set(event.id, event.state);
  }

  const content = 'The session was interrupted, so this call may not have run. Look before you rely on it.';
  const ends: RecordedEvent[] = [...calls.values()].map(({ id, name }) => ({
    type: 'tool-result',
    callId: id,
    name,
    status: 'skipped',
    content,
    display: started.has(id) ? { kind: 'exit', end: { kind: 'stopped' }, output: content } : undefined,
  }));
  for (const [id, last] of [...agents].filter(([, one]) => one !== 'shut-down')) {
    if (last !== 'completed')
      ends.push({ type: 'agent-state', id, state: 'completed', outcome: 'stopped', detail: '' });
    ends.push({ type: 'agent-state', id, state: 'shut-down' });
  }
  if (state.queue.waiting.length > 0) ends.push({ type: 'returned', messages: [...state.queue.waiting] });
  if (isRunning(state)) ends.push({ type: 'run-end', status: 'aborted', isInterrupted: true });
  return ends;
}
