export { SessionCatalog, type StoredSession } from './session/catalog.js';
export { cleanUpReplicas } from './session/clean-up.js';
export { createAgentSession, resumeAgentSession } from './session/create-session.js';
export { deleteInsights, readInsights } from './session/insights.js';
export type { Receipt } from './session/receipt.js';
export type { AgentSession, Sent, SessionConfig } from './session/types.js';
export type {
  CheckOptions,
  Command,
  CompareOptions,
  FollowUpOptions,
  GoalOptions,
  MessageOptions,
  TaskOptions,
  VerifyOptions,
} from './protocol/commands.js';
export type { Answer, ApprovalRequest, Question, TrustRequest } from './protocol/questions.js';
export type { SessionState } from './protocol/state/state.js';
export type { AutoApprovePlans, GoalSettings } from './runtime/config.js';
export type { ExternalAgent } from './runtime/config.js';
export type { AgentOffer, AgentOption } from './protocol/events/external.js';
export type { RunResult } from './runtime/runner.js';

export { verifyEvolution, type Evolution, type EvolutionOptions } from './agents/answers.js';
export type { CompareResult, ImproveResult } from './agents/runs.js';
export type { Agents, WatchOptions } from './agents/session-agents.js';
export type { ExperimentCost, Memory } from './memory/session-memory.js';
export type { Insights } from './protocol/insights.js';

export type { GoalResult } from './goal/runs.js';
export { inferMode } from './protocol/mode/infer-mode.js';
export { resolveGoal } from './goal/resolve-goal.js';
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
export type { Approval, Approve, ApproveHandoff, Ask, Trust } from './tools/approvals.js';
export type { ToolExecution, ToolHook } from './tools/pipeline.js';
export {
  defineTool,
  ToolRegistry,
  type ContentBlock,
  type Tool,
  type ToolContext,
  type ToolOutput,
} from './tools/tool.js';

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
export type { Action } from './protocol/action.js';
export type { Guard, Permission } from './guard/guard.js';
export type { SecurityConfig } from './guard/policy-file.js';
export type { McpSignIn } from './mcp/account.js';
export { AnthropicProvider, type AnthropicOptions } from './model/anthropic/anthropic-provider.js';
export type { Effort } from './protocol/effort.js';
export { OpenAICompatibleProvider, type OpenAICompatibleOptions } from './model/openai/openai-compatible.js';
export { ModelError, type Message, type ModelProvider, type ModelRequest, type Reply } from './model/provider.js';
export { ModelRouter, type RoleModels, type RoutingStrategy } from './model/router.js';

export type { AgentState, Attempt, Comparison } from './protocol/events/agents.js';
export type { Experiment, ProposedLesson, Variant } from './protocol/events/learning.js';
export type { Attachment } from './protocol/events/attachments.js';
export { Refusal } from './base/errors.js';
export { verifyEventLog, type LogVerification } from './store/chain.js';
export type { LoggedEvent, Mode, Phase, QueuedMessage, SessionEvent } from './protocol/events/events.js';
export type { Plan } from './protocol/events/plan.js';
export type { Assessment, Risk } from './protocol/events/permissions.js';
export type { Finding } from './protocol/events/verdicts.js';

export { RedisSteerSource, type RedisSteerOptions } from './headless/redis/steers.js';
