import type { PromptContributor } from '../loop/prompt/prompt-builder.js';
import type { QueuedMessage, SessionEvent } from '../protocol/events/events.js';
import type { Run, RunOutcome } from '../protocol/run.js';
import type { Gate, ToolHook } from '../tools/pipeline.js';
import type { Tool } from '../tools/tool.js';

/**
 * A capability of an agent: goals, sub-agents, memory, MCP. `create-session.ts` lists the features, and their hooks run
 * in that order. If an agent gets none of a feature's tools, it does not get the feature's `context` either.
 */
export interface Feature extends PromptContributor {
  tools?: Tool[];
  /** Can make a call wait. It is asked before the user is. */
  gate?: Gate | undefined;
  /** Runs just before and just after each call that is allowed. */
  toolHook?: ToolHook | undefined;
  /** Hears of every event. The stored events come too when a session is opened again. */
  onEvent?(event: SessionEvent): void;
  /** A steer or a follow-up has just been delivered to the model. */
  onMessage?(message: QueuedMessage): void;
  /** Runs before the run's first words are logged. It must not throw. */
  onRunStart?(run: Run): void | Promise<void>;
  /** Runs each time that the loop is about to work, which can be several times in a run. */
  onWorkStart?(): Promise<void>;
  /** The model has answered. True makes it go on, after a note that the feature has logged. A steer aborts `signal`. */
  onAnswer?(signal: AbortSignal): Promise<boolean>;
  /** The user has changed one of their own files, as far as the host reports that. */
  onUsersChange?(path: string): void;
  /** Runs before the run's end is logged. It must not throw. */
  onRunEnd?(outcome: RunOutcome, run: Run): Promise<void>;
  dispose?(): Promise<void>;
}
