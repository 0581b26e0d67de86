// While an external agent works, its writes become hunks, and its replica follows the user's files and decisions.
import * as l10n from '@vscode/l10n';
import { droppedIn, NO_HARVEST } from '../draft/replica/harvest.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { abridged } from '../text/abridge.js';
import { harvestNotes } from '../tools/commands/process.js';

const INTERVAL_MS = 1000;
/** The agent is paused during an exchange, so in a large tree exchanges are rarer. */
const PAUSES_TO_WORK = 10;
const MAX_PATHS_NAMED = 10;

export class ReplicaExchange {
  private dueAt = performance.now() + INTERVAL_MS;
  private current: Promise<void> | undefined;
  private hasUserActed = false;
  private readonly unsubscribe: () => void;

  constructor(
    private readonly context: AgentContext,
    private readonly isCalling: () => boolean,
  ) {
    this.unsubscribe = context.log.subscribe(({ type }) => {
      this.hasUserActed ||= type === 'decision' || type === 'edited';
    });
  }

  whenDue(signal: AbortSignal): Promise<void> | undefined {
    return !this.current && performance.now() >= this.dueAt ? this.now(signal) : undefined;
  }

  /** During an exchange, this only makes the next one due. */
  now(signal: AbortSignal): Promise<void> {
    const startedAt = performance.now();
    this.dueAt = startedAt;
    this.current ??= this.exchange(signal).finally(() => {
      const endedAt = performance.now();
      this.current = undefined;
      if (this.dueAt === startedAt)
        this.dueAt = endedAt + Math.max(INTERVAL_MS, (endedAt - startedAt) * PAUSES_TO_WORK);
    });
    return this.current;
  }

  /** Stages the last writes. The user hears now of those that the draft cannot hold, and the agent with its next prompt. */
  async end(): Promise<void> {
    const { draft, log } = this.context;
    this.unsubscribe();
    const { warning, ...harvest } = await draft.commands.collect();
    const dropped = droppedIn(harvest);
    const notes = harvestNotes({ ...NO_HARVEST, ...dropped, warning });
    if (notes.length > 0) log.record({ type: 'note', text: notes.join('\n') });
    const paths = abridged((Object.values(dropped) as string[][]).flat(), MAX_PATHS_NAMED).join(', ');
    const message = l10n.t(
      'Its changes to these paths are dropped, since they are secret, too large or outside the draft: {0}',
      paths,
    );
    if (paths)
      log.record({ type: 'warning', warning: { kind: 'agent', agent: log.state.agentOffer?.agent ?? '', message } });
  }

  /** A sync undoes what the draft cannot hold, which a running command may still need. */
  private async exchange(signal: AbortSignal): Promise<void> {
    const { commands } = this.context.draft;
    const syncs = commands.canPause && (this.hasUserActed || !this.isCalling());
    this.hasUserActed = false;
    await (syncs ? commands.sync(signal) : commands.snapshot());
  }
}
