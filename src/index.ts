export { cleanUpReplicas } from './session/clean-up.js';
export { createAgentSession, resumeAgentSession } from './session/create-session.js';
export type { AgentSession, GoalResult, RunResult, SessionConfig } from './session/types.js';

export type { GoalOptions } from './goal/choose-goal.js';
export { resolveGoal } from './goal/resolve-goal.js';
export type { QueueMode, Steering } from './loop/inbox.js';
export type { EditorContext } from './loop/prompt/context.js';
export type { PromptPart } from './loop/prompt/layers.js';
export type { Spending } from './loop/spending.js';
export { SteerQueue, type Steer, type SteerSource } from './loop/steer-source.js';

export { createDefaultRegistry } from './tools/default-registry.js';
export type { ApprovalRequest, Approve, ApproveHandoff } from './tools/approvals.js';
export type { ToolExecution, ToolHook } from './tools/pipeline.js';
export { defineTool, ToolRegistry, type Tool, type ToolContext, type ToolOutput } from './tools/tool.js';

export {
  StaleHunkError,
  type ChangedFile,
  type ChangeManager,
  type FileReview,
  type PendingHunk,
  type Trial,
} from './draft/change-manager.js';
export type { FileVersion } from './draft/version.js';
export { DiskWorkspace, type Workspace } from './draft/workspace.js';
export type { Action, Guard, Permission, Risk, SecurityConfig } from './guard/guard.js';
export { OpenAICompatibleProvider, type OpenAICompatibleOptions } from './model/openai/openai-compatible.js';
export { ModelError, type Message, type ModelProvider, type ModelRequest, type Reply } from './model/provider.js';
export { ModelRouter, type RoleModels, type RoutingStrategy } from './model/router.js';

export { Refusal } from './store/errors.js';
export { verifyEventLog } from './store/event-log.js';
export type { LoggedEvent, QueuedMessage, SessionEvent } from './store/events.js';
