import type { Inbox } from '../loop/inbox.js';
import type { AgentLoop } from '../loop/orchestrator.js';
import type { PromptPart } from '../loop/prompt/layers.js';
import type { Reviewer } from '../model/provider.js';
import type { Run } from '../protocol/run.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { Runner } from '../runtime/runner.js';
import type { TaskGate } from './gate.js';

/** An agent that is ready to work. The main agent and every sub-agent with tools are built as one. */
export interface Agent {
  context: AgentContext;
  inbox: Inbox;
  loop: AgentLoop;
  runner: Runner;
  gate: TaskGate;
  /** Gives a model's opinion of the agent's work. */
  reviewerFor: (run: Run) => Reviewer;
  /** What the next request would hold, were it sent now. */
  preview: () => Promise<PromptPart[]>;
  /** Replaces the model's steps so far with a summary. Rejects if no summary can be had. */
  compact: (run: Run, focus: string | undefined) => Promise<void>;
  /** Tells its features that the user has changed one of their own files. */
  noteUsersChange: (path: string) => void;
  /** Ends its run, and then what its features hold. */
  dispose: () => Promise<void>;
}
