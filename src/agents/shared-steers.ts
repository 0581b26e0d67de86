// The user's steers for the main agent also go to the sub-agents that do its work.
import { Mutex } from 'async-mutex';
import editedPrompt from '../../prompts/agents/steer-edited.md';
import withdrawnPrompt from '../../prompts/agents/steer-withdrawn.md';
import { warn } from '../base/callbacks.js';
import type { AgentLog } from '../loop/agent-log.js';
import type { Inbox } from '../loop/inbox.js';
import type { QueuedMessage } from '../protocol/events/events.js';
import { fill } from '../text/template.js';

/** The id of the main agent's steer that a sub-agent's steer passes on or corrects. Any other id stays as it is. */
export function originOf(id: string): string {
  return id.replace(/#\d+$/, '');
}

/** Passes on the steers that wait for the main agent, with their edits and withdrawals. Returns what ends that. */
export function shareSteers(parent: AgentLog, inbox: Inbox): () => void {
  /** The latest text of each steer that was passed on, by its id. */
  const passedOn = new Map<string, string>();
  const turn = new Mutex();
  let isOver = false;

  // A mode is not shared, since a sub-agent always works in quick mode.
  const pass = ({ id, message, focus, attachments }: QueuedMessage): void => {
    passedOn.set(id, message);
    void inbox.push({ id, message, focus, attachments });
  };

  /** A steer that the agent has read cannot be taken away, so the agent gets a correction. */
  const change = async (id: string, message: string | undefined, seq: number): Promise<void> => {
    const old = passedOn.get(id);
    if (old === undefined || old === message) return;
    if (message !== undefined) passedOn.set(id, message);
    if ((await inbox.change(id, message)) || isOver) return;
    const correction = message === undefined ? fill(withdrawnPrompt, { old }) : fill(editedPrompt, { message, old });
    await inbox.push({ id: `${id}#${seq}`, message: correction });
  };

  // The agent logs what it hears, which must not happen in the middle of another event.
  const inTurn = (step: () => void | Promise<void>): void =>
    void turn.runExclusive(() => (isOver ? undefined : step())).catch((error: unknown) => warn('steer', error));

  for (const queued of parent.state.queue.waiting) if (queued.kind === 'steer') pass(queued);
  const unsubscribe = parent.subscribe((event) => {
    if (event.type === 'withdrawn') inTurn(() => change(event.id, undefined, event.seq));
    if (event.type !== 'queued' || event.queued.kind !== 'steer') return;
    const { queued, seq } = event;
    inTurn(() => (passedOn.has(queued.id) ? change(queued.id, queued.message, seq) : pass(queued)));
  });
  return () => {
    isOver = true;
    unsubscribe();
  };
}
