import type { AgentState } from '../protocol/events/agents.js';
import type { QueuedMessage, RecordedEvent, ToolCall } from '../protocol/events/events.js';

/** The events that close what a killed process left open, so that the history is valid and no message is lost. */
export function crashRecoveryEvents(events: RecordedEvent[]): RecordedEvent[] {
  const calls = new Map<string, ToolCall>();
  const started = new Set<string>();
  const queued = new Map<string, QueuedMessage>();
  const agents = new Map<string, AgentState>();
  let isRunning = false;
  for (const event of events) {
    if (event.type === 'reply') for (const call of event.calls) calls.set(call.id, call);
    if (event.type === 'tool-start') started.add(event.callId);
    if (event.type === 'tool-result') for (const open of [calls, started]) open.delete(event.callId);
    if (event.type === 'queued') queued.set(event.queued.id, event.queued);
    if (event.type === 'steer' || event.type === 'follow-up' || event.type === 'withdrawn') queued.delete(event.id);
    if (event.type === 'returned') for (const { id } of event.messages) queued.delete(id);
    if (event.type === 'agent') agents.set(event.id, 'spawned');
    if (event.type === 'agent-state') agents.set(event.id, event.state);
    if (event.type === 'run-start' || event.type === 'run-end') isRunning = event.type === 'run-start';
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
  for (const [id, state] of [...agents].filter(([, last]) => last !== 'shut-down')) {
    if (state !== 'completed')
      ends.push({ type: 'agent-state', id, state: 'completed', outcome: 'stopped', detail: '' });
    ends.push({ type: 'agent-state', id, state: 'shut-down' });
  }
  if (queued.size > 0) ends.push({ type: 'returned', messages: [...queued.values()] });
  if (isRunning) ends.push({ type: 'run-end', status: 'aborted', isInterrupted: true });
  return ends;
}
