// The user's steers for the main agent also go to the sub-agents that do its work.
import { isDeepStrictEqual } from 'node:util';
import { Mutex } from 'async-mutex';
import editedPrompt from '../../prompts/agents/steer-edited.md';
import withdrawnPrompt from '../../prompts/agents/steer-withdrawn.md';
import { warn } from '../base/callbacks.js';
import type { Inbox } from '../loop/inbox.js';
import type { QueuedMessage } from '../protocol/events/events.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { fill } from '../text/template.js';

/** The id of the main agent's steer that a sub-agent's steer passes on or corrects. Any other id stays as it is. */
export function originOf(id: string): string {
  return id.replace(/#\d+$/, '');
}

/** Passes on the main agent's waiting steers, with their holds, edits and withdrawals. Returns what ends that. */
export function shareSteers({ log, holds }: Pick<AgentContext, 'log' | 'holds'>, inbox: Inbox): () => void {
  /** The latest form of each steer that was passed on, by its id. */
  const passedOn = new Map<string, QueuedMessage>();
  const turn = new Mutex();
  let isOver = false;

  // A mode is not shared, since a sub-agent always works in quick mode.
  const pass = (steer: QueuedMessage): void => {
    const { id, message, focus, attachments } = steer;
    passedOn.set(id, steer);
    inbox.hold(id, holds.has(id));
    void inbox.push({ id, message, focus, attachments });
  };

  /** Without `edited`, the steer is withdrawn. An agent that has read the steer already gets a correction. */
  const change = async (id: string, edited: QueuedMessage | undefined, seq: number): Promise<void> => {
    const earlier = passedOn.get(id);
    const { message, attachments = [] } = edited ?? {};
    if (!earlier || (earlier.message === message && isDeepStrictEqual(earlier.attachments ?? [], attachments))) return;
    if (edited) passedOn.set(id, edited);
    if ((await inbox.change(id, message, { attachments })) || isOver) return;
    const old = earlier.message;
    const correction = message === undefined ? fill(withdrawnPrompt, { old }) : fill(editedPrompt, { message, old });
    await inbox.push({ id: `${id}#${seq}`, message: correction, attachments });
  };

  // The agent logs what it hears, which must not happen in the middle of another event.
  const inTurn = (step: () => void | Promise<void>): void =>
    void turn.runExclusive(() => (isOver ? undefined : step())).catch((error: unknown) => warn('steer', error));

  for (const queued of log.state.queue.waiting) if (queued.kind === 'steer') pass(queued);
  const stopEvents = log.subscribe((event) => {
    if (event.type === 'withdrawn') inTurn(() => change(event.id, undefined, event.seq));
    if (event.type !== 'queued' || event.queued.kind !== 'steer') return;
    const { queued, seq } = event;
    inTurn(() => (passedOn.has(queued.id) ? change(queued.id, queued, seq) : pass(queued)));
  });
  const stopHolds = holds.subscribe((id) => {
    // A hold begins at once, and ends only after the edit has reached this inbox.
    if (holds.has(id)) inbox.hold(id, true);
    inTurn(() => inbox.hold(id, holds.has(id)));
  });
  return () => {
    isOver = true;
    stopEvents();
    stopHolds();
  };
}
