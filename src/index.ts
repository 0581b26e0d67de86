export type {
  Agents,
  CompareOptions,
  CompareResult,
  ExperimentCost,
  ImproveResult,
  Memory,
  WatchOptions,
} from './session/agent-types.js';
export { SessionCatalog, type StoredSession } from './session/catalog.js';
export { cleanUpReplicas } from './session/clean-up.js';
export { createAgentSession, resumeAgentSession } from './session/create-session.js';
export { deleteInsights, readInsights } from './session/insights.js';
export type { Receipt } from './session/receipt.js';
export type {
  AgentSession,
  CheckOptions,
  FollowUpOptions,
  GoalResult,
  MessageOptions,
  RunResult,
  SessionConfig,
  TaskOptions,
  VerifyOptions,
} from './session/types.js';

export { verifyEvolution, type Evolution, type EvolutionOptions } from './agents/answers.js';
export type { Insights } from './memory/insights.js';

export type { GoalOptions, GoalSettings } from './goal/goal-options.js';
export { inferMode } from './goal/mode/infer-mode.js';
export { resolveGoal } from './goal/resolve-goal.js';
export type { Ask } from './goal/tools/ask.js';
export type { AutoApprovePlans } from './goal/tools/plan.js';
export type { KeepWaiting } from './verify/check/check.js';
export type { AnswerThresholds, AnswerVerdict } from './verify/answer-verdict.js';
export type { Dimension } from './verify/score.js';
export type { Thresholds, Verdict } from './verify/verdict.js';
export type { QueueMode, Steering } from './loop/inbox.js';
export type { EditorContext } from './loop/prompt/context.js';
export type { PromptPart } from './loop/prompt/layers.js';
export type { Spending } from './protocol/spending.js';
export { SteerQueue, type Steer, type SteerSource } from './loop/steer-source.js';

export { createDefaultRegistry } from './tools/default-registry.js';
export type { Approval, ApprovalRequest, Approve, ApproveHandoff } from './tools/approvals.js';
export type { ToolExecution, ToolHook } from './tools/pipeline.js';
export { defineTool, ToolRegistry, type Tool, type ToolContext, type ToolOutput } from './tools/tool.js';

export {
  StaleHunkError,
  type ChangedFile,
  type ChangeManager,
  type FileReview,
  type PendingHunk,
  type Trial,
} from './draft/review/change-manager.js';
export type { FileVersion } from './draft/changes/version.js';
export { DiskWorkspace, type Workspace } from './draft/files/workspace.js';
export type { Action } from './guard/action.js';
export type { Guard, Permission } from './guard/guard.js';
export type { SecurityConfig } from './guard/policy-file.js';
export type { Trust, TrustRequest } from './guard/trust.js';
export { OpenAICompatibleProvider, type OpenAICompatibleOptions } from './model/openai/openai-compatible.js';
export { ModelError, type Message, type ModelProvider, type ModelRequest, type Reply } from './model/provider.js';
export { ModelRouter, type RoleModels, type RoutingStrategy } from './model/router.js';

export type { AgentState, Attempt, Comparison } from './protocol/events/agents.js';
export type { Experiment, ProposedLesson, Variant } from './protocol/events/learning.js';
export type { Attachment } from './protocol/events/attachments.js';
export { Refusal } from './base/errors.js';
export { verifyEventLog, type LogVerification } from './store/chain.js';
export type { LoggedEvent, Mode, Phase, Plan, QueuedMessage, SessionEvent } from './protocol/events/events.js';
export type { Assessment, Risk } from './protocol/events/permissions.js';
export type { Finding } from './protocol/events/verdicts.js';

export { RedisSteerSource, type RedisSteerOptions } from './headless/redis/steers.js';
