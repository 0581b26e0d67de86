import type { SessionEvent } from '../events/events.js';
import type { AgentLine, Item, Watch } from '../page.js';
import { firstLine, lineAfter } from './agent-items.js';
import { Transcript } from './transcript.js';

/** The steps of a chat's other agents, and the commands that it watches. No rewind ends a watch, and a reload does. */
export class SubagentViews {
  /** By their monitors' ids. One that the user did not stop stays until they have seen that it has ended. */
  readonly watches = new Map<string, Watch>();
  /** Those that had ended when the chat was last opened. */
  private readonly leftOver = new Set<string>();
  private readonly strands = new Map<string, Transcript>();

  get isSettled(): boolean {
    return [...this.watches.values()].every(({ agent, offer }) => agent.state === 'stopped' && !offer);
  }

  stepsOf(id: string): Item[] {
    return this.strands.get(id)?.items ?? [];
  }

  apply(event: SessionEvent): void {
    if (event.type === 'session') this.endAll();
    if (event.type === 'agent') this.strands.set(event.id, new Transcript());
    if (event.type === 'agent' && event.role === 'monitor') this.begin(firstLine(event));
    if (event.type === 'agent-progress') this.strands.get(event.id)?.apply(event.event);
    if (event.type === 'agent-step') {
      const { v, seq, at, hash } = event;
      this.strands.get(event.id)?.apply({ ...event.event, v, seq, at, hash });
    }

    const watch = 'id' in event && this.watches.get(String(event.id));
    if (!watch) return;
    const next = { ...watch, ...changeTo(watch, event) };
    if (event.type === 'agent-state' && event.isUsersStop) this.watches.delete(next.agent.id);
    else this.watches.set(next.agent.id, next);
  }

  private begin(monitor: AgentLine): void {
    for (const [id, { agent, offer }] of this.watches)
      if (agent.task === monitor.task && !offer) this.watches.delete(id);
    this.watches.set(monitor.id, { agent: monitor });
  }

  /** Each is shown as stopped until the chat is opened once more, or for as long as its fix is on offer. */
  private endAll(): void {
    for (const [id, watch] of this.watches) {
      if (!watch.offer && (this.leftOver.has(id) || watch.agent.state === 'failed')) this.watches.delete(id);
      else this.watches.set(id, { ...watch, agent: { ...watch.agent, state: 'stopped' } });
      this.leftOver.add(id);
    }
  }
}

function changeTo({ agent, offer }: Watch, event: SessionEvent): Partial<Watch> {
  switch (event.type) {
    case 'agent-state': {
      // A monitor comes to rest with an outcome only after it has tried a fix.
      const hasFoundNone = event.state === 'idle' && event.outcome !== undefined && !offer;
      return { agent: lineAfter(agent, event), lastFix: hasFoundNone ? 'not-found' : undefined };
    }
    case 'agent-step':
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
